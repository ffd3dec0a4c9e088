#include "host/trace/lanes.h"

#include <stdlib.h>

static bool extend(interval_list *list, int64_t start, int64_t end)
{
    if (list->count == 0 || list->items[list->count - 1].end < start)
        return array_push(list, (struct interval){start, end});
    list->items[list->count - 1].end = end;
    return true;
}

static bool read_node(struct node_lanes *lanes, const struct trace *trace, uint32_t node,
                      int64_t from, int64_t to)
{
    struct span_cursor cursor = trace_seek(trace, node, TRACK_LINKS, from);
    lanes->detail = (struct interval){to, to};
    lanes->still_on = run_final_lanes(trace_run(trace), &trace_run(trace)->nodes.items[node]);
    for (struct span span; trace_next_span(&cursor, &span) && span.start < to;) {
        lanes->has_overview |= span.value == SPAN_OVERVIEW;
        if (span.value == SPAN_UNKNOWN || span.value == SPAN_OVERVIEW)
            continue;
        const int64_t start = MAX(span.start, from), end = MIN(span.end, to);
        lanes->detail = (struct interval){MIN(lanes->detail.start, start), end};
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++)
            if (span.value >> lane & 1 && !extend(&lanes->on[lane], start, end))
                return false;
    }
    return true;
}

struct node_lanes *lanes_read(const struct trace *trace, int64_t from, int64_t to)
{
    const struct run *run = trace_run(trace);
    struct node_lanes *lanes = calloc(run->nodes.count + 1, sizeof *lanes);
    for (uint32_t node = 0; lanes && node < run->nodes.count; node++) {
        for (uint32_t link = 0; link < NET_BANK_LINKS; link++) {
            const struct net_end far = run_far_end(run, node, link);
            lanes[node].far[link] =
                far.link < NET_BANK_LINKS ? far : (struct net_end){NET_NONE, NET_NONE};
        }
        if (!read_node(&lanes[node], trace, node, from, to)) {
            lanes_free(lanes, run->nodes.count);
            return NULL;
        }
    }
    return lanes;
}

void lanes_free(struct node_lanes *lanes, size_t node_count)
{
    for (size_t node = 0; lanes && node < node_count; node++)
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++)
            free(lanes[node].on[lane].items);
    free(lanes);
}

const interval_list *lanes_opposite(const struct node_lanes *lanes, uint32_t node, uint32_t lane)
{
    const struct net_end far = lanes[node].far[lane % NET_BANK_LINKS];
    if (far.node == NET_NONE)
        return NULL;
    return &lanes[far.node]
                .on[lane < NET_BANK_LINKS ? LANE_INPUT(far.link) : LANE_OUTPUT(far.link)];
}

const struct interval *intervals_after(const interval_list *list, int64_t time)
{
    size_t found;
    array_bisect(found, 0, list->count, list->items[found].end <= time);
    return found < list->count ? &list->items[found] : NULL;
}

int64_t intervals_overlap(const interval_list *a, const interval_list *b)
{
    int64_t total = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const struct interval x = a->items[i], y = b->items[j];
        total += MAX(0, MIN(x.end, y.end) - MAX(x.start, y.start));
        i += x.end <= y.end;
        j += y.end <= x.end;
    }
    return total;
}
