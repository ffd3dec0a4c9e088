#include "host/view/window_length.h"

#include "base/random.h"
#include "host/view/draw/axis.h"

enum { PROBES = 128, MOST_WINDOWS = 25, FEWEST_WINDOWS = 10 };

/* How much efficiency changes between nearby times. Every length gets the same probes. */
static double ripple(const struct trace *trace, int64_t length)
{
    const struct run *run = trace_run(trace);
    const uint64_t part = (uint64_t)run->duration / FEWEST_WINDOWS + 1;
    uint64_t seed = 1;
    double sum = 0;
    for (int i = 0; i < PROBES; i++) {
        const uint32_t node = (uint32_t)random_below(&seed, run->nodes.count);
        const int64_t early = (int64_t)(2 * part + random_below(&seed, 7 * part));
        const int64_t late = early + (int64_t)random_below(&seed, part / 4 + 1);
        const double change = usage_efficiency(trace_usage(trace, node, late - length, late)) -
                              usage_efficiency(trace_usage(trace, node, early - length, early));
        /* The square root keeps a few large steps from outweighing a ripple that is everywhere. */
        sum += isnan(change) ? 0 : sqrt(fabs(change));
    }
    return sum;
}

int64_t window_length_choose(const struct trace *trace)
{
    const int64_t duration = trace_run(trace)->duration;
    const int64_t shortest = MAX(duration / MOST_WINDOWS, 1);
    int64_t best = llround(axis_round_step((double)shortest));
    double least = 0.8 * ripple(trace, best);
    for (int64_t length = shortest; length <= duration / FEWEST_WINDOWS;
         length += length / 300 + 1) {
        const double candidate = ripple(trace, length);
        if (candidate < least)
            least = candidate, best = length;
    }
    return best;
}

int64_t window_length_step(const struct trace *trace, int64_t length, bool is_longer)
{
    const int64_t whole = MAX(trace_run(trace)->duration, 1), chosen = window_length_choose(trace);
    int64_t shorter = 1, longer = 1;
    while (longer <= length && longer < whole) {
        if (longer < length)
            shorter = longer;
        longer = (int64_t)MIN(axis_round_step((double)longer * 1.5) + 0.5, (double)whole);
    }
    if (is_longer)
        return chosen > length ? MIN(chosen, longer) : longer;
    return chosen < length ? MAX(chosen, shorter) : shorter;
}
