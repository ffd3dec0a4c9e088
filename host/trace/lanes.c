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

struct detail_cursor lanes_seek_detail(const struct trace *trace, uint32_t node, enum track track,
                                       struct interval window)
{
    const struct run_node *facts = &trace_run(trace)->nodes.items[node];
    return (struct detail_cursor){trace_seek(trace, node, track, window.start), window,
                                  run_node_has_stopped(facts) ? facts->since : window.end,
                                  window.start, .detail = {window.end, window.end}};
}

bool lanes_next_detail(struct detail_cursor *cursor, struct span *span)
{
    const int64_t from = cursor->window.start, to = cursor->window.end;
    while (trace_next_span(&cursor->spans, span) && span->start < to) {
        /* A track is known to be empty before its node's start and after its end, which says
         * nothing of the time between those and its detail. */
        if (span->value == SPAN_OVERVIEW) {
            cursor->has_overview = true;
            cursor->seen_to = span->end;
            cursor->detail = (struct interval){to, to};
        } else if (span->value != SPAN_UNKNOWN &&
                   (span->start < cursor->stop || span->start <= cursor->seen_to)) {
            span->start = MAX(span->start, from);
            span->end = cursor->seen_to = MIN(span->end, to);
            cursor->detail = (struct interval){MIN(cursor->detail.start, span->start), span->end};
            return true;
        }
    }
    return false;
}

struct lane_uses lanes_count_uses(const struct trace *trace, uint32_t node, enum track track,
                                  struct interval window)
{
    struct lane_uses uses = {0};
    struct detail_cursor cursor = lanes_seek_detail(trace, node, track, window);
    for (struct span span; lanes_next_detail(&cursor, &span);) {
        for (uint32_t on = span.value; on; on &= on - 1) {
            const int lane = __builtin_ctz(on);
            uses.count[lane] += uses.count[lane] == 0 || uses.last_end[lane] < span.start;
            uses.last_end[lane] = span.end;
        }
    }
    return uses;
}

static bool read_bank(struct bank *bank, const struct lanes *lanes, uint32_t node, enum track track)
{
    const struct run *run = trace_run(lanes->trace);
    const uint32_t number = track_bank(track);
    *bank = (struct bank){.track = (uint8_t)track};
    if (track < TRACK_BUSES && run->nodes.items[node].wait_count > 0)
        bank->still_on =
            (uint8_t)(run_final_lanes(run, &run->nodes.items[node]) >> number * TRACK_LANES);
    const uint32_t wired = link_index_used(&run->links, node, LINK_WIRE);
    for (uint32_t i = 0, link = number * NET_BANK_LINKS; i < NET_BANK_LINKS; i++, link++)
        bank->far[i] = wired >> link & 1 ? lanes_far_end(run, node, link)
                                         : (struct net_end){NET_NONE, NET_NONE};
    struct detail_cursor cursor = lanes_seek_detail(lanes->trace, node, track, lanes->window);
    for (struct span span; lanes_next_detail(&cursor, &span);)
        for (uint32_t on = span.value; on; on &= on - 1)
            if (!extend(&bank->on[__builtin_ctz(on)], span.start, span.end))
                return false;
    bank->detail = cursor.detail;
    bank->has_overview = cursor.has_overview;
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
