/* The calls in which one thread waits for another, or lets it go on. A lock is tried first, so one
 * that is free is no wait. */
#include "threads.h"

#include <errno.h>
#include <semaphore.h>

#define CALLER __builtin_return_address(0)

/* What glibc keeps in its objects. */
#define MUTEX_SPECIAL 0x70 /* robust, or with priorities: a try might change its state */
#define MUTEX_SHARED 0x80
#define CONDITION_SHARED 1U
#define BARRIER_SHARED_WORD 3
#define SEMAPHORE_SHARED_WORD (sizeof(long) / sizeof(int))

static bool is_watched(void)
{
    return atomic_load_explicit(&vpmt_mpi_threads.are_several, memory_order_relaxed) &&
           own_thread && own_thread->owner != OWNER_SYSTEM;
}

/* NULL unless there is a recorder, and some thread may wait for the object. */
static const struct thread_hooks *hooks_for(const void *object)
{
    return is_watched() && vpmt_mpi_threads.meetings[meeting_of(object)].waiters
               ? vpmt_mpi_threads.hooks
               : NULL;
}

static void signal_waiters(const void *object, const void *caller, bool may_be_in_handler)
{
    const struct thread_hooks *hooks = hooks_for(object);
    if (hooks)
        hooks->signal(object, caller, may_be_in_handler);
}

/* Passes on the result of a call that locks the mutex. */
static int hold(const pthread_mutex_t *mutex, int result)
{
    const struct thread_hooks *hooks = result == 0 ? hooks_for(mutex) : NULL;
    if (hooks)
        hooks->hold(mutex);
    return result;
}

static void begin_wait(struct local_wait *wait)
{
    wait->meeting = &vpmt_mpi_threads.meetings[meeting_of(wait->object)];
    wait->meeting->waiters++;
    own_thread->is_waiting = true;
    const struct thread_hooks *hooks = vpmt_mpi_threads.hooks;
    if (hooks)
        hooks->wait(wait);
}

static void end_wait(struct local_wait *wait, bool has_succeeded)
{
    wait->meeting->waiters--;
    const struct thread_hooks *hooks = vpmt_mpi_threads.hooks;
    if (hooks)
        hooks->wake(wait, has_succeeded);
    own_thread->is_waiting = false;
}

static void cancel_wait(void *wait)
{
    end_wait(wait, false);
}

static uint32_t shared_if(unsigned is_shared)
{
    return is_shared ? VPMT_LOCAL_SHARED : 0;
}

static uint32_t word_of(const void *object, size_t index)
{
    return __atomic_load_n((const uint32_t *)object + index, __ATOMIC_RELAXED);
}

static bool try_semaphore(sem_t *semaphore)
{
    const int saved_errno = errno;
    pthread_testcancel();
    const bool is_taken = sem_trywait(semaphore) == 0;
    errno = saved_errno;
    return is_taken;
}

/* Each waiting function has a part of its own, since a cleanup handler is dear to prepare for. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these are names and lists */
#define LIST(...) __VA_ARGS__
#define SLOW_PART(name, parameters, arguments, ...)                                                \
    static __attribute__((noinline)) int wait_in_##name(const void *caller, LIST parameters)       \
    {                                                                                              \
        struct local_wait wait = {__VA_ARGS__, .return_address = caller};                          \
        volatile int result;                                                                       \
        wait.function = #name;                                                                     \
        begin_wait(&wait);                                                                         \
        pthread_cleanup_push(cancel_wait, &wait);                                                  \
        result = NEXT(name) arguments;                                                             \
        pthread_cleanup_pop(false);                                                                \
        end_wait(&wait, result == 0 || wait.kind == VPMT_LOCAL_BARRIER);                           \
        return result;                                                                             \
    }

#define MUTEX_LOCK(name, timed, parameters, arguments)                                             \
    SLOW_PART(name, parameters, arguments, VPMT_LOCAL_LOCK,                                        \
              timed | shared_if(mutex->__data.__kind & MUTEX_SHARED), mutex,                       \
              .holder = &mutex->__data.__owner)                                                    \
    int name parameters                                                                            \
    {                                                                                              \
        if (!is_watched() || mutex->__data.__kind & MUTEX_SPECIAL)                                 \
            return NEXT(name) arguments;                                                           \
        const int result = NEXT(pthread_mutex_trylock)(mutex);                                     \
        return hold(mutex, result == EBUSY ? wait_in_##name(CALLER, LIST arguments) : result);     \
    }

#define RWLOCK(name, try, timed, parameters, arguments)                                            \
    SLOW_PART(name, parameters, arguments, VPMT_LOCAL_LOCK,                                        \
              timed | shared_if(lock->__data.__shared != 0), lock)                                 \
    int name parameters                                                                            \
    {                                                                                              \
        if (!is_watched())                                                                         \
            return NEXT(name) arguments;                                                           \
        return try(lock) == 0 ? 0 : wait_in_##name(CALLER, LIST arguments);                        \
    }

#define CONDITION_WAIT(name, timed, parameters, arguments)                                         \
    SLOW_PART(name, parameters, arguments, VPMT_LOCAL_INPUT,                                       \
              timed | shared_if(condition->__data.__wrefs & CONDITION_SHARED), condition)          \
    int name parameters                                                                            \
    {                                                                                              \
        if (!is_watched())                                                                         \
            return NEXT(name) arguments;                                                           \
        signal_waiters(mutex, CALLER, false);                                                      \
        const int result = wait_in_##name(CALLER, LIST arguments);                                 \
        hold(mutex, result == ETIMEDOUT ? 0 : result);                                             \
        return result;                                                                             \
    }

#define SEMAPHORE_WAIT(name, timed, parameters, arguments)                                         \
    SLOW_PART(name, parameters, arguments, VPMT_LOCAL_INPUT,                                       \
              timed | shared_if(word_of(semaphore, SEMAPHORE_SHARED_WORD)), semaphore)             \
    int name parameters                                                                            \
    {                                                                                              \
        if (!is_watched())                                                                         \
            return NEXT(name) arguments;                                                           \
        return try_semaphore(semaphore) ? 0 : wait_in_##name(CALLER, LIST arguments);              \
    }

#define SIGNAL(name, type, may_be_in_handler)                                                      \
    int name(type *object)                                                                         \
    {                                                                                              \
        signal_waiters(object, CALLER, may_be_in_handler);                                         \
        return NEXT(name)(object);                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define TIMED VPMT_LOCAL_TIMED
#define DEADLINE const struct timespec *deadline

MUTEX_LOCK(pthread_mutex_lock, 0, (pthread_mutex_t * mutex), (mutex))
MUTEX_LOCK(pthread_mutex_timedlock, TIMED, (pthread_mutex_t * mutex, DEADLINE), (mutex, deadline))
SIGNAL(pthread_mutex_unlock, pthread_mutex_t, false)

int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    return hold(mutex, NEXT(pthread_mutex_trylock)(mutex));
}

RWLOCK(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, 0, (pthread_rwlock_t * lock), (lock))
RWLOCK(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, 0, (pthread_rwlock_t * lock), (lock))
SIGNAL(pthread_rwlock_unlock, pthread_rwlock_t, false)

CONDITION_WAIT(pthread_cond_wait, 0, (pthread_cond_t * condition, pthread_mutex_t *mutex),
               (condition, mutex))
CONDITION_WAIT(pthread_cond_timedwait, TIMED,
               (pthread_cond_t * condition, pthread_mutex_t *mutex, DEADLINE),
               (condition, mutex, deadline))
SIGNAL(pthread_cond_signal, pthread_cond_t, false)
SIGNAL(pthread_cond_broadcast, pthread_cond_t, false)

/* Callers of the old version come here too, so each function must be of the same one. */
int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    return NEXT(pthread_cond_init)(condition, attributes);
}

int pthread_cond_destroy(pthread_cond_t *condition)
{
    return NEXT(pthread_cond_destroy)(condition);
}

SEMAPHORE_WAIT(sem_wait, 0, (sem_t * semaphore), (semaphore))
SEMAPHORE_WAIT(sem_timedwait, TIMED, (sem_t * semaphore, DEADLINE), (semaphore, deadline))
SIGNAL(sem_post, sem_t, true)

#if __GLIBC_PREREQ(2, 30)
MUTEX_LOCK(pthread_mutex_clocklock, TIMED, (pthread_mutex_t * mutex, clockid_t clock, DEADLINE),
           (mutex, clock, deadline))
CONDITION_WAIT(pthread_cond_clockwait, TIMED,
               (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock, DEADLINE),
               (condition, mutex, clock, deadline))
SEMAPHORE_WAIT(sem_clockwait, TIMED, (sem_t * semaphore, clockid_t clock, DEADLINE),
               (semaphore, clock, deadline))
#endif

SLOW_PART(pthread_barrier_wait, (pthread_barrier_t * barrier), (barrier), VPMT_LOCAL_BARRIER,
          shared_if(word_of(barrier, BARRIER_SHARED_WORD)), barrier)

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    return is_watched() ? wait_in_pthread_barrier_wait(CALLER, barrier)
                        : NEXT(pthread_barrier_wait)(barrier);
}

SLOW_PART(pthread_join, (pthread_t thread, void **value), (thread, value), VPMT_LOCAL_JOIN, 0,
          (const void *)thread)

int pthread_join(pthread_t thread, void **value)
{
    return is_watched() ? wait_in_pthread_join(CALLER, thread, value)
                        : NEXT(pthread_join)(thread, value);
}

/* libstdc++ waits for a std::future in the kernel itself. A duration is passed as its count. */
#ifdef __LP64__
#define FUTEX "_ZNSt28__atomic_futex_unsigned_base"
#define UNTIL "EPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE"

typedef bool future_wait(void *self, unsigned *word, unsigned value, bool is_timed, long s,
                         long ns);

future_wait wait_for_future __asm__(FUTEX "19_M_futex_wait_until" UNTIL);
future_wait wait_steadily_for_future __asm__(FUTEX "26_M_futex_wait_until_steady" UNTIL);
void fulfil_future(unsigned *word) __asm__(FUTEX "19_M_futex_notify_allEPj");

static bool await_future(const void *caller, future_wait *next, void *self, unsigned *word,
                         unsigned value, bool is_timed, long s, long ns)
{
    if (!is_watched())
        return next(self, word, value, is_timed, s, ns);
    struct local_wait wait = {VPMT_LOCAL_INPUT, is_timed ? TIMED : 0, word, caller,
                              .function = "std::future"};
    begin_wait(&wait);
    const bool is_ready = next(self, word, value, is_timed, s, ns);
    end_wait(&wait, is_ready);
    return is_ready;
}

bool wait_for_future(void *self, unsigned *word, unsigned value, bool is_timed, long s, long ns)
{
    return await_future(CALLER, NEXT_AS(wait_for_future, FUTEX "19_M_futex_wait_until" UNTIL), self,
                        word, value, is_timed, s, ns);
}

bool wait_steadily_for_future(void *self, unsigned *word, unsigned value, bool is_timed, long s,
                              long ns)
{
    return await_future(CALLER,
                        NEXT_AS(wait_for_future, FUTEX "26_M_futex_wait_until_steady" UNTIL), self,
                        word, value, is_timed, s, ns);
}

void fulfil_future(unsigned *word)
{
    signal_waiters(word, CALLER, false);
    NEXT_AS(fulfil_future, FUTEX "19_M_futex_notify_allEPj")(word);
}
#endif
