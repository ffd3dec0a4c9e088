#include "host/formats/import/matcher.h"

#include <stdlib.h>

struct envelope {
    uint32_t from, to, channel;
    bool is_receive;
    int64_t tag, posted;
    struct letter *letter;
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
    return a->posted != b->posted ? ORDER(a->posted, b->posted) : ORDER(a->letter, b->letter);
}

static struct envelope envelope_of(struct letter *letter)
{
    const struct event *event = &letter->event;
    const bool is_receive = event->kind == EVENT_RECEIVE;
    return (struct envelope){is_receive ? event->peer : letter->process,
                             is_receive ? letter->process : event->peer,
                             event->channel,
                             is_receive,
                             event->tag,
                             event->start,
                             letter};
}

/* When each process first posted a receive request with no recorded end. */
static int64_t *find_first_requests(const mail *letters, size_t node_count)
{
    int64_t *times = calloc(node_count + 1, sizeof *times);
    for (size_t i = 0; times && i < node_count; i++)
        times[i] = INT64_MAX;
    for (size_t i = 0; times && i < letters->count; i++) {
        const struct letter *letter = &letters->items[i];
        if (letter->event.flags & EVENT_UNFINISHED)
            times[letter->process] = MIN(times[letter->process], letter->event.start);
    }
    return times;
}

/* Where a stream has sends to spare, such a request may have taken one. Receives that were posted
 * after it are then left out, since their partners are not known. */
static bool leave_out_doubtful(envelope_list *sorted, const mail *letters, size_t node_count)
{
    int64_t *first_requests = find_first_requests(letters, node_count);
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
                items[i].letter->event.peer = NET_NONE;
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
        struct letter *send = sorted[oldest++].letter, *receive = sorted[i].letter;
        send->event.peer = receive->node;
        receive->event.peer = send->node;
        receive->event.serial = send->event.serial;
        pairs++;
    }
    return pairs;
}

size_t mail_deliver(mail *letters, struct draft *draft)
{
    envelope_list envelopes = {0};
    for (size_t i = 0; i < letters->count; i++) {
        letters->items[i].event.serial = (uint32_t)i;
        if (letters->items[i].event.peer != NET_NONE)
            draft->failed |= !array_push(&envelopes, envelope_of(&letters->items[i]));
    }
    array_sort(&envelopes, by_address_side_and_time);
    const size_t posted = envelopes.count;
    draft->failed |= !leave_out_doubtful(&envelopes, letters, draft->nodes.count);
    const size_t lone = posted - 2 * pair_up(envelopes.items, envelopes.count);
    free(envelopes.items);
    for (size_t i = 0; i < letters->count; i++)
        if (letters->items[i].event.peer != NET_NONE)
            draft_event(draft, letters->items[i].node, &letters->items[i].event);
    return lone;
}
