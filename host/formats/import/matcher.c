#include "host/formats/import/matcher.h"

#include <stdlib.h>

struct envelope {
    uint32_t from, to, channel;
    bool is_receive;
    int64_t tag, posted;
    struct message_side *side;
};

typedef ARRAY(struct envelope) envelope_list;

static int by_address(const struct envelope *a, const struct envelope *b)
{
    if (a->from != b->from || a->to != b->to)
        return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->to, b->to);
    return a->channel != b->channel ? ORDER(a->channel, b->channel) : ORDER(a->tag, b->tag);
}

static int by_address_side_and_time(const void *left, const void *right)
{
    const struct envelope *a = left, *b = right;
    const int order = by_address(a, b);
    if (order || a->is_receive != b->is_receive)
        return order ? order : ORDER(a->is_receive, b->is_receive);
    return a->posted != b->posted ? ORDER(a->posted, b->posted) : ORDER(a->side, b->side);
}

static struct envelope envelope_of(struct message_side *side)
{
    const struct event *event = &side->event;
    const bool is_receive = event->kind == EVENT_RECEIVE;
    return (struct envelope){is_receive ? event->peer : side->process,
                             is_receive ? side->process : event->peer,
                             event->channel,
                             is_receive,
                             event->tag,
                             event->start,
                             side};
}

/* When each process first posted a receive request with no recorded end. */
static int64_t *find_first_requests(const side_list *sides, size_t node_count)
{
    int64_t *times = calloc(node_count + 1, sizeof *times);
    for (size_t i = 0; times && i < node_count; i++)
        times[i] = INT64_MAX;
    for (size_t i = 0; times && i < sides->count; i++) {
        const struct message_side *side = &sides->items[i];
        if (side->event.flags & EVENT_UNFINISHED)
            times[side->process] = MIN(times[side->process], side->event.start);
    }
    return times;
}

/* If an address has more sends than receives, such a request may have taken one. Receives that were
 * posted after it are then left out, since their partners are not known. */
static bool leave_out_doubtful(envelope_list *sorted, const side_list *sides, size_t node_count)
{
    int64_t *first_requests = find_first_requests(sides, node_count);
    if (!first_requests)
        return false;
    struct envelope *items = sorted->items;
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < sorted->count; first = end) {
        size_t receives = 0;
        for (; end < sorted->count && by_address(&items[first], &items[end]) == 0; end++)
            receives += items[end].is_receive;
        const bool has_spare_sends = end - first > 2 * receives;
        for (size_t i = first; i < end; i++) {
            if (has_spare_sends && items[i].is_receive &&
                items[i].posted >= first_requests[items[i].to])
                items[i].side->event.peer = NET_NONE;
            else
                items[kept++] = items[i];
        }
    }
    sorted->count = kept;
    free(first_requests);
    return true;
}

static size_t pair_up(const struct envelope *sorted, size_t count)
{
    size_t pairs = 0;
    for (size_t i = 0, oldest = 0; i < count; i++) {
        if (by_address(&sorted[oldest], &sorted[i]) != 0)
            oldest = i;
        if (!sorted[i].is_receive || sorted[oldest].is_receive)
            continue;
        struct message_side *send = sorted[oldest++].side, *receive = sorted[i].side;
        send->event.peer = receive->node;
        receive->event.peer = send->node;
        receive->event.serial = send->event.serial;
        pairs++;
    }
    return pairs;
}

size_t matcher_pair(side_list *sides, struct trace_builder *builder)
{
    envelope_list envelopes = {0};
    for (size_t i = 0; i < sides->count; i++) {
        sides->items[i].event.serial = (uint32_t)i;
        if (sides->items[i].event.peer != NET_NONE)
            builder->failed |= !array_push(&envelopes, envelope_of(&sides->items[i]));
    }
    array_sort(&envelopes, by_address_side_and_time);
    const size_t posted = envelopes.count;
    builder->failed |= !leave_out_doubtful(&envelopes, sides, builder->nodes.count);
    const size_t lone = posted - 2 * pair_up(envelopes.items, envelopes.count);
    free(envelopes.items);
    for (size_t i = 0; i < sides->count; i++)
        if (sides->items[i].event.peer != NET_NONE)
            build_event(builder, sides->items[i].node, &sides->items[i].event);
    return lone;
}
