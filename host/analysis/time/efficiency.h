/* How well a network used its processors in a window of time. */
#ifndef HOST_ANALYSIS_TIME_EFFICIENCY_H
#define HOST_ANALYSIS_TIME_EFFICIENCY_H

#include "host/trace/trace.h"

/* A node's efficiency is its running time over its known time, and nodes with no known time are
 * left out, as are threads that only listen. Each fraction is NaN if that leaves none. */
struct efficiency {
    double mean;          /* the product of the next two */
    double load_balance;  /* the mean over the best node's; also NaN if no node ran */
    double communication; /* the best node's */
    size_t known_nodes;
};

/* It starts as zeros. */
struct efficiency_sum {
    double sum, best;
    size_t count;
};

void efficiency_add(struct efficiency_sum *sum, struct usage usage);
struct efficiency efficiency_of(struct efficiency_sum sum);

/* `usages` is NULL, or gets the usage of every node. */
struct efficiency efficiency_measure(const struct trace *trace, int64_t from, int64_t to,
                                     struct usage *usages);

#endif
