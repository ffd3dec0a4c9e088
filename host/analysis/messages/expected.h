/* The pairs of nodes that should talk, against those that did. */
#ifndef HOST_ANALYSIS_MESSAGES_EXPECTED_H
#define HOST_ANALYSIS_MESSAGES_EXPECTED_H

#include "host/analysis/findings/findings.h"
#include "host/analysis/messages/matrix.h"
#include "netdesc/formats/load.h"

struct pair {
    uint32_t from, to;
    bool is_two_way; /* either may send, and one must */
};

typedef ARRAY(struct pair) pair_list;

/* Reads a description, whose wires are the pairs, or a list with a pair on each line. Names are
 * those of the run. Free `items` whatever the result. */
bool expected_load(pair_list *pairs, const char *path, const struct run *run,
                   const struct net_options *options, struct error *error);

/* Adds a finding for each `unexpected_pair` and each `silent_pair`. The matrix must be of the
 * whole run. `*untold` counts the pairs that seem silent, but whose record has gaps. */
bool expected_compare(const pair_list *expected, const struct trace *trace,
                      const struct matrix *matrix, struct findings *findings, size_t *untold,
                      struct error *error);

#endif
