/* The state and efficiency of every node at one time. */
#ifndef HOST_VIEW_MOMENT_H
#define HOST_VIEW_MOMENT_H

#include "host/trace/tally.h"
#include "host/view/draw/axis.h"

enum condition {
    CONDITION_LIVE,
    CONDITION_BLOCKED, /* and never woke again */
    CONDITION_FINISHED,
    CONDITION_HALTED,
    CONDITION_UNKNOWN,
    CONDITION_COUNT,
};

struct reading {
    float efficiency; /* NaN if unknown */
    enum condition condition;
};

/* Cursors at the ends of a node's last window. In playback, the next one is close by. */
struct window_ends {
    struct tally tail, head;
    int64_t live_until; /* the node is live before this time */
};

struct moment {
    const struct trace *trace;
    int64_t time, window_length;
    struct reading *readings; /* by node */
    double mean;              /* NaN if unknown */
    size_t counts[CONDITION_COUNT];
    struct window_ends *ends; /* by node */
};

bool moment_init(struct moment *moment, const struct trace *trace, struct error *error);
void moment_free(struct moment *moment);

/* The window that ends at `time`. Until a whole one has passed, it is the run's first. */
struct range moment_window(int64_t time, int64_t window_length);

/* Does nothing if the arguments are unchanged. */
void moment_move(struct moment *moment, int64_t time, int64_t window_length);

/* The span at `time`. At the run's end, that is the last span. */
struct span moment_span(const struct trace *trace, uint32_t node, enum track track, int64_t time);

/* Chooses a time for a screenshot: the end of a run that went wrong, or else where the nodes differ
 * most. */
void moment_find_interesting(struct moment *moment, int64_t window_length);

/* CONDITION_LIVE until the node finishes, halts or blocks for good. */
enum condition node_condition(const struct run *run, uint32_t node, int64_t time);

/* When the node finished, halted or blocked for good; the run's end if it did none of those. */
int64_t node_stop_time(const struct run *run, uint32_t node);

struct last_state {
    const char *name;
    int64_t time; /* RUN_UNKNOWN if the node did not stop, or it is not known when */
};

struct last_state node_last_state(const struct run *run, const struct run_node *node);

const char *condition_name(enum condition condition);

/* For a value on the processor's track. */
const char *span_state_name(const struct run *run, uint32_t value);

#endif
