#include "host/formats/export/writer.h"

#include <stdlib.h>

const char *export_span_name(const struct run *run, enum track track, uint32_t value,
                             struct span_name *room)
{
    if (value >= SPAN_OVERVIEW)
        return value == SPAN_UNKNOWN ? "unknown" : "overview";
    if (value == SPAN_IDLE)
        return "idle";
    if (track == TRACK_PROCESSOR)
        return value == SPAN_RUNNING ? "running" : run->states.items[value - SPAN_FIRST_STATE].name;
    static const char *const words[2][2] = {{"out", "in"}, {"awaits bus", "holds bus"}};
    int length = 0;
    for (unsigned lane = 0; lane < TRACK_LANES; lane++)
        if (lane_is_on(lane, value))
            length += snprintf(room->links + length, sizeof room->links - (size_t)length, "%s%s %u",
                               length ? ", " : "", words[track >= TRACK_BUSES][lane_is_input(lane)],
                               lane_link(track_bank(track) * TRACK_LANES + lane));
    return room->links;
}

const char *export_kind_name(enum event_kind kind)
{
    static const char *const names[] = {
        [EVENT_SEND] = "send",       [EVENT_RECEIVE] = "receive", [EVENT_PHASE] = "phase",
        [EVENT_COUNTER] = "counter", [EVENT_MARK] = "mark",       [EVENT_COLLECTIVE] = "collective",
    };
    return names[kind];
}

const char *export_peer_name(const struct run *run, uint32_t peer)
{
    return peer < run->nodes.count ? run->nodes.items[peer].name : peer == NET_HOST ? "host" : "";
}

struct phrase export_track_name(enum track track)
{
    if (track <= TRACK_LINKS)
        return phrase("%s", track == TRACK_LINKS ? "links" : "processor");
    const uint32_t first = track_bank(track) * NET_BANK_LINKS;
    return phrase("%slinks %u-%u", track >= TRACK_BUSES ? "buses on " : "", first,
                  first + NET_BANK_LINKS - 1);
}

uint32_t export_link_tracks(const struct trace *trace, uint32_t node)
{
    return trace_tracks(trace, node) & ~(1U << TRACK_PROCESSOR);
}

struct gatherer {
    lane_events *events;
    unsigned kinds;
};

static bool gather(void *context, const struct event *event)
{
    const struct gatherer *gatherer = context;
    const struct lane_event item = {*event, gatherer->events->count, 0};
    return !(gatherer->kinds & KIND_BIT(event->kind)) || event->flags & EVENT_IMPLIED ||
           array_push(gatherer->events, item);
}

static int outermost_first(const void *left, const void *right)
{
    const struct lane_event *a = left, *b = right;
    if (a->event.start != b->event.start)
        return ORDER(a->event.start, b->event.start);
    return a->event.end != b->event.end ? ORDER(b->event.end, a->event.end)
                                        : ORDER(a->order, b->order);
}

bool export_assign_lanes(lane_events *events, const struct trace *trace, uint32_t node,
                         unsigned kinds)
{
    events->count = 0;
    bool ok =
        trace_visit_events(trace, node, 0, INT64_MAX, gather, &(struct gatherer){events, kinds});
    array_sort(events, outermost_first);
    ARRAY(int64_t) ends = {0}; /* by lane */
    for (size_t i = 0; ok && i < events->count; i++) {
        struct lane_event *item = &events->items[i];
        while (item->lane < ends.count && ends.items[item->lane] > item->event.start)
            item->lane++;
        if (item->lane < ends.count)
            ends.items[item->lane] = item->event.end;
        else
            ok = array_push(&ends, item->event.end);
    }
    free(ends.items);
    return ok;
}
