/* What the preloaded library knows of the program's threads, and tells the recorder. It follows
 * them from the start, since they may be older than the recording. */
#ifndef VPMT_MPI_THREAD_HOOKS_H
#define VPMT_MPI_THREAD_HOOKS_H

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <vpmt/rank_threads.h>

#define THREADS_SYMBOL "vpmt_mpi_threads"

enum owner {
    OWNER_UNKNOWN,
    OWNER_PROGRAM,
    OWNER_CXX, /* its standard library, which acts for the program */
    OWNER_OPENMP,
    OWNER_OTHER_POOL,
    OWNER_SYSTEM /* MPI, its transports, an allocator, or VPMT */
};

struct thread {
    struct thread *next;
    void *(*start)(void *argument);
    void *argument;
    const void *creator; /* the code that made it */
    enum owner owner;
    bool starts_mpi; /* so the threads that it makes now are MPI's */
    atomic_bool is_waiting;
    pthread_t handle;
    uint32_t id;

    /* The rest is the recorder's. */
    struct thread_log *log;
    struct sampler_seat *seat;
    uint64_t since; /* until it has a log: when it began to run, */
    uint32_t cause; /* and the signal that let it */
    bool has_woken, takes_log;
};

/* Stands for all the locks and the like whose addresses have one hash. */
struct meeting {
    _Alignas(64) atomic_uint waiters;
    atomic_uint barrier; /* the serial, from the first arrival to the first departure */
    atomic_uint signal;  /* the latest */
    const void *_Atomic signalled;
};

#define MEETINGS 1024U

static inline size_t meeting_of(const void *object)
{
    return ((uint64_t)(uintptr_t)object * 0x9E3779B97F4A7C15U >> 40) % MEETINGS;
}

struct local_wait {
    enum vpmt_local_kind kind;
    uint32_t flags;
    const void *object, *return_address;
    const char *function;
    const volatile int *holder; /* where the C library keeps its id; or NULL */
    struct meeting *meeting;

    /* The rest is the recorder's. */
    const struct caller *caller; /* NULL if it is not being logged */
    uint64_t start;
    uint32_t serial;
};

typedef void *ompt_lookup(const char *name);

struct thread_hooks {
    void (*create)(struct thread *thread); /* on the thread that makes it */
    void (*begin)(struct thread *thread);
    void (*end)(struct thread *thread);
    void (*wait)(struct local_wait *wait);
    void (*wake)(struct local_wait *wait, bool has_succeeded);
    /* These two are called only while some thread may wait for the object. */
    void (*signal)(const void *object, const void *return_address, bool may_be_in_handler);
    void (*hold)(const void *object);
    void (*start_openmp)(ompt_lookup *lookup);
};

struct threads {
    const struct thread_hooks *_Atomic hooks; /* NULL until the recording starts */
    atomic_bool are_several;                  /* until then, each call goes straight on */
    ompt_lookup *_Atomic openmp;              /* NULL unless its runtime has taken us as its tool */
    struct thread *(*self)(void);             /* NULL on a thread that was made some other way */
    struct thread *first;                     /* of those that run */
    atomic_bool is_locked;
    struct meeting meetings[MEETINGS];
};

/* For the list, and for its threads until they have their logs. */
static inline void threads_lock(struct threads *threads)
{
    while (atomic_exchange_explicit(&threads->is_locked, true, memory_order_acquire))
        sched_yield();
}

static inline void threads_unlock(struct threads *threads)
{
    atomic_store_explicit(&threads->is_locked, false, memory_order_release);
}

#endif
