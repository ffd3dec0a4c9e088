#include "host/analysis/predicted/moved_events.h"

#include <stdlib.h>

#define NEAR                                                                                       \
    64 /* by so much a log may have put a call off, to part it from the others of its tick */

struct mover {
    struct moved_node *node;
    bool *has_event; /* by call */
};

static bool is_call_of(const struct moved_node *node, const struct moved_call *call,
                       const struct event *event)
{
    const struct net_end far =
        lanes_far_end(node->replayed->graph->run, node->id, lane_link(call->lane));
    return lane_is_input(call->lane) == (event->kind == EVENT_RECEIVE) &&
           llabs(call->was.start - event->start) <= NEAR &&
           (far.node == NET_NONE || far.node == event->peer);
}

/* NULL if the links show none for it. */
static const struct moved_call *claim_call(const struct mover *mover, const struct event *event)
{
    const struct moved_node *node = mover->node;
    const struct moved_call *calls = node->calls.items;
    size_t i;
    array_bisect(i, 0, node->calls.count, calls[i].was.end < event->end - NEAR);
    for (; i < node->calls.count && calls[i].was.end - NEAR <= event->end; i++) {
        if (!mover->has_event[i] && is_call_of(node, &calls[i], event)) {
            mover->has_event[i] = true;
            return &calls[i];
        }
    }
    return NULL;
}

static struct interval find_time(const struct mover *mover, const struct event *event)
{
    const struct moved_node *node = mover->node;
    const struct moved_call *call = event_is_call(event) ? claim_call(mover, event) : NULL;
    if (call)
        return (struct interval){call->slot.start, call->slot.end};
    const uint32_t chain = moved_node_chain_at(node, SPAN_UNKNOWN, event->start);
    struct interval time =
        moved_node_move(node, chain, (struct interval){event->start, event->end});
    if (event_is_call(event) || event->kind == EVENT_COLLECTIVE) /* all its waits lie within it */
        time.end = MAX(time.end, time_map_start(&node->chains[chain], event->end));
    return time;
}

static bool move_event(void *context, const struct event *event)
{
    const struct mover *mover = context;
    const struct interval time = find_time(mover, event);
    struct event moved = *event;
    moved.start = time.start;
    moved.end = time.end;
    trace_write_event(mover->node->writer, mover->node->id, &moved);
    return true;
}

void moved_events_write(struct moved_node *node)
{
    const struct event_graph *graph = node->replayed->graph;
    struct mover mover = {node, calloc(node->calls.count + 1, sizeof(bool))};
    node->failed |= !mover.has_event;
    if (mover.has_event)
        trace_visit_events(graph->trace, node->id, graph->detail.start, graph->detail.end,
                           move_event, &mover);
    free(mover.has_event);
}
