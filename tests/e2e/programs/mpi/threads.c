/* Threads that time their own work. The case is the first argument. Work is sleep, so that the
 * figures hold on any number of cores. Each rank prints how long its threads worked, in all. */
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <vpmt/node.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { STEPS = 10, POOL = 8 };

static int rank;
static atomic_long worked_ns;
static pthread_barrier_t barrier;
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t done;
static int jobs;

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void work(long ms)
{
    const long start = now();
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
    worked_ns += now() - start;
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    return thread;
}

static void receive_for_ever(void)
{
    int word;
    MPI_Recv(&word, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* hangs */
}

/* ---- POSIX threads ---- */

static void *meet(void *unused)
{
    for (int step = 0; step < STEPS; step++) {
        pthread_barrier_wait(&barrier);
        work(30);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

static void *wait_for_ever(void *unused)
{
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&own);
    for (;;)
        pthread_cond_wait(&never, &own);
    return unused;
}

static void early(void)
{
    for (int step = 0; step < STEPS; step++) {
        pthread_barrier_wait(&barrier);
        work(10);
        pthread_barrier_wait(&barrier);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void *take_turns(void *unused)
{
    for (int step = 0; step < STEPS / 2; step++) {
        pthread_mutex_lock(&first);
        work(15);
        pthread_mutex_unlock(&first);
    }
    for (int step = 0; step < STEPS / 2; step++) {
        pthread_rwlock_wrlock(&shared);
        work(15);
        pthread_rwlock_unlock(&shared);
    }
    return unused;
}

static void locks(void)
{
    const pthread_t other = start(take_turns);
    take_turns(NULL);
    pthread_join(other, NULL);
}

static void *serve(void *unused)
{
    for (int step = 0; step < STEPS; step++) {
        pthread_mutex_lock(&first);
        while (jobs == step)
            pthread_cond_wait(&condition, &first);
        pthread_mutex_unlock(&first);
        work(20);
        sem_post(&done);
    }
    return unused;
}

static void queue(void)
{
    const pthread_t server = start(serve);
    for (int step = 0; step < STEPS; step++) {
        work(10);
        pthread_mutex_lock(&first);
        jobs++;
        pthread_cond_signal(&condition);
        pthread_mutex_unlock(&first);
        sem_wait(&done);
    }
    pthread_join(server, NULL);
}

static void *work_once(void *unused)
{
    work(15);
    return unused;
}

static void steps(void)
{
    for (int step = 0; step < 2 * STEPS; step++) {
        const pthread_t one = start(work_once), other = start(work_once);
        work(5);
        pthread_join(one, NULL);
        pthread_join(other, NULL);
    }
}

static void *listen_once(void *unused)
{
    int word;
    MPI_Recv(&word, 1, MPI_INT, rank, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void *watch(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void listener(void)
{
    const pthread_t thread = start(listen_once);
    start(watch);
    work(600);
    MPI_Send(&rank, 1, MPI_INT, rank, 99, MPI_COMM_WORLD);
    pthread_join(thread, NULL);
}

/* What the calls return must not change. */
static void results(void)
{
    const pthread_t waiter = start(wait_for_ever);
    pthread_mutexattr_t attributes;
    pthread_mutex_t checked;
    void *value;
    const struct timespec past = {1, 0};
    work(20);
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&checked, &attributes);
    errno = EDOM;
    int is_right = pthread_mutex_lock(&checked) == 0 && pthread_mutex_lock(&checked) == EDEADLK &&
                   pthread_cond_timedwait(&condition, &checked, &past) == ETIMEDOUT &&
                   pthread_rwlock_wrlock(&shared) == 0 && pthread_rwlock_rdlock(&shared) == EDEADLK;
    is_right &= errno == EDOM && sem_timedwait(&done, &past) == -1 && errno == ETIMEDOUT;
    is_right &= pthread_cancel(waiter) == 0 && pthread_join(waiter, &value) == 0 &&
                value == PTHREAD_CANCELED;
    for (int i = 0; i < 100000; i++)
        is_right &= pthread_mutex_lock(&first) == 0 && pthread_mutex_unlock(&first) == 0;
    printf("results are %s\n", is_right ? "right" : "wrong");
}

static void *lock_in_turn(void *is_reversed)
{
    pthread_mutex_lock(is_reversed ? &second : &first);
    pthread_barrier_wait(&barrier);
    pthread_mutex_lock(is_reversed ? &first : &second); /* the other has it */
    return NULL;
}

static void crossed(void)
{
    if (rank == 0) {
        start(lock_in_turn);
        lock_in_turn(&rank);
    }
}

static void *work_for_ever(void *unused)
{
    work(100000);
    return unused;
}

static void working(void)
{
    if (rank == 0)
        start(work_for_ever);
    receive_for_ever();
}

/* ---- Checks ---- */

static void *pass_often(void *unused)
{
    for (int i = 0; i < 100000 - rank; i++)
        vpmt_pass("often");
    return unused;
}

static void checks(void)
{
    const long other = 1 - rank;
    int word;
    MPI_Request request;
    const pthread_t thread = start(pass_often);
    pass_often(NULL);
    pthread_join(thread, NULL);
    vpmt_expect(&other, (size_t)rank); /* rank 0 expects nobody */
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* unexpected */
    else
        MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 20000; i++) {
        const long self = rank;
        vpmt_expect(&self, 1);
        MPI_Isend(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
        MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        vpmt_expect(&other, 1);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* ---- OpenMP ---- */

#ifdef _OPENMP
static void regions(void)
{
    for (int step = 0; step < STEPS; step++) {
        work(5);
#pragma omp parallel num_threads(2)
        {
            work(omp_get_thread_num() == 1 && rank == 1 ? 25 : 5);
#pragma omp barrier
            work(5);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int step = 0; step < STEPS; step++) {
        work(10);
        for (int i = 0; i < 2; i++) {
#pragma omp task
            work(10 + 10 * i);
        }
#pragma omp taskwait
    }
}

static void critical(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    for (int step = 0; step < STEPS / 2; step++) {
#pragma omp critical
        work(10);
#pragma omp barrier
        omp_set_lock(&lock);
        work(10);
        omp_unset_lock(&lock);
#pragma omp barrier
        const int has_lock = omp_test_lock(&lock);
        work(20);
        if (has_lock)
            omp_unset_lock(&lock);
#pragma omp barrier
    }
}

/* Rank 0 hangs within a region, and rank 1 after it. */
static void masters(void)
{
#pragma omp parallel num_threads(3)
    {
        work(10);
        if (rank == 0 && omp_get_thread_num() == 0)
            receive_for_ever();
    }
    receive_for_ever();
}

static void alone(void)
{
#pragma omp parallel num_threads(1)
    work(10);
    MPI_Barrier(MPI_COMM_WORLD);
}
#endif

static const struct {
    const char *name;
    void (*run)(void);
    int level;
} cases[] = {
    {"early", early, MPI_THREAD_FUNNELED},       {"locks", locks, MPI_THREAD_FUNNELED},
    {"queue", queue, MPI_THREAD_FUNNELED},       {"steps", steps, MPI_THREAD_FUNNELED},
    {"listener", listener, MPI_THREAD_MULTIPLE}, {"results", results, MPI_THREAD_MULTIPLE},
    {"crossed", crossed, MPI_THREAD_FUNNELED},   {"working", working, MPI_THREAD_MULTIPLE},
    {"checks", checks, MPI_THREAD_FUNNELED},     {"funneled", working, MPI_THREAD_FUNNELED},
#ifdef _OPENMP
    {"regions", regions, MPI_THREAD_FUNNELED},   {"warm", regions, MPI_THREAD_FUNNELED},
    {"tasks", tasks, MPI_THREAD_FUNNELED},       {"critical", critical, MPI_THREAD_FUNNELED},
    {"masters", masters, MPI_THREAD_FUNNELED},   {"alone", alone, MPI_THREAD_FUNNELED},
#endif
};

static void before_mpi(const char *name)
{
    pthread_barrier_init(&barrier, NULL, 2);
    sem_init(&done, 0, 0);
    for (int i = 0; strcmp(name, "early") == 0 && i <= POOL; i++)
        start(i == POOL ? meet : wait_for_ever);
#ifdef _OPENMP
#pragma omp parallel num_threads(2) if (strcmp(name, "warm") == 0)
    usleep(1000);
#endif
}

int main(int argc, char **argv)
{
    size_t index = 0;
    int level;
    while (strcmp(cases[index].name, argv[1]) != 0)
        index++;
    if (strcmp(argv[1], "regions") != 0)
        before_mpi(argv[1]);
    MPI_Init_thread(&argc, &argv, cases[index].level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 2)
        alarm(1); /* it is to hang */
    cases[index].run();
    MPI_Finalize();
    printf("{\"rank%d_ns\": %ld}\n", rank, (long)worked_ns);
    return 0;
}
