#include "host/analysis/time/attribution.h"

#include <stdlib.h>

bool attribution_make(struct attribution *attribution, const struct event_graph *graph,
                      const struct critical_path *path, const struct overview *overview,
                      struct error *error)
{
    const struct profile *profile = &graph->run->profile;
    *attribution = (struct attribution){0};
    (void)overview;
    if (!profile->nodes)
        return true;
    attribution->self = calloc(profile->entries.count + 1, sizeof *attribution->self);
    attribution->critical = calloc(profile->entries.count + 1, sizeof *attribution->critical);
    if (!attribution->self || !attribution->critical)
        return fail_memory(error);
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        const struct node_profile *own = &profile->nodes[node];
        const double share =
            (double)path->nodes[node].work / (double)MAX(graph->nodes[node].totals[TIME_WORK], 1);
        for (size_t i = own->first_entry; i < own->first_entry + own->entry_count; i++) {
            attribution->self[i] = profile->entries.items[i].time;
            attribution->critical[i] = scale_time(attribution->self[i], share);
        }
    }
    return true;
}

void attribution_free(struct attribution *attribution)
{
    free(attribution->self);
    free(attribution->critical);
    *attribution = (struct attribution){0};
}
