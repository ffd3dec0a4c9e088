/* Notes where a call's buffer lies, if it may be a variable of the caller's. The collector compares
 * it with that variable's size and type. */
#ifndef VPMT_MPI_WRAPPERS_BUFFERS_H
#define VPMT_MPI_WRAPPERS_BUFFERS_H

#include "call.h"

void buffers_look_at(struct caller *caller, enum vpmt_direction direction, const void *data,
                     MPI_Count count, MPI_Datatype type);

/* Only a site's first call is looked at, and then any with a larger count. */
static inline void buffers_note(const struct call *call, enum vpmt_direction direction,
                                const void *data, MPI_Count count, MPI_Datatype type)
{
    if (unlikely(count > call->caller->largest_counts[direction]))
        buffers_look_at(call->caller, direction, data, count, type);
}

#endif
