#include "calls.h"

#include "../sampler/counters.h"
#include "../sampler/sampler.h"

#include <sys/param.h>

/* All in ns. Between two polls of one wait there is only the loop itself, an interrupt, or sleep.
 */
#define LONGEST_LOOP 2000U
#define LONGEST_INTERRUPT 100000U
#define SHORTEST_SLEEP 20000U
#define LONGEST_WAKING 50000U

#define WAKING_RATIO 4U     /* of a long sleep, to what waking may cost on a busy machine */
#define INTERRUPT_RATIO 16U /* of steady polling, to the gap that it excuses */

static void set_running(const struct thread_log *log)
{
    if (!log->is_paused && log->monitor->status == VPMT_STARTED)
        vpmt_monitor_running(log->monitor);
}

static void end_wait(struct thread_log *log)
{
    log->facts->wait_number = ++log->wait_number;
    set_running(log);
}

/* The thread has run since its last poll, at which time the log still stands. */
static SLOW void end_loop(struct thread_log *log)
{
    struct poll_loop *loop = &log->loop;
    if (loop->left - loop->start >= SHORTEST_SLEEP)
        log_name_time(log, VPMT_CALL_OTHER, loop->site, loop->start);
    end_wait(log);
    loop->left = 0;
    log->facts->poll_left = log->facts->longest_poll_gap = wide(0);
}

static bool is_interrupt(uint64_t gap, uint64_t steady)
{
    return gap < LONGEST_INTERRUPT && gap * INTERRUPT_RATIO < steady;
}

bool calls_have_left_polls(uint64_t now)
{
    const volatile struct poll_loop *loop = &own_log->loop;
    return loop->left && !own_log->is_paused &&
           !is_interrupt(now - loop->left, loop->left - loop->steady_since);
}

static SLOW bool is_gap_idle(struct thread_log *log, uint64_t now)
{
    struct poll_loop *loop = &log->loop;
    const uint64_t gap = now - loop->left, steady = loop->left - loop->steady_since;
    loop->steady_since = now;
    if (gap > vpmt_wide_get(&log->facts->longest_poll_gap))
        log->facts->longest_poll_gap = wide(gap);
    if (is_interrupt(gap, steady))
        return true;
    if (gap < SHORTEST_SLEEP)
        return false;
    const uint64_t polled = loop->left - loop->used_at, used = clock_of_thread() - loop->used;
    return used < polled + MAX(MIN(gap / 2, LONGEST_WAKING), gap / WAKING_RATIO);
}

static SLOW void follow_pause(struct thread_log *log)
{
    volatile struct vpmt_rank *facts = log->facts;
    if (log->counters && !log->depth) {
        log_count_burst(log);
        counters_begin_burst(log->counters);
    }
    log->is_paused = !log->is_paused;
    if (log->is_paused) {
        facts->paused_at = wide(log_now);
        vpmt_monitor_idle(log->monitor);
        return;
    }
    const uint64_t start = vpmt_wide_get(&facts->paused_at);
    log_name_time(log, VPMT_CALL_PAUSE, 0, start);
    struct vpmt_pause *kept = log_extend(log, &facts->pauses, log->most_pauses, sizeof *kept);
    if (kept)
        *kept = (struct vpmt_pause){wide(start), wide(log_now)};
    facts->paused = wide(vpmt_wide_get(&facts->paused) + log_now - start);
    facts->paused_at = wide(0);
    if (!log->depth)
        set_running(log);
}

static void move_on(struct thread_log *log, uint64_t now)
{
    if (unlikely(log->loop.left))
        end_loop(log);
    log_set_time(log, now);
    if (unlikely(atomic_load_explicit(&rank_log.is_paused, memory_order_relaxed) != log->is_paused))
        follow_pause(log);
}

void calls_set_time(struct thread_log *log)
{
    move_on(log, log_read_clock(log));
}

void calls_pause(bool is_paused)
{
    struct thread_log *log = log_of_thread();
    rank_log.is_paused = is_paused;
    if (log)
        calls_set_time(log);
}

uint64_t call_enter(struct thread_log *log, const struct caller *caller, bool is_poll)
{
    struct poll_loop *loop = &log->loop;
    volatile struct vpmt_rank *facts = log->facts;
    const uint64_t now = log_read_clock(log), left = loop->left;
    const bool goes_on = is_poll && left && (now - left < LONGEST_LOOP || is_gap_idle(log, now));
    if (goes_on) {
        loop->left = 0;
        log_set_time(log, now);
    } else {
        move_on(log, now);
    }
    if (!log->is_paused)
        wide_add(&caller->total->count, 1);
    if (unlikely(log->depth++)) /* from a function of the program's that MPI has called */
        return now;
    facts->last_site = caller->site;
    log->entered = goes_on ? left : now;
    facts->entered = wide(log->entered);
    facts->is_inside = true;
    if (goes_on) {
        facts->poll_left = wide(0);
        return loop->start;
    }
    if (is_poll)
        facts->longest_poll_gap = wide(0);
    vpmt_monitor_idle(log->monitor);
    if (unlikely(log->counters))
        log_count_burst(log);
    return now;
}

void call_returned(struct thread_log *log)
{
    if (unlikely(log->counters) && log->depth == 1)
        counters_begin_burst(log->counters);
    log_set_time(log, log_read_clock(log));
}

/* False if the thread is still in another call. */
static bool leave(struct thread_log *log, const struct caller *caller)
{
    if (unlikely(--log->depth))
        return false;
    if (!log->is_paused)
        wide_add(&caller->total->time, log_now - log->entered);
    log->facts->is_inside = false;
    sampler_frame = NULL;
    return true;
}

void call_leave(struct thread_log *log, const struct caller *caller)
{
    if (leave(log, caller))
        end_wait(log);
}

void call_leave_poll(struct thread_log *log, const struct caller *caller, uint64_t start)
{
    struct poll_loop *loop = &log->loop;
    if (log->depth == 1 && log_now - loop->used_at > SHORTEST_SLEEP) {
        sampler_note_poll(log_now - start);
        loop->used = clock_of_thread();
        log_set_time(log, log_read_clock(log)); /* so that those two do not pass for work */
        loop->used_at = log_now;
    }
    if (!leave(log, caller))
        return;
    if (loop->start != start)
        loop->start = loop->steady_since = start;
    loop->site = caller->site;
    loop->left = log_now;
    log->facts->poll_left = wide(log_now);
}
