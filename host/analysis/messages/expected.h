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

struct expected {
    pair_list pairs;
    struct link_index buses; /* two nodes on one bus may talk, and need not */
};

/* Reads a description, whose wires are the pairs, or a list with a pair on each line. Names are
 * those of the run. Call expected_free() whatever the result. */
bool expected_load(struct expected *expected, const char *path, const struct run *run,
                   const struct net_options *options, struct error *error);
void expected_free(struct expected *expected);

/* Adds a finding for each `unexpected_pair` and each `silent_pair`. The matrix must be of the
 * whole run. `*untold` counts the pairs that seem silent, but whose record has gaps. */
bool expected_compare(const struct expected *expected, const struct trace *trace,
                      const struct matrix *matrix, struct findings *findings, size_t *untold,
                      struct error *error);

#endif
