/* The host's monotonic clock, in ns since clock_start(). */
#ifndef VPMT_MPI_LOG_CLOCK_H
#define VPMT_MPI_LOG_CLOCK_H

#include <stdint.h>

/* Call it once, first. Gives the host's own reading at that moment. */
uint64_t clock_start(void);

uint64_t clock_exact(void);

struct clock_reading {
    uint64_t cycles, ns;
};

/* Each thread has its own, which starts as zeros. */
struct quick_clock {
    struct clock_reading last, baseline;
    uint64_t rate; /* ns in 2^32 cycles; 0 until it is known */
};

/* Within VPMT_RANK_CLOCK_ERROR of clock_exact(), so it may step back a little. */
uint64_t clock_quick(struct quick_clock *clock);

/* The processor time that the calling thread has had. It costs a system call. */
uint64_t clock_of_thread(void);

#endif
