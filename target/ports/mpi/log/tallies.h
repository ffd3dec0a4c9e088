/* The checks of <vpmt/checks.h>. They hold for the whole rank, so the first log has them. */
#ifndef VPMT_MPI_LOG_TALLIES_H
#define VPMT_MPI_LOG_TALLIES_H

#include "log.h"

extern atomic_bool tallies_expect_peers;

/* Takes the program's calls from now on. */
void tallies_start(void);

void tallies_judge(const struct vpmt_event *message, enum vpmt_direction direction);

/* Call it as a send begins, and as a receive ends. */
static inline void tallies_check(const struct vpmt_event *message, enum vpmt_direction direction)
{
    if (unlikely(atomic_load_explicit(&tallies_expect_peers, memory_order_relaxed)))
        tallies_judge(message, direction);
}

#endif
