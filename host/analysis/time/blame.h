/* Waiting, charged back along the chain to the node that caused it. */
#ifndef HOST_ANALYSIS_TIME_BLAME_H
#define HOST_ANALYSIS_TIME_BLAME_H

#include "host/analysis/graph/graph.h"

/* In nanoseconds of other nodes' waiting. */
struct blame {
    double total;     /* the sum of the rest */
    double *nodes;    /* the node at the chain's end worked, slept or had stopped */
    double transfers; /* it was busy with a transfer */
    double buses;     /* it, or the waiter itself, waited for the line of a bus */
    double unseen;    /* there is no record of what it did, or of which node it was */
    double unaligned; /* it, or the waiter itself, has a clock that is not aligned */
    bool uses_totals; /* some of it is estimated, where there is no detail */
};

/* Free `nodes` whatever the result. */
bool blame_charge(struct blame *blame, const struct event_graph *graph, struct error *error);

/* The node that comes after `last` by blame; the first after NET_NONE, and NET_NONE at the end. */
uint32_t blame_next(const struct blame *blame, size_t node_count, uint32_t last);

#endif
