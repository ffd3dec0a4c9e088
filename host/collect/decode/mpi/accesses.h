/* Whom the calls on a window with a passive target waited for. */
#ifndef HOST_COLLECT_DECODE_MPI_ACCESSES_H
#define HOST_COLLECT_DECODE_MPI_ACCESSES_H

#include "host/collect/decode/mpi/event_output.h"

/* Whether two accesses to one window cannot both have their locks. Each has a vpmt_access. */
static inline bool accesses_conflict(const struct vpmt_event *a, const struct vpmt_event *b)
{
    return a->channel == b->channel && (a->tag | b->tag) & VPMT_ACCESS_EXCLUSIVE &&
           (a->peer == b->peer || a->peer == VPMT_NO_PEER || b->peer == VPMT_NO_PEER);
}

/* Writes the implied events of all ranks, so no node that has calls may have ended yet. */
void accesses_write(struct event_output *output);

#endif
