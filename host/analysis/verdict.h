/* How a run ended. The report, its JSON, the viewer and the commands all show this one verdict. */
#ifndef HOST_ANALYSIS_VERDICT_H
#define HOST_ANALYSIS_VERDICT_H

#include "host/analysis/hangs/hangs.h"

/* A run has the first that applies. */
enum ending {
    ENDING_HALTED,
    ENDING_DEADLOCK,
    ENDING_SPINNING,
    ENDING_STALLED,
    ENDING_STUCK,
    ENDING_RUNNING,
    ENDING_FROZEN,
    ENDING_UNKNOWN,
    ENDING_LEFT_WAITING,
    ENDING_INCOMPLETE,
    ENDING_FINISHED,
};

struct verdict {
    const struct trace *trace;
    const struct run *run;
    enum ending ending;
    struct hangs hangs;
    bool has_finished; /* it is known to have come to its end, though servers may be left waiting */
    bool has_frozen_node; /* one froze its own log and went on, so its end is not known */
};

/* It fails only for lack of memory. Call verdict_free() whatever the result. */
bool verdict_make(struct verdict *verdict, const struct trace *trace, struct error *error);
void verdict_free(struct verdict *verdict);

/* If not, trace_of_run() gives the same verdict as the whole trace would. */
bool verdict_needs_tracks(const struct run *run);

/* The earliest cause of a hang or a halt, or NULL. */
const struct finding *verdict_first_failure(const struct verdict *verdict);

/* It hung or halted, so its speed is beside the point. */
static inline bool verdict_has_failed(const struct verdict *verdict)
{
    return verdict->ending <= ENDING_STUCK;
}

#endif
