/* Who talks most to whom, in bounded memory, to draw a run that has no wires. */
#ifndef HOST_TRACE_PARTNERS_H
#define HOST_TRACE_PARTNERS_H

#include "host/trace/model/run.h"

#define PARTNERS_KEPT 8

struct partner {
    uint32_t from, to;
    uint64_t weight;
};

struct partners {
    ARRAY(struct partner) table; /* PARTNERS_KEPT for each sender; free its items when done */
};

/* Counts one message. False if memory runs out. */
bool partners_add(struct partners *partners, uint32_t from, uint32_t to, int64_t bytes);

/* Places the nodes as if each were wired to its main partners. Nothing can be added after it.
 * Further nodes of a group, if they come last, are left to groups_spread(). */
bool partners_place(struct partners *partners, struct run *run, struct error *error);

#endif
