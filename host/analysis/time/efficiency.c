#include "host/analysis/time/efficiency.h"

#include <math.h>

struct efficiency efficiency_measure(const struct trace *trace, int64_t from, int64_t to,
                                     struct usage *usages)
{
    double sum = 0, best = 0;
    size_t known_nodes = 0;
    for (uint32_t node = 0; node < trace_run(trace)->nodes.count; node++) {
        const struct usage usage = trace_usage(trace, node, from, to);
        if (usages)
            usages[node] = usage;
        if (usage.known == 0)
            continue;
        const double efficiency = usage_efficiency(usage);
        sum += efficiency;
        best = MAX(best, efficiency);
        known_nodes++;
    }
    if (known_nodes == 0)
        return (struct efficiency){NAN, NAN, NAN, 0};
    const double mean = MIN(sum / (double)known_nodes, best); /* whatever the rounding */
    return (struct efficiency){mean, best > 0 ? mean / best : NAN, best, known_nodes};
}
