/* The main thread waits for a future, a condition and a thread, while the other works. */
#include <mpi.h>

#include <condition_variable>
#include <future>
#include <thread>

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    std::promise<void> promise;
    std::mutex mutex;
    std::condition_variable condition;
    bool is_done = false;
    const auto work = [] { std::this_thread::sleep_for(std::chrono::milliseconds(150)); };
    std::thread worker([&] {
        work();
        promise.set_value();
        work();
        {
            const std::lock_guard<std::mutex> guard(mutex);
            is_done = true;
        }
        condition.notify_one();
        work();
    });
    promise.get_future().get();
    std::unique_lock<std::mutex> lock(mutex);
    condition.wait(lock, [&] { return is_done; });
    worker.join();
    MPI_Finalize();
}
