/* Keeps the nodes of a group, such as a rank's threads, together. */
#ifndef HOST_TRACE_GROUPS_H
#define HOST_TRACE_GROUPS_H

#include "host/trace/model/run.h"

/* For each node, the first of its group, or else itself. The caller frees it; NULL if memory runs
 * out. */
uint32_t *groups_find_firsts(const struct run *run);

/* Draws each group as a square where its first node is, and moves all apart to make room. False if
 * memory runs out. */
bool groups_spread(struct run *run);

#endif
