/* What a task's own record says of whether it has stopped. All thresholds of `stalled` are here. */
#ifndef HOST_ANALYSIS_HANGS_EVIDENCE_H
#define HOST_ANALYSIS_HANGS_EVIDENCE_H

#include "host/trace/model/run.h"

/* How far its present wait, retries included, goes beyond its earlier ones. */
enum lateness {
    ON_TIME,
    LATE,      /* enough, if nobody that could end it can go on */
    VERY_LATE, /* enough, even if they can */
};

/* `ref` must name a task. */
enum lateness evidence_lateness(const struct run *run, struct task_ref ref);

/* Its wait is beyond any that a peer which is merely busy with others would explain. */
bool evidence_is_forgotten(const struct run *run, struct task_ref ref);

/* It has waited for so long that it is not merely between two steps. */
bool evidence_is_old(const struct run *run, struct task_ref ref);

/* Its timeouts lead only to another try, so they do not end its wait. */
bool evidence_only_retries(const struct run *run, struct task_ref ref);

/* It keeps asking the one from which it gets no answer. */
bool evidence_keeps_asking(const struct run *run, struct task_ref ref);

/* It has woken several times, and keeps its rhythm to the end. */
bool evidence_is_routine(const struct run *run, struct task_ref ref);

/* It is routine, and lives by its timer: it has long done nothing else, or does little else. */
bool evidence_is_heartbeat(const struct run *run, struct task_ref ref);

/* When the node's record ends, on the run's clock. */
int64_t evidence_end(const struct run *run, uint32_t node);

#endif
