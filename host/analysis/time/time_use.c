#include "host/analysis/time/time_use.h"

#include <math.h>
#include <stdlib.h>

static struct link_use measure_link(const struct lanes *lanes, struct net_end from,
                                    struct net_end to)
{
    const struct interval window = lanes->window;
    const uint32_t output = LANE_OUTPUT(from.link), input = LANE_INPUT(to.link);
    const struct usage sender =
        trace_lane_usage(lanes->trace, from.node, TRACK_LINKS, output, window.start, window.end);
    const struct usage receiver =
        trace_lane_usage(lanes->trace, to.node, TRACK_LINKS, input, window.start, window.end);
    const struct bank *a = lanes_bank(lanes, from.node, link_track(from.link));
    const struct bank *b = lanes_bank(lanes, to.node, link_track(to.link));
    const int64_t seen = MIN(a->detail.end, b->detail.end) - MAX(a->detail.start, b->detail.start);
    const int64_t both =
        intervals_overlap(&a->on[output % TRACK_LANES], &b->on[input % TRACK_LANES]);
    return (struct link_use){from, to, usage_efficiency(sender), usage_efficiency(receiver),
                             seen > 0 ? (double)both / (double)seen : NAN};
}

static bool sum_up(struct time_use *use, const struct lanes *lanes, const struct activity *activity)
{
    const struct run *run = trace_run(lanes->trace);
    use->nodes = calloc(activity->node_count + 1, sizeof *use->nodes);
    for (uint32_t node = 0; use->nodes && node < activity->node_count; node++) {
        activity_sum(activity, node, use->nodes[node].totals);
        for (size_t kind = 0; kind < TIME_KIND_COUNT; kind++)
            use->all.totals[kind] += (double)use->nodes[node].totals[kind];
        for_each_link (link, link_index_used(&run->links, node, LINK_WIRE)) {
            const struct net_end far =
                lanes_bank(lanes, node, link_track(link))->far[link % NET_BANK_LINKS];
            if (far.node != NET_NONE &&
                !array_push(&use->links, measure_link(lanes, (struct net_end){node, link}, far)))
                return false;
        }
    }
    return use->nodes;
}

bool time_use_measure(struct time_use *use, const struct trace *trace, int64_t from, int64_t to,
                      struct error *error)
{
    *use = (struct time_use){0};
    struct activity activity = {0};
    struct lanes lanes;
    struct messages messages = {0};
    bool ok = lanes_read(&lanes, trace, from, to) && messages_pair(&messages, trace, error) &&
              activity_read(&activity, &lanes, &messages) && sum_up(use, &lanes, &activity);
    messages_free(&messages);
    lanes_free(&lanes);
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
