#include "sim/crystal.h"

#include "base/units.h"

#include <math.h>

#define TICK ((uint64_t)NS_PER_S * NS_PER_S)
#define MICROSECOND ((uint64_t)NS_PER_S * NS_PER_US)

struct crystal crystal_make(const struct net_settings *settings, int64_t origin_ns)
{
    const int64_t pace = MAX(1, NS_PER_S + llround(settings->drift_ppm * 1000));
    const __int128_t rate = (__int128_t)settings->clock_hz * pace, wrap = (__int128_t)TICK << 32;
    const __int128_t phase = (settings->offset_ns * rate % wrap + origin_ns * rate % wrap) % wrap;
    struct crystal crystal = {.origin_ns = origin_ns,
                              .pace = (uint64_t)pace,
                              .rate = (__uint128_t)rate,
                              .phase = (__uint128_t)(phase < 0 ? phase + wrap : phase)};
    if (TICK % crystal.rate == 0 && TICK / crystal.rate <= NS_PER_S) {
        crystal.tick_ns = (uint64_t)(TICK / crystal.rate);
        crystal.per_tick_ns = UINT64_MAX / crystal.tick_ns;
        crystal.phase_ns = (uint64_t)(crystal.phase / crystal.rate);
    }
    return crystal;
}

uint64_t crystal_divide(const struct crystal *crystal, uint64_t elapsed_ns)
{
    return (uint64_t)((crystal->phase + elapsed_ns * crystal->rate) / TICK);
}

uint64_t crystal_us(const struct crystal *crystal, int64_t ns)
{
    if (crystal->pace == NS_PER_S)
        return (uint64_t)ns / NS_PER_US;
    return (uint64_t)((__uint128_t)ns * crystal->pace / MICROSECOND);
}

int64_t crystal_when(const struct crystal *crystal, uint64_t us)
{
    if (crystal->pace == NS_PER_S && us <= INT64_MAX / NS_PER_US)
        return (int64_t)us * NS_PER_US;
    const __uint128_t ns = ((__uint128_t)us * MICROSECOND + crystal->pace - 1) / crystal->pace;
    return (int64_t)MIN(ns, INT64_MAX);
}
