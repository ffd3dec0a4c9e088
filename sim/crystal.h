/* A node's crystal. The arithmetic is in integers, so it is exact however long the run. */
#ifndef SIM_CRYSTAL_H
#define SIM_CRYSTAL_H

#include "netdesc/net.h"

struct crystal {
    int64_t origin_ns; /* the true time at which it is first read */
    uint64_t pace;     /* its nanoseconds in a true second */
    __uint128_t rate;  /* ticks in 10^18 true nanoseconds */
    __uint128_t phase; /* the reading at the origin, in 10^-18 ticks, within one 32-bit wrap */

    /* For a clock whose tick is a whole number of nanoseconds, which needs no division; else 0. */
    uint64_t tick_ns, phase_ns;
    uint64_t per_tick_ns; /* (2^64 - 1) / tick_ns, which gives a quotient or one less */
};

/* Drift is rounded to 0.001 ppm. */
struct crystal crystal_make(const struct net_settings *settings, int64_t origin_ns);

/* crystal_ticks() for any other clock. */
uint64_t crystal_divide(const struct crystal *crystal, uint64_t elapsed_ns);

/* floor((ns + offset) * hz * (1 + drift)), less the whole 32-bit wraps before the origin. */
static inline uint64_t crystal_ticks(const struct crystal *crystal, int64_t ns)
{
    const uint64_t elapsed = (uint64_t)(ns - crystal->origin_ns);
    if (!crystal->tick_ns)
        return crystal_divide(crystal, elapsed);
    const uint64_t shown = crystal->phase_ns + elapsed;
    const uint64_t ticks = (uint64_t)((__uint128_t)shown * crystal->per_tick_ns >> 64);
    return ticks + (shown - ticks * crystal->tick_ns >= crystal->tick_ns);
}

/* The microseconds that it has counted since time 0, and the true time when it reaches a count. */
uint64_t crystal_us(const struct crystal *crystal, int64_t ns);
int64_t crystal_when(const struct crystal *crystal, uint64_t us);

#endif
