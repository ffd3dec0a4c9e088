/* Whether a wait that was open at the end of a run can still end. */
#ifndef HOST_TRACE_MODEL_WAITS_H
#define HOST_TRACE_MODEL_WAITS_H

#include "host/trace/model/run.h"

/* What would end the wait, if the run went on. */
enum wait_end {
    ENDED_BY_TIMER,
    ENDED_BY_TRANSFER, /* which is under way, or waits only for its bus */
    ENDED_BY_HOST,
    ENDED_BY_PEER, /* if that can go on */
    ENDED_BY_ANY_NODE,
    ENDED_BY_ANY_ON_BUS,
    ENDED_BY_LOCAL_PROCESS,
    ENDED_BY_NOTHING,
    ENDED_BY_UNKNOWN,
};

enum wait_end wait_find_end(const struct run *run, uint32_t node, const struct run_wait *wait);

/* It needs nobody else to act. */
static inline bool wait_ends_by_itself(enum wait_end end)
{
    return end == ENDED_BY_TIMER || end == ENDED_BY_TRANSFER;
}

#endif
