#include "host/analysis/time/efficiency.h"

#include <math.h>

void efficiency_add(struct efficiency_sum *sum, struct usage usage)
{
    if (usage.known == 0)
        return;
    sum->sum += usage_efficiency(usage);
    sum->best = MAX(sum->best, usage_efficiency(usage));
    sum->count++;
}

struct efficiency efficiency_of(struct efficiency_sum sum)
{
    if (sum.count == 0)
        return (struct efficiency){NAN, NAN, NAN, 0};
    const double mean = MIN(sum.sum / (double)sum.count, sum.best); /* whatever the rounding */
    return (struct efficiency){mean, sum.best > 0 ? mean / sum.best : NAN, sum.best, sum.count};
}

struct efficiency efficiency_measure(const struct trace *trace, int64_t from, int64_t to,
                                     struct usage *usages)
{
    const struct run *run = trace_run(trace);
    struct efficiency_sum sum = {0};
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        const struct usage usage = trace_usage(trace, node, from, to);
        if (usages)
            usages[node] = usage;
        if (!run->nodes.items[node].only_listens)
            efficiency_add(&sum, usage);
    }
    return efficiency_of(sum);
}
