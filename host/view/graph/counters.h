/* The values that nodes logged under one counter's name, cached by column of the plot. */
#ifndef HOST_VIEW_GRAPH_COUNTERS_H
#define HOST_VIEW_GRAPH_COUNTERS_H

#include "host/view/graph/curve.h"

enum { COUNTERS_MOST_NODES = 4, COUNTER_COLUMNS = CURVE_MOST_POINTS - 1 };

struct counter {
    uint32_t node;
    struct scale spans[COUNTER_COLUMNS]; /* all it held in each column; NaN if unknown */
    double lasts[COUNTER_COLUMNS];       /* what it held at the column's end */
};

struct counters {
    uint64_t hash;
    uint32_t name;
    struct range range;
    struct counter items[COUNTERS_MOST_NODES]; /* the set's first nodes that log it */
    size_t count;
    bool has_more;
    struct scale values;
};

/* The next counter name that the set logs, as a number in the run's texts; or 0. */
uint32_t counters_next_name(const struct trace *trace, struct node_set set, uint32_t after);

/* Does nothing if the arguments are unchanged. It starts as zeros, and name 0 empties it. */
void counters_update(struct counters *counters, const struct trace *trace, struct node_set set,
                     uint32_t name, struct range range);

size_t counters_column(const struct counters *counters, int64_t time);

#endif
