#include "host/trace/lanes.h"

#include <stdlib.h>

static bool extend(interval_list *list, int64_t start, int64_t end)
{
    if (list->count == 0 || list->items[list->count - 1].end < start)
        return array_push(list, (struct interval){start, end});
    list->items[list->count - 1].end = end;
    return true;
}

struct net_end lanes_far_end(const struct run *run, uint32_t node, uint32_t link)
{
    const struct net_end far = run_far_end(run, node, link);
    return far.link < NET_LINKS ? far : (struct net_end){NET_NONE, NET_NONE};
}

static bool read_bank(struct bank *bank, const struct lanes *lanes, uint32_t node, enum track track)
{
    const struct run *run = trace_run(lanes->trace);
    const int64_t from = lanes->window.start, to = lanes->window.end;
    const uint32_t number = track_bank(track);
    *bank = (struct bank){.detail = {to, to}, .track = (uint8_t)track};
    if (track < TRACK_BUSES && run->nodes.items[node].wait_count > 0)
        bank->still_on =
            (uint8_t)(run_final_lanes(run, &run->nodes.items[node]) >> number * TRACK_LANES);
    const uint32_t wired = link_index_used(&run->links, node, LINK_WIRE);
    for (uint32_t i = 0, link = number * NET_BANK_LINKS; i < NET_BANK_LINKS; i++, link++)
        bank->far[i] = wired >> link & 1 ? lanes_far_end(run, node, link)
                                         : (struct net_end){NET_NONE, NET_NONE};
    const int64_t stop =
        run_node_has_stopped(&run->nodes.items[node]) ? run->nodes.items[node].since : to;
    int64_t seen_to = from;
    struct span_cursor cursor = trace_seek(lanes->trace, node, track, from);
    for (struct span span; trace_next_span(&cursor, &span) && span.start < to;) {
        bank->has_overview |= span.value == SPAN_OVERVIEW;
        seen_to = span.value == SPAN_OVERVIEW ? span.end : seen_to;
        /* A track is known to be empty before its node's start and after its end, which says
         * nothing of the time between those and its detail. */
        if (span.value == SPAN_OVERVIEW)
            bank->detail = (struct interval){to, to};
        if (span.value == SPAN_UNKNOWN || span.value == SPAN_OVERVIEW ||
            (span.start >= stop && span.start > seen_to))
            continue;
        const int64_t start = MAX(span.start, from), end = MIN(span.end, to);
        bank->detail = (struct interval){MIN(bank->detail.start, start), seen_to = end};
        for (uint32_t on = span.value; on; on &= on - 1)
            if (!extend(&bank->on[__builtin_ctz(on)], start, end))
                return false;
    }
    return true;
}

static bool read_node(struct lanes *lanes, uint32_t node)
{
    const uint32_t tracks =
        trace_link_tracks(lanes->trace, node) | trace_tracks(lanes->trace, node);
    size_t last = SIZE_MAX;
    for_each_track (track, tracks & ~(1U << TRACK_PROCESSOR)) {
        const size_t index = last == SIZE_MAX ? node : lanes->banks.count;
        if (index != node && !array_push(&lanes->banks, (struct bank){0}))
            return false;
        if (index != node)
            lanes->banks.items[last].next = (uint32_t)index;
        if (!read_bank(&lanes->banks.items[last = index], lanes, node, track))
            return false;
    }
    return true;
}

bool lanes_read(struct lanes *lanes, const struct trace *trace, int64_t from, int64_t to)
{
    const size_t count = trace_run(trace)->nodes.count;
    *lanes = (struct lanes){trace, {from, to}, .banks.items = calloc(count, sizeof(struct bank))};
    bool ok = lanes->banks.items;
    lanes->banks.count = lanes->banks.capacity = ok ? count : 0;
    for (uint32_t node = 0; ok && node < count; node++)
        ok = read_node(lanes, node);
    return ok;
}

void lanes_free(struct lanes *lanes)
{
    for (size_t i = 0; i < lanes->banks.count; i++)
        for (uint32_t lane = 0; lane < TRACK_LANES; lane++)
            if (lanes->banks.items[i].on[lane].items) /* most have none */
                free(lanes->banks.items[i].on[lane].items);
    free(lanes->banks.items);
    *lanes = (struct lanes){0};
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
