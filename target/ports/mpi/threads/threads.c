#include "threads.h"

#include "lives.h"
#include "openmp.h"
#include "owners.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>

/* What a hook calls may lock a mutex in turn. */
static THREAD_LOCAL bool is_in_hook;

/* The thread, if the call is the program's own. */
static struct thread *enter_hook(const void **return_address)
{
    struct thread *thread = threads->self();
    if (is_in_hook || !rank_log.is_on || (own_log && own_log->depth) ||
        (thread->owner != OWNER_PROGRAM && !own_log))
        return NULL;
    const enum owner owner = owner_of_lock(*return_address);
    is_in_hook = owner == OWNER_PROGRAM || owner == OWNER_CXX;
    if (owner == OWNER_CXX)
        *return_address = owners_find_program();
    return is_in_hook ? thread : NULL;
}

/* A pool that only ever waits for input gets no logs. */
static void begin_wait(struct local_wait *wait)
{
    const int saved_errno = errno;
    struct thread *thread = enter_hook(&wait->return_address);
    if (thread) {
        const bool may_be_unused = wait->kind == VPMT_LOCAL_INPUT && !wait->flags;
        struct thread_log *log = may_be_unused ? lives_log_if_working(thread) : log_of_thread();
        if (log)
            local_enter(log, wait);
        if (log && wait->caller && wait->kind == VPMT_LOCAL_BARRIER)
            local_arrive(log, wait);
        is_in_hook = false;
    }
    errno = saved_errno;
}

/* The wait may be older than the recording. */
static void end_wait(struct local_wait *wait, bool has_succeeded)
{
    if (!rank_log.is_on || is_in_hook)
        return;
    const bool is_barrier = wait->kind == VPMT_LOCAL_BARRIER;
    const uint32_t cause = !is_barrier    ? local_cause(wait->meeting, wait->object)
                           : wait->serial ? wait->serial
                                          : wait->meeting->barrier;
    local_depart(wait);
    if (wait->caller)
        local_leave(own_log, wait, has_succeeded ? cause : 0);
    else if (!own_log && owner_of_lock(wait->return_address) != OWNER_SYSTEM)
        lives_wake(threads->self(), cause);
}

/* As a thread does while it is in a handler, where it could not safely be given a log. */
static bool blocks_signals(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || !sigisemptyset(&blocked);
}

static void signal_waiters(const void *object, const void *return_address, bool may_be_in_handler)
{
    if (is_in_hook || (own_log ? own_log->depth > 0 : may_be_in_handler && blocks_signals()))
        return;
    const int saved_errno = errno;
    struct thread *thread = threads->self();
    is_in_hook = true;
    const enum owner owner = may_be_in_handler ? OWNER_PROGRAM : owner_of_lock(return_address);
    if ((owner == OWNER_PROGRAM || owner == OWNER_CXX) &&
        (own_log || thread->owner == OWNER_PROGRAM)) {
        struct thread_log *log = lives_log_if_working(thread);
        if (log)
            local_signal_meeting(log, &threads->meetings[meeting_of(object)], object);
    }
    is_in_hook = false;
    errno = saved_errno;
}

static void hold(const void *object)
{
    if (rank_log.is_on)
        local_hold(object, threads->self()->id);
}

void threads_prepare(void)
{
    if (rank_log.first)
        return;
    threads = dlsym(RTLD_DEFAULT, THREADS_SYMBOL);
    rank_log.find_log = lives_find_log;
    rank_log.look_at_threads = lives_look;
    if (threads->self())
        threads->self()->starts_mpi = true;
}

void threads_start(bool may_all_call_mpi)
{
    static const struct thread_hooks hooks = {lives_create, lives_begin, lives_end,
                                              begin_wait,   end_wait,    signal_waiters,
                                              hold,         openmp_start};
    owners_prepare();
    lives_start(may_all_call_mpi);
    threads->hooks = &hooks;
    ompt_lookup *lookup = threads->openmp;
    if (lookup)
        openmp_start(lookup);
}
