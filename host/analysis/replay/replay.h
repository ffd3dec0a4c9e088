/* Works out when each step of the graph would end at other speeds. */
#ifndef HOST_ANALYSIS_REPLAY_REPLAY_H
#define HOST_ANALYSIS_REPLAY_REPLAY_H

#include "host/analysis/replay/speeds.h"

/* Where the logs allow two readings, each of these takes the less likely. */
enum replay_mode {
    REPLAY_LIKELY,
    REPLAY_OTHER_ORDER,  /* in which a task serves its peers */
    REPLAY_OTHER_TIMERS, /* a sleep is until a set time, or for a set length */
    REPLAY_SAME_ORDER,   /* every resource serves in the order in which it did */
    REPLAY_MODES
};

struct replay_result {
    int64_t end;                   /* of the last act */
    struct interval possible_ends; /* see run_end_find() */
    int64_t imbalance; /* by which a farm would end sooner, had its jobs gone to whoever was free */
    bool is_sound; /* if not, the other order led to a standstill, which the program would not have
                    */
};

/* It starts as zeros, and serves any number of replays of one graph. Free both when done. */
struct replay_memory {
    struct spool times; /* an int64_t for each step: when it ended in the last */
    struct spool successors;
};

/* If not, it takes one plain pass, and with no change gives back every step's time. */
bool replay_needs_queue(const struct event_graph *graph, enum replay_mode mode);

/* Only the steps within the graph's detail change speed. */
bool replay_run(struct replay_result *result, struct replay_memory *memory,
                const struct event_graph *graph, const struct speeds *speeds, enum replay_mode mode,
                struct error *error);

#endif
