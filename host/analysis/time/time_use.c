#include "host/analysis/time/time_use.h"

#include <math.h>
#include <stdlib.h>

static double share(int64_t part, int64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : NAN;
}

static struct link_use measure_link(const struct trace *trace, const struct node_lanes *lanes,
                                    const struct activity *activity, struct net_end from,
                                    struct net_end to)
{
    const struct link_usage sender =
        trace_link_usage(trace, from.node, TRACK_LINKS, activity->from, activity->to);
    const struct link_usage receiver =
        trace_link_usage(trace, to.node, TRACK_LINKS, activity->from, activity->to);
    const struct node_lanes *a = &lanes[from.node], *b = &lanes[to.node];
    const int64_t seen = MIN(a->detail.end, b->detail.end) - MAX(a->detail.start, b->detail.start);
    const int64_t both =
        intervals_overlap(&a->on[LANE_OUTPUT(from.link)], &b->on[LANE_INPUT(to.link)]);
    return (struct link_use){from, to, share(sender.busy[LANE_OUTPUT(from.link)], sender.known),
                             share(receiver.busy[LANE_INPUT(to.link)], receiver.known),
                             share(both, seen)};
}

static bool sum_up(struct time_use *use, const struct trace *trace, const struct node_lanes *lanes,
                   const struct activity *activity)
{
    use->nodes = calloc(activity->node_count + 1, sizeof *use->nodes);
    for (uint32_t node = 0; use->nodes && node < activity->node_count; node++) {
        activity_sum(activity, node, use->nodes[node].totals);
        for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
            use->all.totals[kind] += (double)use->nodes[node].totals[kind];
        for (uint32_t link = 0; link < NET_BANK_LINKS; link++) {
            const struct net_end far = lanes[node].far[link];
            if (far.node != NET_NONE &&
                !array_push(&use->links, measure_link(trace, lanes, activity,
                                                      (struct net_end){node, link}, far)))
                return false;
        }
    }
    return use->nodes;
}

bool time_use_measure(struct time_use *use, const struct trace *trace,
                      const struct messages *messages, int64_t from, int64_t to,
                      struct error *error)
{
    *use = (struct time_use){0};
    struct activity activity = {0};
    struct node_lanes *lanes = lanes_read(trace, from, to);
    bool ok = lanes && activity_read(&activity, trace, lanes, messages, from, to) &&
              sum_up(use, trace, lanes, &activity);
    lanes_free(lanes, trace_run(trace)->nodes.count);
    ok = ok && blame_charge(&use->blame, &activity) && critical_path_find(&use->path, &activity) &&
         bottleneck_find(&use->bottleneck, &use->blame, &use->path, &activity, trace);
    activity_free(&activity);
    return ok || fail_memory(error);
}

void time_use_free(struct time_use *use)
{
    free(use->nodes);
    free(use->links.items);
    free(use->blame.nodes);
    critical_path_free(&use->path);
    *use = (struct time_use){0};
}
