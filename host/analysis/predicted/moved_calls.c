/* Steps do not name their calls, and several may end in one tick. So each call claims the first
 * that ends with it and is for the right peer. */
#include "host/analysis/predicted/moved_calls.h"

#include "host/trace/task_events.h"

#define NO_POINT SIZE_MAX

struct search {
    const struct replayed *replayed;
    const struct event_graph *graph;
    struct moved_call *call;
    size_t number; /* 1 + its index */
    uint32_t peer;
    bool is_input, is_buffered;
};

static void read_track(struct moved_node *node, enum track track)
{
    const struct event_graph *graph = node->replayed->graph;
    const struct interval detail = graph->detail;
    struct span_cursor cursor = trace_seek(graph->trace, node->id, track, detail.start);
    int64_t starts[TRACK_LANES] = {0};
    uint32_t on = 0;
    for (bool has_more = true; has_more;) {
        struct span span;
        has_more = trace_next_span(&cursor, &span) && span.start < detail.end;
        const uint32_t value = has_more && span.value < SPAN_OVERVIEW ? span.value : 0;
        const int64_t time = has_more ? MAX(span.start, detail.start) : detail.end;
        for_each_link (bit, on & ~value)
            node->failed |= !array_push(
                &node->calls, (struct moved_call){{starts[bit], time},
                                                  .lane = track_bank(track) * TRACK_LANES + bit,
                                                  .chosen_at = RUN_UNKNOWN});
        for_each_link (bit, value & ~on)
            starts[bit] = time;
        on = value;
    }
}

static int by_end(const void *first, const void *second)
{
    const struct moved_call *a = first, *b = second;
    return a->was.end != b->was.end ? ORDER(a->was.end, b->was.end) : ORDER(a->lane, b->lane);
}

/* A choice of a link is of the next input there. */
static void mark_choices(struct moved_node *node)
{
    const struct event_graph *graph = node->replayed->graph;
    struct task_event_cursor cursor =
        trace_seek_task_event(graph->trace, node->id, graph->detail.start);
    size_t next[NET_LINKS] = {0};
    for (struct task_event event; trace_next_task_event(&cursor, &event);) {
        if (event.kind != TASK_CHOSE || event.subject == TASK_CHOSE_LOCAL)
            continue;
        while (next[event.subject] < node->calls.count) {
            struct moved_call *call = &node->calls.items[next[event.subject]++];
            if (call->lane == LANE_INPUT(event.subject) && call->was.start >= event.time) {
                call->chosen_at = event.time;
                call->manner = event.value;
                break;
            }
        }
    }
}

static bool waits_for_peer(const struct search *search, const struct step *step)
{
    return step->kind == STEP_WAIT && step->cause &&
           graph_node_of(search->graph, &search->graph->steps[step->cause]) == search->peer;
}

static bool ends_call(const struct search *search, const struct step *step)
{
    const struct resource *resource = session_resource(search->graph, step);
    if (resource) {
        const bool is_answer = resource->place % 2, is_chooser = step->peer == PEER_CHOSEN;
        return resource->place >= PLACE_OF_DONE && (is_answer != is_chooser) == search->is_input;
    }
    if (search->is_buffered && (!search->is_input || search->call->chosen_at != RUN_UNKNOWN))
        return step->kind == STEP_WAIT && !step->cause;
    return waits_for_peer(search, step);
}

static size_t find_last_step(const struct search *search, const time_map *map)
{
    const struct moment moment = time_map_moment(map, search->call->was.end);
    for (size_t i = MAX(moment.first, 1); i < moment.end; i++)
        if (!map->items[i].call && ends_call(search, map->items[i].step))
            return i;
    return NO_POINT;
}

/* Of the tasks that use the lane, the one whose steps fit best. */
static uint32_t find_caller(const struct search *search, const struct moved_node *node)
{
    uint32_t best = 0;
    int best_fit = 0;
    for (uint32_t i = 1; i < node->chain_count; i++) {
        const time_map *map = &node->chains[i];
        const uint64_t lanes = run_task_of(search->graph->run, node->id, i - 1)->lanes;
        if (map->count == 0 || !(lanes >> search->call->lane & 1))
            continue;
        const struct moment start = time_map_moment(map, search->call->was.start);
        const int fit =
            1 + (start.first < start.end) + 2 * (find_last_step(search, map) != NO_POINT);
        if (fit > best_fit)
            best = i, best_fit = fit;
    }
    return best;
}

static bool is_pause(const struct step *step)
{
    return step->kind == STEP_POLL || step->kind == STEP_READY || step->kind == STEP_SLEEP;
}

/* The ALT or the poll is a wait for the peer's offer, and perhaps a pause until it was noticed. */
static void claim_choice(const struct search *search, time_map *map)
{
    struct slot *slot = &search->call->slot;
    const struct moment moment = time_map_moment(map, search->call->chosen_at);
    slot->looks_from = slot->offered_at = slot->chosen_at =
        time_map_start(map, search->call->chosen_at);
    for (size_t i = MAX(moment.first, 2) - 1; i < moment.end; i++) {
        struct time_point *point = &map->items[i];
        const struct resource *resource = session_resource(search->graph, point->step);
        const bool has_pause = i + 1 < moment.end && is_pause(point[1].step);
        const bool is_for_offer =
            resource ? point->step->kind == STEP_ACQUIRE && resource->place < PLACE_OF_ACCEPTANCE
                     : waits_for_peer(search, point->step);
        if (!point->call && is_for_offer && (i >= moment.first || has_pause)) {
            const size_t next = i + 1 + has_pause;
            point->call = search->number;
            slot->looks_from = point->start;
            slot->offered_at = point->after;
            slot->period = has_pause && point[1].step->kind == STEP_POLL
                               ? replayed_try(search->replayed, point[1].step).length
                               : 0;
            slot->chosen_at = next < map->count ? map->items[next].start : point[has_pause].after;
            return;
        }
    }
}

static bool is_within_meeting(const struct event_graph *graph, const struct time_point *point)
{
    const struct step *step = point->step;
    return !point->call && (session_resource(graph, step) || step_takes_bus(graph, step) ||
                            step->kind == STEP_QUEUE || (step->kind == STEP_WAIT && !step->cause));
}

static int64_t find_start(const struct search *search, const time_map *map, size_t last)
{
    const struct moment moment = time_map_moment(map, search->call->was.start);
    if (moment.first >= MIN(moment.end, last))
        return MIN(time_map_start(map, search->call->was.start), map->items[last].start);
    size_t post = MIN(moment.end, last) - 1;
    while (post > moment.first && session_resource(search->graph, map->items[last].step) &&
           is_within_meeting(search->graph, &map->items[post]))
        post--;
    return map->items[post].after;
}

/* A call with no step of its own follows the calls before it, and comes before the waits of any
 * after it. */
static int64_t find_start_without_step(const time_map *map, int64_t time)
{
    const struct moment moment = time_map_moment(map, time);
    if (moment.first == moment.end)
        return time_map_start(map, time);
    size_t post = moment.end - 1;
    while (post > moment.first && !map->items[post].call && !is_pause(map->items[post].step) &&
           map->items[post].step->kind != STEP_WORK)
        post--;
    return map->items[post].after;
}

static void place_call(struct moved_node *node, size_t index)
{
    const struct event_graph *graph = node->replayed->graph;
    struct moved_call *call = &node->calls.items[index];
    const struct net_wire *wire = run_wire_on(graph->run, node->id, lane_link(call->lane));
    const struct search search = {node->replayed,
                                  graph,
                                  call,
                                  index + 1,
                                  lanes_far_end(graph->run, node->id, lane_link(call->lane)).node,
                                  lane_is_input(call->lane),
                                  wire && wire->is_buffered};
    time_map *map = &node->chains[call->chain = find_caller(&search, node)];
    struct slot *slot = &call->slot;
    if (call->chosen_at != RUN_UNKNOWN)
        claim_choice(&search, map);
    const size_t last = find_last_step(&search, map);
    if (last == NO_POINT) {
        const struct moment start = time_map_moment(map, call->was.start);
        const bool is_brief = start.first < start.end &&
                              start.first == time_map_moment(map, call->was.end).first &&
                              start.end == time_map_moment(map, call->was.end).end;
        slot->start = find_start_without_step(map, call->was.start);
        slot->end = is_brief ? slot->start : moved_node_move(node, call->chain, call->was).end;
    } else {
        slot->start = find_start(&search, map, last);
        slot->end = map->items[last].after;
        map->items[last].call = search.number;
    }
    const bool is_left_open = call->was.end >= graph->detail.end &&
                              (call->was.end < graph->run->duration ||
                               graph->run->nodes.items[node->id].status != NODE_FINISHED);
    slot->end = is_left_open ? node->replayed->detail.end : MAX(slot->end, slot->start);
    slot->chosen_at =
        call->chosen_at == RUN_UNKNOWN ? slot->start : MIN(slot->chosen_at, slot->start);
    slot->looks_from =
        call->chosen_at == RUN_UNKNOWN ? slot->start : MIN(slot->looks_from, slot->start);
}

void moved_calls_find(struct moved_node *node)
{
    for_each_track (track, trace_tracks(node->replayed->graph->trace, node->id) & LINK_TRACKS)
        read_track(node, track);
    array_sort(&node->calls, by_end);
    mark_choices(node);
    for (size_t i = 0; i < node->calls.count; i++)
        place_call(node, i);
}
