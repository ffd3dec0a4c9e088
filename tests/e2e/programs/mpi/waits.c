/* Jobs in which ranks wait for each other in every way that MPI has. The first argument names one.
 * Work is sleep, so that a busy machine changes little. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only MPI_Wait and MPI_Waitall */

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { LATE_MS = 300, HANG_MS = 900 };

static int rank, size, one = 1, got[64];
static char large[4 << 20];

static void work(int ms)
{
    usleep((useconds_t)ms * 1000);
}

static void send(int to, int tag)
{
    MPI_Send(&one, 1, MPI_INT, to, tag, WORLD);
}

static void receive(int from, int tag)
{
    MPI_Recv(got, 1, MPI_INT, from, tag, WORLD, IGNORE); /* the receive */
}

static MPI_Win make_window(void)
{
    MPI_Win window;
    void *base;
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, WORLD, &base, &window); /* the window */
    return window;
}

static MPI_Group only(int member)
{
    MPI_Group all, group;
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, &member, &group);
    return group;
}

static MPI_Comm make_line(void)
{
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &line);
    return line;
}

static void poll_receive(int from)
{
    MPI_Request request;
    MPI_Irecv(got, 1, MPI_INT, from, 0, WORLD, &request);
    for (int is_done = 0; !is_done;)
        MPI_Test(&request, &is_done, IGNORE);
}

/* ---- Rank 1 is late, and rank 0 waits for it and then works for a third as long ---- */

static void probe(void)
{
    MPI_Probe(1, 0, WORLD, IGNORE); /* the probe */
    receive(1, 0);
}

static void iprobe(void)
{
    for (int has_found = 0; !has_found; usleep(100))
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &has_found, IGNORE);
    receive(1, 0);
}

/* Waking from a long sleep can cost as much as this does. */
static void nap(void)
{
    for (int has_found = 0; !has_found; work(20)) {
        MPI_Iprobe(1, 0, WORLD, &has_found, IGNORE);
        for (const clock_t end = clock() + CLOCKS_PER_SEC / 5000; clock() < end;)
            continue;
    }
    receive(1, 0);
}

static void test(void)
{
    poll_receive(1);
}

static void late_message(void (*take)(void))
{
    if (rank == 0) {
        take();
        work(LATE_MS / 3);
    } else {
        work(LATE_MS);
        send(0, 0);
    }
}

static void epoch(void)
{
    MPI_Win window = make_window();
    if (rank == 0) {
        MPI_Win_post(only(1), 0, window);
        MPI_Win_wait(window);
        work(LATE_MS / 3);
    } else {
        work(LATE_MS);
        MPI_Win_start(only(0), 0, window);
        MPI_Put(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
    }
    MPI_Win_free(&window);
}

static void take_lock(int target, MPI_Win window)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window);
    MPI_Put(&one, 1, MPI_INT, target, 0, 1, MPI_INT, window);
    MPI_Win_flush(target, window);
}

/* The lock is rank 2's, which only waits. */
static void lock(void)
{
    MPI_Win window = make_window();
    if (rank == 1)
        take_lock(2, window);
    MPI_Barrier(WORLD);
    if (rank == 0)
        take_lock(2, window);
    work(rank == 1 ? LATE_MS : 0);
    if (rank < 2)
        MPI_Win_unlock(2, window);
    work(rank == 0 ? LATE_MS / 3 : 0);
    MPI_Win_free(&window);
}

/* ---- Rank 1 needs rank 0, but not rank 2, which comes just before that ---- */

static void needs(const char *kind)
{
    MPI_Comm graph;
    const int source = 0, others[] = {1, 2};
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, &source, (int[]){1}, rank == 0 ? 2 : 0, others,
                                   (int[]){1, 1}, MPI_INFO_NULL, 0, &graph);
    work(rank == 0 ? LATE_MS : rank == 2 ? LATE_MS * 2 / 3 : 0);
    if (strcmp(kind, "broadcast") == 0)
        MPI_Bcast(got, 1, MPI_INT, 0, WORLD);
    else if (strcmp(kind, "scan") == 0)
        MPI_Scan(&one, got, 1, MPI_INT, MPI_SUM, WORLD);
    else
        MPI_Neighbor_allgather(&one, 1, MPI_INT, got, 1, MPI_INT, graph);
    work(rank == 1 ? LATE_MS : 0);
}

/* ---- Long and broken records ---- */

static void wraps(void)
{
    double waited = 0;
    for (int round = 0; round < 20; round++) {
        work(rank * 10);
        const double start = MPI_Wtime();
        MPI_Allreduce(&one, got, 1, MPI_INT, MPI_SUM, WORLD);
        waited += MPI_Wtime() - start;
    }
    for (int round = 0; round < 10000; round++)
        MPI_Bcast(got, 1, MPI_INT, 0, MPI_COMM_SELF);
    if (rank == 0)
        printf("{\"waited\": %.0f}\n", waited * 1e9);
}

/* Each message has its number for a size, and rank 0 logs none from 3 to 5. */
static void pauses(int later_calls)
{
    for (int number = 1; number <= 8; number++) {
        if (rank == 0 && (number == 3 || number == 6))
            MPI_Pcontrol(number == 6);
        work(rank == 0 && number == 4 ? LATE_MS : 10);
        if (rank == 0)
            MPI_Send(large, number, MPI_CHAR, 1, 0, WORLD);
        else
            MPI_Recv(large, 8, MPI_CHAR, 0, 0, WORLD, IGNORE);
    }
    for (int round = 0; round < later_calls; round++)
        MPI_Bcast(got, 1, MPI_INT, 0, MPI_COMM_SELF);
}

static void freed(void)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Irecv(got, 64, MPI_INT, 1, 0, WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    if (rank == 1)
        send(0, 0);
    MPI_Barrier(WORLD);
}

/* ---- Hangs ---- */

static void neighbours(void)
{
    MPI_Comm line = make_line();
    if (rank == 3)
        pause();
    if (rank == 0)
        receive(2, 0);
    MPI_Neighbor_allgather(&one, 1, MPI_INT, got, 1, MPI_INT, line);
}

static void slow_root(void)
{
    if (rank == 0)
        pause();
    if (rank == 2)
        receive(1, 0);
    MPI_Gatherv(large, 1 << 20, MPI_CHAR, NULL, NULL, NULL, MPI_CHAR, 0, WORLD);
}

static void any_source(void)
{
    MPI_Comm most;
    MPI_Comm_split(WORLD, rank / 3, rank, &most); /* the split */
    if (rank == 3)
        pause();
    MPI_Recv(got, 1, MPI_INT, rank ? 0 : MPI_ANY_SOURCE, 7, most, IGNORE);
}

static void one_too_many(void)
{
    MPI_Request requests[2];
    if (rank == 1) {
        send(0, 3);
        return;
    }
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&got[i], 1, MPI_INT, MPI_ANY_SOURCE, 3, WORLD, &requests[i]); /* the post */
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
}

static void fence(void)
{
    MPI_Win window = make_window();
    if (rank == 0)
        MPI_Barrier(WORLD);
    else
        MPI_Win_fence(0, window);
}

static void held_lock(void)
{
    MPI_Win window = make_window();
    if (rank == 1)
        take_lock(2, window);
    MPI_Barrier(WORLD);
    if (rank == 0)
        take_lock(2, window);
    else
        receive(0, 0);
}

static void polls(void)
{
    if (rank == 0)
        poll_receive(1);
    else
        receive(0, 0);
}

static void gives_up(void)
{
    if (rank == 1)
        receive(0, 0);
    for (int i = 0; i < 5; i++)
        MPI_Iprobe(1, 0, WORLD, got, IGNORE);
    pause();
}

static void *hang_thread(void *unused)
{
    receive(1, 1);
    return unused;
}

static void *busy_thread(void *unused)
{
    MPI_Iprobe(1, 1, WORLD, got, IGNORE);
    pause();
    return unused;
}

static void threads(void *(*second)(void *))
{
    pthread_t thread;
    if (rank == 0)
        pthread_create(&thread, NULL, second, NULL);
    receive(1 - rank, 0);
}

/* The ranks are killed at one moment, as by a batch system. */
static void kill_soon(void)
{
    timer_t timer;
    MPI_Barrier(WORLD);
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = HANG_MS * 1000000L}, NULL);
}

#define IS(name) (strcmp(job, name) == 0)

static void hang(const char *job)
{
    kill_soon();
    if (IS("neighbours"))
        neighbours();
    else if (IS("root"))
        slow_root();
    else if (IS("any"))
        any_source();
    else if (IS("many"))
        one_too_many();
    else if (IS("fence"))
        fence();
    else if (IS("lock"))
        held_lock();
    else if (IS("polls"))
        polls();
    else if (IS("gives-up"))
        gives_up();
    else if (IS("sizes"))
        MPI_Gather(&one, rank ? 1 : 4, MPI_CHAR, got, 4, MPI_CHAR, 0, WORLD);
    else if (IS("threads") || IS("busy-thread"))
        threads(IS("threads") ? hang_thread : busy_thread);
}

int main(int argc, char **argv)
{
    const char *job = argv[argc - 1];
    MPI_Init_thread(NULL, NULL, strstr(job, "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (argc > 2)
        hang(job);
    else if (IS("probe") || IS("iprobe") || IS("test"))
        late_message(IS("probe") ? probe : IS("iprobe") ? iprobe : test);
    else if (IS("nap"))
        late_message(nap);
    else if (IS("epoch"))
        epoch();
    else if (IS("lock"))
        lock();
    else if (IS("wraps"))
        wraps();
    else if (IS("pauses") || IS("long-pauses"))
        pauses(IS("pauses") ? 0 : 10000);
    else if (IS("freed"))
        freed();
    else if (IS("error"))
        send(rank == 1 ? size : MPI_PROC_NULL, 0);
    else
        needs(job);
    MPI_Finalize();
    return 0;
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
