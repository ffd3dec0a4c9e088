/* Shares one processor among its tasks in a replay, as their kernel would: threads by priority, and
 * processes in turn as each yields. */
#ifndef HOST_ANALYSIS_REPLAY_SCHEDULER_H
#define HOST_ANALYSIS_REPLAY_SCHEDULER_H

#include "host/analysis/graph/graph.h"

/* A step of work that needs the processor. */
struct job {
    int64_t ready, left;
    int64_t quantum; /* after so long it lets others have a turn; 0 if it never does */
    uint32_t step, task;
    uint32_t priority;
    bool is_on_time;     /* nothing has moved it, so among its like it keeps the turn that it had */
    bool goes_on;        /* it follows its task's last step with no break */
    int64_t polls_until; /* if it tries after each quantum: when its input comes, or INT64_MAX */
};

/* It starts as zeros. Free the jobs' items when done. */
struct scheduler {
    ARRAY(struct job) jobs;
    struct job running; /* its step is 0 if there is none */
    int64_t since;
    uint32_t last_task;
};

/* When it has next to decide anything; INT64_MAX for never. */
int64_t scheduler_next_time(const struct scheduler *scheduler);

/* At that time: the step that is done, or 0. */
uint32_t scheduler_finish(struct scheduler *scheduler, int64_t now);

/* Then, once all that is ready by then has been added. */
void scheduler_dispatch(struct scheduler *scheduler, int64_t now);

/* Tells the poll for that step when its input comes. False if there is none. */
bool scheduler_end_poll(struct scheduler *scheduler, uint32_t step, int64_t time);

#endif
