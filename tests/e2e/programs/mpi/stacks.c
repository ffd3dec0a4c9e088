/* Jobs whose stacks, profiles and counters are known. It is built with and without optimisation. */
#undef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define FUNCTION static __attribute__((noinline))
#define MS 1000000L

void library_store(volatile int *where);
void library_receive(int from);

static int rank;
static volatile long sink;

static long read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* For that much processor time, nearly all of it in the caller's own code. */
#define WORK(ns)                                                                                   \
    for (const long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + (ns);                              \
         read_clock(CLOCK_THREAD_CPUTIME_ID) < end;)                                               \
        for (int step = 0; step < 100000; step++)                                                  \
    sink = sink * 3 + step

static void be_killed_in(long ns)
{
    timer_t timer;
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {ns / 1000 / MS, ns % (1000 * MS)}},
                  NULL);
}

static void block_signals(sigset_t *all)
{
    sigfillset(all);
    pthread_sigmask(SIG_BLOCK, all, NULL);
}

/* ---- Hangs ---- */

FUNCTION void exchange(int from)
{
    library_receive(from); /* the exchange */
    sink++;
}

FUNCTION void read_input(void)
{
    int ends[2];
    char line[300];
    if (pipe(ends) == 0)
        sink = read(ends[0], line, sizeof line); /* the read */
}

FUNCTION void spin(void)
{
    while (sink >= 0)
        continue;
}

FUNCTION void poll_lazily(void)
{
    for (int has_come = 0; !has_come; usleep(2000))
        MPI_Iprobe(0, 0, WORLD, &has_come, MPI_STATUS_IGNORE); /* the poll */
}

static void hang(void)
{
    be_killed_in(1500 * MS);
    if (rank == 2)
        read_input();
    else if (rank == 3)
        spin();
    else
        exchange(2);
}

static void polls(void)
{
    be_killed_in(1000 * MS);
    poll_lazily();
}

/* It dies in a call, just after a longer one. */
static void move_on(void)
{
    if (rank == 1) {
        usleep(300000);
        MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
        pause();
    }
    exchange(1);
    be_killed_in(2 * MS);
    MPI_Barrier(WORLD); /* the barrier */
}

/* After its sleep, no stack of it can be taken. */
static void hide(void)
{
    sigset_t all;
    usleep(200000);
    block_signals(&all);
    be_killed_in(1000 * MS);
    spin();
}

/* ---- Endings ---- */

FUNCTION long descend(long depth) /* NOLINT(misc-no-recursion) */
{
    volatile char room[200] = {1};
    return sink < 0 ? 0 : descend(depth + 1) + room[depth % 200];
}

static void *store_alongside(void *unused)
{
    WORK(100 * MS);
    library_store(NULL);
    sink++;
    return unused;
}

static void crash_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, store_alongside, NULL);
    pthread_join(thread, NULL);
}

FUNCTION void end_by(const char *how)
{
    void (*volatile nothing)(void) = NULL;
    if (strcmp(how, "store") == 0)
        library_store(NULL); /* the way to the store */
    else if (strcmp(how, "call") == 0)
        nothing(); /* NOLINT(clang-analyzer-core.CallAndMessage): the wild call */
    else if (strcmp(how, "overflow") == 0)
        sink = descend(0);
    else if (strcmp(how, "abort") == 0)
        abort(); /* the abort */
    else if (strcmp(how, "exit") == 0)
        exit(3); /* the exit */
    else if (strcmp(how, "error") == 0)
        library_receive(99);
    else
        MPI_Abort(WORLD, 3); /* the MPI_Abort */
    sink++;
}

/* ---- What sampling must not disturb ---- */

static volatile sig_atomic_t own_signals;

static void count_signal(int number)
{
    own_signals += number == SIGPROF;
}

#ifdef __x86_64__
/* As in some hand-written kernels, its table says that it keeps its frame where it does not. */
void lie(long turns);
__asm__(".text\n.globl lie\n.type lie, @function\nlie: .cfi_startproc\n"
        "push %rbx\n.cfi_def_cfa %rbx, 8\n"
        "1: mov %rdi, %rbx\nshl $20, %rbx\ndec %rdi\njnz 1b\n"
        "pop %rbx\nret\n.cfi_endproc\n.size lie, . - lie");
#else
#define lie(turns) (void)0
#endif

static int count_broken_sleeps(void)
{
    int count = 0;
    for (int i = 0; i < 1500; i++) {
        for (int step = 0; step < 20000; step++)
            sink++;
        count += (i % 2 ? poll(NULL, 0, 0) : nanosleep(&(struct timespec){0, 50000}, NULL)) != 0;
    }
    return count;
}

static int count_odd_files(void)
{
    const int usual = dup(0);
    int count = close(usual);
    for (const long end = read_clock(CLOCK_MONOTONIC) + 200 * MS;
         read_clock(CLOCK_MONOTONIC) < end;) {
        const int file = dup(0);
        count += file != usual;
        close(file);
    }
    return count;
}

static void be_awkward(void)
{
    printf("%d broken sleeps, %d odd files, ", count_broken_sleeps(), count_odd_files());
    lie(300000000);
    for (int i = 0; i < 1000; i++) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        free(malloc((size_t)i * 100 + 1));
        if (library)
            dlclose(library);
    }
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
    WORK(100 * MS);
    printf("%d SIGPROF\n", own_signals);
    for (int number = 1; number < SIGRTMAX; number++)
        signal(number, SIG_DFL);
    WORK(50 * MS);
}

static void wait_for_signals(void)
{
    sigset_t all;
    WORK(30 * MS);
    block_signals(&all);
    WORK(300 * MS);
    printf("signal %d\n", sigtimedwait(&all, NULL, &(struct timespec){0, MS}));
}

/* ---- Known shares ---- */

FUNCTION void common(long ns)
{
    WORK(ns);
}

FUNCTION void extra(long ns)
{
    sink++; /* or the compiler would make the two one */
    WORK(ns);
}

FUNCTION void nap(long ns)
{
    usleep((unsigned)(ns / 1000));
    sink++;
}

/* Rank 0 holds the job up. `common` is the heaviest in all, but only because of rank 1. */
static void be_uneven(void)
{
    long asleep = 0;
    for (int step = 0; step < 12; step++) {
        common((rank == 0 ? 30 : 45) * MS);
        if (rank == 0) {
            extra(70 * MS);
            const long start = read_clock(CLOCK_MONOTONIC);
            nap(50 * MS);
            asleep += read_clock(CLOCK_MONOTONIC) - start;
        }
        MPI_Barrier(WORLD);
    }
    if (rank == 0)
        printf("\"asleep\": %ld\n", asleep);
}

/* The log is idle after each poll, until the next shows that there was work. */
static void work_between_polls(void)
{
    common(300 * MS);
    for (const long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + 300 * MS;
         read_clock(CLOCK_THREAD_CPUTIME_ID) < end;) {
        extra(MS / 10);
        MPI_Iprobe(0, 0, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    }
}

static void *work_alongside(void *unused)
{
    extra(200 * MS);
    return unused;
}

static void use_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work_alongside, NULL);
    common(200 * MS);
    pthread_join(thread, NULL);
}

static void *spin_alongside(void *unused)
{
    spin();
    return unused;
}

/* The thread makes no call at all. */
static void join_spinner(void)
{
    pthread_t thread;
    be_killed_in(1000 * MS);
    pthread_create(&thread, NULL, spin_alongside, NULL);
    pthread_join(thread, NULL); /* the join */
}

static char *fresh_pages(size_t count)
{
    const size_t size = count * (size_t)getpagesize();
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

/* Burst n, from 1, has n thousand page faults. In MPI, rank 0 has more, and spins. */
static void touch_pages(void)
{
    const int page = getpagesize();
    for (size_t burst = 1; burst <= 3; burst++) {
        char *pages = fresh_pages(1000 * burst);
        for (size_t i = 0; i < 1000 * burst; i++)
            pages[i * (size_t)page] = 1;
        WORK((rank == 0 ? 20 : 100) * MS);
        MPI_Bcast(rank == 0 ? fresh_pages(1000) : pages, 1000 * page, MPI_CHAR, 1, WORLD);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*function)(void);
    } jobs[] = {{"hang", hang},          {"polls", polls},       {"move", move_on},
                {"awkward", be_awkward}, {"uneven", be_uneven},  {"sigwait", wait_for_signals},
                {"thread", use_thread},  {"pages", touch_pages}, {"hide", hide},
                {"crash", crash_thread}, {"join", join_spinner}, {"between", work_between_polls}};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(argv[1], jobs[i].name) == 0)
            jobs[i].function();
    if (strcmp(argv[1], "end") == 0)
        end_by(argv[2]);
    return MPI_Finalize();
}
