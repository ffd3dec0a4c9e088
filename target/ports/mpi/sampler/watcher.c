#include "watcher.h"

#include "../background.h"
#include "proc.h"
#include "timer.h"

#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <vpmt/profile.h>

#define REFRESH_NS (VPMT_STACK_LIFE / 5)
#define PROFILE_PERIOD_NS 4000000U
#define LONGEST_TICK_NS                                                                            \
    10000000U           /* a thread that runs longer with no signal may have blocked it            \
                         */
#define UNSHARE_FILES 2 /* CLOSE_RANGE_UNSHARE */

static struct sampled_thread *_Atomic threads;
static const struct sampled_rank *rank;
static bool takes_profile;

void watcher_add(struct sampled_thread *thread)
{
    thread->next = threads;
    while (!atomic_compare_exchange_weak(&threads, &thread->next, thread))
        continue;
}

struct sampled_thread *watcher_find(const vpmt_monitor *monitor)
{
    struct sampled_thread *thread = threads;
    while (thread && thread->monitor != monitor)
        thread = thread->next;
    return thread;
}

/* Once for each wait, and again and again in a burst that goes on. */
static void ask_for_stack(struct sampled_thread *thread, uint64_t now)
{
    const struct moment moment = thread_moment(thread), seen = thread->seen;
    const bool is_same = moment.wait_number == seen.wait_number;
    const bool is_known =
        moment.is_inside &&
        thread->stacks->latest[VPMT_STACK_IN_CALL].wait_number == moment.wait_number;
    thread->seen = moment;
    if (!is_same || is_known) {
        thread->is_wanted = false;
        thread->asked_at = 0;
    } else if (moment.is_inside || !thread->asked_at || now - thread->asked_at >= REFRESH_NS) {
        thread->is_wanted = true;
        thread->asked_at = now;
    }
}

/* The frames above the wrapper stay as they are throughout the call. No timer would do as well,
 * since a thread that yields its processor again and again is seldom found on it. */
static void sample_call(struct sampled_thread *thread, uint64_t now)
{
    struct frame frame;
    const uint64_t entered = vpmt_wide_get(&thread->facts->entered);
    const struct moment moment = thread_moment(thread);
    atomic_thread_fence(memory_order_acquire);
    const void *wrapper = *thread->frame;
    if (!moment.is_inside || !frame_of_caller(&frame, wrapper))
        return;
    walk(&thread->draft, frame, &thread->book);
    atomic_thread_fence(memory_order_acquire);
    if (*thread->frame != wrapper || vpmt_wide_get(&thread->facts->entered) != entered ||
        thread->facts->wait_number != moment.wait_number)
        return;
    thread_keep(thread, VPMT_STACK_IN_CALL, moment.wait_number, now);
    thread->is_wanted = false;
}

/* Into the draft. A thread whose processor time has not grown cannot have changed its stack. */
static bool walk_sleeper(struct sampled_thread *thread, struct moment *moment)
{
    struct frame frame;
    const uint64_t used = thread_used(thread);
    *moment = thread_moment(thread);
    if (!proc_find_sleeper(thread->id, &frame))
        return false;
    walk(&thread->draft, frame, &thread->book);
    return thread_used(thread) == used;
}

static void count_sleep(struct sampled_thread *thread, uint64_t length, uint64_t now)
{
    struct vpmt_rank_stack *draft = &thread->draft;
    memmove(draft->codes + 1, draft->codes, draft->count++ * sizeof *draft->codes);
    draft->codes[0] = VPMT_CODE_ASLEEP;
    thread_count(thread, length, now);
}

/* False unless it sleeps. */
static bool sample_sleeper(struct sampled_thread *thread, uint64_t length, uint64_t now)
{
    struct moment moment;
    const bool counts = takes_profile && thread_is_running(thread);
    if ((!counts && !thread->is_wanted) || !walk_sleeper(thread, &moment))
        return false;
    if (atomic_exchange(&thread->is_wanted, false))
        thread_keep(thread, moment.is_inside ? VPMT_STACK_IN_CALL : VPMT_STACK_OUTSIDE,
                    moment.wait_number, now);
    if (counts && !moment.is_inside)
        count_sleep(thread, length, now);
    return true;
}

/* Or the samples that it has would be taken for all of its time. */
static void count_unseen(struct sampled_thread *thread, uint64_t now)
{
    const uint64_t used = thread_used(thread);
    thread->draft.count = 1;
    thread->draft.codes[0] = VPMT_CODE_UNSEEN;
    if (thread_is_running(thread) && used > thread->used)
        thread_count(thread, used - thread->used, now);
    thread->used = used;
}

/* The thread is held, so that its timer is not deleted meanwhile. */
static void set_timer(struct sampled_thread *thread, uint64_t now)
{
    const bool was_armed = thread->is_armed;
    const bool is_due = takes_profile ? !was_armed || now - thread->checked_at >= REFRESH_NS ||
                                            thread_used(thread) - thread->used > LONGEST_TICK_NS
                                      : thread->is_wanted;
    bool is_harmless;
    if (!is_due || !timer_check(thread, &is_harmless))
        return;
    thread->checked_at = now;
    thread->is_armed = is_harmless && thread->has_timer;
    if (takes_profile && !thread->is_armed)
        count_unseen(thread, now);
    if (!is_harmless)
        timer_set(thread, TIMER_OFF);
    else if (!takes_profile || !was_armed)
        timer_set(thread, takes_profile ? TIMER_OFTEN : TIMER_ONCE);
    if (was_armed && !is_harmless)
        timers_withdraw();
}

static void look_at(struct sampled_thread *thread, bool asks, uint64_t length)
{
    if (!thread_hold(thread))
        return;
    const uint64_t now = rank->clock();
    if (thread->has_ended) {
        timer_set(thread, TIMER_OFF);
    } else {
        if (asks)
            ask_for_stack(thread, now);
        if (thread->is_wanted)
            sample_call(thread, now);
        if (!sample_sleeper(thread, length, now))
            set_timer(thread, now);
    }
    thread_release(thread);
}

/* With a table of files of its own, it never takes the number that the program would get next. */
static void *watch(void *unused)
{
#ifdef SYS_close_range
    syscall(SYS_close_range, 0, ~0U, UNSHARE_FILES);
#endif
    uint32_t random = (uint32_t)getpid();
    for (uint64_t last = rank->clock(), asked = last; *rank->is_on;) {
        const long pause =
            takes_profile ? vpmt_profile_jitter(&random, PROFILE_PERIOD_NS) : WATCHER_PATIENCE;
        const uint64_t now = rank->clock();
        const bool asks = now - asked >= WATCHER_PATIENCE;
        for (struct sampled_thread *thread = threads; thread; thread = thread->next)
            look_at(thread, asks, now - last);
        asked = asks ? now : asked;
        last = now;
        nanosleep(&(struct timespec){0, pause}, NULL);
    }
    for (struct sampled_thread *thread = threads; thread; thread = thread->next)
        timer_set(thread, TIMER_OFF);
    return unused;
}

void watcher_start(const struct sampled_rank *sampled, bool profiles)
{
    rank = sampled;
    takes_profile = profiles;
    background_start(watch);
}
