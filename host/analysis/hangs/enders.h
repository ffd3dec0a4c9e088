/* Which of a node's tasks would end a wait. Any of them might, but some are far more likely to: the
 * holder of a lock, and else those that have done so before. */
#ifndef HOST_ANALYSIS_HANGS_ENDERS_H
#define HOST_ANALYSIS_HANGS_ENDERS_H

#include "host/trace/model/run.h"

/* The best first. Only a node's tasks of the best rank that it has count. */
enum ender_rank {
    ENDER_KNOWN,   /* it holds the lock, or has done the other half of such a transfer */
    ENDER_RELATED, /* it has used the link the other way */
    ENDER_AT_WORK, /* it goes on, and is no server and no heartbeat */
    ENDER_KNOWN_BUT_ENDED,
    ENDER_ELSEWHERE, /* it goes on, but has gone round and round through a very late wait */
    ENDER_POSSIBLE,  /* it waits too, and is no server */
    ENDER_ONCE_BUT_ENDED,
    ENDER_ENDED,
    ENDER_UNLIKELY,
    ENDER_NONE,
};

/* `candidate` is a task of the node that could end the wait. `is_stuck` if it certainly is. */
enum ender_rank ender_rank_of(const struct run *run, struct task_ref waiter,
                              const struct run_wait *wait, struct task_ref candidate,
                              bool is_stuck);

/* Whether the wait is on a channel whose users were looked for in the candidate's code. */
bool ender_was_searched(const struct run *run, uint32_t node, const struct run_wait *wait,
                        struct task_ref candidate);

/* Whether its code shows that it will never end the wait. One that has the processor, or wants it,
 * is never ruled out: an endless loop is the reason why it will not. */
bool ender_is_ruled_out(const struct run *run, uint32_t node, const struct run_wait *wait,
                        struct task_ref candidate);

/* The task that alone can end the wait, or NET_NONE. */
uint32_t ender_only(const struct run *run, uint32_t node, const struct run_wait *wait);

#endif
