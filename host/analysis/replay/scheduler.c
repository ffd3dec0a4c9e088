#include "host/analysis/replay/scheduler.h"

static int64_t preemption_time(const struct scheduler *scheduler, const struct job *job)
{
    const struct job *running = &scheduler->running;
    const int64_t ready = MAX(job->ready, scheduler->since);
    if (job->priority < running->priority || (job->is_on_time && running->is_on_time))
        return INT64_MAX;
    if (job->priority > running->priority)
        return ready;
    if (running->quantum == 0 ||
        (job->polls_until == INT64_MAX && running->polls_until == INT64_MAX))
        return INT64_MAX;
    const int64_t turns = MAX(ready - scheduler->since - 1, 0) / running->quantum + 1;
    return time_after(scheduler->since, turns * running->quantum);
}

int64_t scheduler_next_time(const struct scheduler *scheduler)
{
    const bool is_running = scheduler->running.step;
    int64_t next = is_running ? time_after(scheduler->since, scheduler->running.left) : INT64_MAX;
    for (size_t i = 0; i < scheduler->jobs.count; i++) {
        const struct job *job = &scheduler->jobs.items[i];
        const int64_t time =
            is_running ? preemption_time(scheduler, job) : MAX(job->ready, scheduler->since);
        next = MIN(next, time);
    }
    return next;
}

uint32_t scheduler_finish(struct scheduler *scheduler, int64_t now)
{
    struct job *running = &scheduler->running;
    running->left -= running->step ? now - scheduler->since : 0;
    scheduler->since = now;
    const uint32_t done = running->left <= 0 || now == INT64_MAX ? running->step : 0;
    running->step = done ? 0 : running->step;
    return done;
}

static bool goes_before(const struct scheduler *scheduler, const struct job *a, const struct job *b)
{
    if (a->is_on_time && b->is_on_time)
        return a->step < b->step;
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->goes_on != b->goes_on)
        return a->goes_on;
    return a->task - scheduler->last_task - 1 < b->task - scheduler->last_task - 1;
}

static void time_poll(struct job *job, int64_t now)
{
    if (job->polls_until == INT64_MAX)
        job->left = INT64_MAX;
    else if (job->polls_until > 0)
        job->left = job->polls_until > now ? time_after(job->polls_until - now, job->quantum - 1) /
                                                 job->quantum * job->quantum
                                           : 0;
}

bool scheduler_end_poll(struct scheduler *scheduler, uint32_t step, int64_t time)
{
    struct job *job = scheduler->running.step == step ? &scheduler->running : NULL;
    for (size_t i = 0; !job && i < scheduler->jobs.count; i++)
        job = scheduler->jobs.items[i].step == step ? &scheduler->jobs.items[i] : NULL;
    if (job) {
        job->polls_until = CLAMP(time, 1, INT64_MAX - 1);
        time_poll(job, scheduler->since);
    }
    return job;
}

void scheduler_dispatch(struct scheduler *scheduler, int64_t now)
{
    struct job *jobs = scheduler->jobs.items, *best = NULL;
    for (size_t i = 0; i < scheduler->jobs.count; i++)
        if (jobs[i].ready <= now && (!best || goes_before(scheduler, &jobs[i], best)))
            best = &jobs[i];
    if (!best)
        return;
    struct job stopped = scheduler->running;
    scheduler->running = *best;
    time_poll(&scheduler->running, now);
    scheduler->last_task = best->task;
    stopped.goes_on = stopped.priority < best->priority;
    stopped.is_on_time = false;
    *best = stopped.step ? stopped : jobs[--scheduler->jobs.count];
}
