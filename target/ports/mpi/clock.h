/* The host's monotonic clock, in ns since clock_start(). */
#ifndef VPMT_MPI_CLOCK_H
#define VPMT_MPI_CLOCK_H

#include <stdint.h>

/* Call it once, first. Gives the host's own reading at that moment. */
uint64_t clock_start(void);

uint64_t clock_exact(void);

/* Within VPMT_RANK_CLOCK_ERROR of clock_exact(), so it may step back a little. For one thread at a
 * time. */
uint64_t clock_quick(void);

#endif
