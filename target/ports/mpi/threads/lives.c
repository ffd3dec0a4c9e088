#include "lives.h"

#include "../sampler/sampler.h"
#include "owners.h"

#include <errno.h>
#include <sys/param.h>
#include <time.h>

/* In ns. To run for less than this is only to start up, or to wake for nothing. */
#define LONGEST_START 10000000U
#define LONGEST_WAKING 200000U

struct threads *threads;

static bool is_eager; /* a thread is sampled and counted only once it has a log */
static uint64_t started;
static uint32_t start_site, unseen;

static struct vacancy {
    struct thread_log *log;
    uint64_t since;
} vacancies[VPMT_RANK_MOST_THREADS];
static uint32_t vacancy_count;

static bool is_hidden(const struct thread *thread)
{
    return thread->owner == OWNER_OTHER_POOL || (thread->owner == OWNER_OPENMP && !threads->openmp);
}

void lives_note_unseen(void)
{
    rank_log.first->facts->unseen |= unseen;
}

static void classify(struct thread *thread)
{
    if (thread->owner == OWNER_UNKNOWN)
        thread->owner = owner_of(thread->creator);
    if (thread->owner == OWNER_CXX)
        thread->owner = OWNER_PROGRAM;
    if (is_hidden(thread))
        lives_note_unseen();
    else if (thread->owner != OWNER_SYSTEM && thread != threads->self())
        threads->are_several = true;
}

static void move_in(struct thread_log *log, struct thread *thread)
{
    if (!log->facts->local_wait) {
        log_lock();
        log->facts->local_wait = log_keep(log, NULL, sizeof(struct vpmt_local_wait));
        log_unlock();
    }
    volatile struct vpmt_local_wait *local = local_of(log);
    local->id = thread->id;
    local->handle = (uint32_t)(uintptr_t)thread->handle;
    local->traits |= is_hidden(thread) ? VPMT_THREAD_BLIND : 0;
    local->level = 0;
    local->lives++;
    local->kind = VPMT_LOCAL_NONE;
    thread->log = log;
}

/* The log with the lowest number that was free by then, if any. */
static struct vacancy take_vacancy(uint64_t time)
{
    struct vacancy *best = NULL;
    for (struct vacancy *each = vacancies; each < vacancies + vacancy_count; each++)
        if (each->since <= time && (!best || each->log->number < best->log->number))
            best = each;
    if (!best)
        return (struct vacancy){NULL, started};
    const struct vacancy taken = *best;
    *best = vacancies[--vacancy_count];
    return taken;
}

/* Any thread may do this for another, while it holds the lock. One that does it for itself lets go
 * of that while it makes a file, so that a whole team need not queue. */
static void give_log(struct thread *thread, bool is_own)
{
    const uint64_t own_time = log_now;
    thread->since = MAX(thread->since, started);
    struct vacancy vacancy = take_vacancy(thread->since);
    if (!vacancy.log) {
        thread->takes_log = is_own;
        if (is_own)
            threads_unlock(threads);
        vacancy.log = log_add_idle(started);
        if (is_own)
            threads_lock(threads);
    }
    if (vacancy.log) {
        move_in(vacancy.log, thread);
        log_set_time(vacancy.log, thread->since);
        if (thread->since > vacancy.since)
            local_await(vacancy.log, start_site, vacancy.since, thread->cause);
        if (!vacancy.log->is_paused)
            vpmt_monitor_running(vacancy.log->monitor);
    }
    log_now = own_time;
}

static bool has_worked(const struct thread *thread)
{
    return thread->log || clock_exact() > MAX(thread->since, started) +
                                              (thread->has_woken ? LONGEST_WAKING : LONGEST_START);
}

/* A thread that is not the program's may call MPI too, and so may one that has nearly ended. */
struct thread_log *lives_find_log(void)
{
    const int saved_errno = errno;
    struct thread stranger = {.owner = OWNER_SYSTEM}, *thread = threads->self();
    thread = thread ? thread : &stranger;
    threads_lock(threads);
    if (!thread->log && (thread->owner == OWNER_SYSTEM || is_hidden(thread)))
        thread->since = clock_exact();
    if (!thread->log)
        give_log(thread, true);
    thread->seat = NULL; /* it sees to that itself */
    threads_unlock(threads);
    log_now = MAX(log_now, thread->since);
    if (thread->log)
        log_adopt(thread->log);
    errno = saved_errno;
    return own_log;
}

struct thread_log *lives_log_if_working(struct thread *thread)
{
    if (own_log)
        return log_of_thread();
    threads_lock(threads);
    const bool works = has_worked(thread);
    threads_unlock(threads);
    return works ? log_of_thread() : NULL;
}

void lives_wake(struct thread *thread, uint32_t cause)
{
    const int saved_errno = errno;
    threads_lock(threads);
    if (!thread->log) {
        thread->since = clock_exact();
        thread->cause = cause;
        thread->has_woken = true;
        thread->seat = sampler_own_seat();
    }
    threads_unlock(threads);
    errno = saved_errno;
}

void lives_start(bool may_all_call_mpi)
{
    unseen = may_all_call_mpi ? VPMT_UNSEEN_CALLERS : VPMT_UNSEEN_WORKERS;
    started = log_now;
    is_eager = sampler_takes_profile() || own_log->counters;
    start_site = site_of_name("thread start");
    threads->are_several = false;
    threads_lock(threads);
    if (threads->self()) {
        threads->self()->starts_mpi = false;
        move_in(own_log, threads->self());
    }
    for (struct thread *thread = threads->first; thread; thread = thread->next)
        classify(thread);
    threads_unlock(threads);
}

void lives_create(struct thread *thread)
{
    if (!rank_log.is_on)
        return;
    const int saved_errno = errno;
    if (own_log && own_log->depth)
        thread->owner = OWNER_SYSTEM;
    classify(thread);
    struct thread_log *log = thread->owner == OWNER_PROGRAM ? log_of_thread() : NULL;
    thread->cause = log ? local_signal(log, local_new_serial()) : 0;
    errno = saved_errno;
}

void lives_begin(struct thread *thread)
{
    threads_lock(threads);
    classify(thread);
    thread->since = clock_exact();
    thread->seat = thread->owner == OWNER_PROGRAM ? sampler_own_seat() : NULL;
    threads_unlock(threads);
    if (is_eager && thread->owner == OWNER_PROGRAM)
        log_of_thread();
}

static void vacate(struct thread_log *log, struct thread *thread)
{
    const void *handle = (const void *)thread->handle;
    local_signal_meeting(log, &threads->meetings[meeting_of(handle)], handle);
    local_of(log)->kind = VPMT_LOCAL_VACANT;
    vpmt_monitor_idle(log->monitor);
    log_leave(log);
}

/* A thread that never waited has done whatever it was made for, however quickly. A log that is left
 * within a call stays so. */
void lives_end(struct thread *thread)
{
    const int saved_errno = errno;
    struct thread_log *log = NULL;
    if (own_log || (thread->owner == OWNER_PROGRAM && !thread->has_woken))
        log = log_of_thread();
    else if (thread->owner == OWNER_PROGRAM)
        log = lives_log_if_working(thread);
    if (log && !log->depth)
        vacate(log, thread);
    threads_lock(threads);
    if (log && !own_log && log->number && vacancy_count < VPMT_RANK_MOST_THREADS)
        vacancies[vacancy_count++] = (struct vacancy){log, log_now};
    thread->owner = OWNER_SYSTEM;
    thread->log = NULL;
    threads_unlock(threads);
    errno = saved_errno;
}

static void note_use(const struct thread *thread)
{
    clockid_t clock;
    struct timespec used;
    if (pthread_getcpuclockid(thread->handle, &clock) == 0 && clock_gettime(clock, &used) == 0)
        local_of(thread->log)->used_ms = (uint32_t)(used.tv_sec * 1000 + used.tv_nsec / 1000000);
}

void lives_look(void)
{
    if (!threads->hooks || !threads->are_several)
        return;
    threads_lock(threads);
    for (struct thread *thread = threads->first; thread; thread = thread->next) {
        if (!thread->log && thread->owner == OWNER_PROGRAM && !thread->is_waiting &&
            !thread->takes_log && has_worked(thread))
            give_log(thread, false);
        if (thread->log && thread->seat)
            sampler_add_thread(thread->seat, thread->log->monitor, thread->log->facts);
        if (thread->log)
            note_use(thread);
    }
    threads_unlock(threads);
}
