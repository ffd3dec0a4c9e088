/* Where the tasks ran: each node's running time by task and stack, for the whole run. */
#ifndef HOST_TRACE_MODEL_PROFILE_H
#define HOST_TRACE_MODEL_PROFILE_H

#include "base/array.h"

#include <stdint.h>

/* On one node. */
#define PROFILE_MOST_ENTRIES 65535U

/* Ends a message on a run that has none. */
#define PROFILE_REMEDY                                                                             \
    "make one with vpmt-run --profile, or \"monitor profile=on\" in the description"

/* The entries of a task add up to its running time, and no two have the same stack. */
struct profile_entry {
    uint32_t task;       /* its index in the node, or NET_NONE if the node does not tell */
    uint32_t stack;      /* 0 for "other": what found no room, or was never sampled */
    int64_t time;        /* with the stack's innermost function running */
    int64_t first, last; /* its samples lie between these */
    int64_t slack; /* the part of its time after which the node waited for a peer that was late */
};

/* A few samples have their times, so that they can be told to be on the critical path or off it. */
struct profile_sample {
    int64_t time;
    uint32_t entry; /* its index among the node's */
};

/* One node's part of the lists. Its samples are in order of time. */
struct node_profile {
    size_t first_entry, first_sample;
    uint32_t entry_count, sample_count;
    int64_t period;   /* no sample stands for more running time; 0 if the node has no profile */
    int64_t spilled;  /* the part of "other" that found no room in the table */
    bool knows_slack; /* else that of each entry is 0 */
};

struct profile {
    struct node_profile *nodes; /* NULL if none has one */
    ARRAY(struct profile_entry) entries;
    ARRAY(struct profile_sample) samples;
};

#endif
