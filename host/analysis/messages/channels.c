/* One pass over the calls adds up each channel. A second, only over the nodes that have more bytes
 * than their peer, picks out the calls that hold those. */
#include "host/analysis/messages/channels.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_TO_TRIM = 4096 };

struct reader {
    struct channels *channels;
    const struct trace *trace;
    const bool *may_go_on;
    uint32_t node;
    size_t trim_at;
};

bool channels_have_all_calls(const struct trace *trace, uint32_t node)
{
    const struct run *run = trace_run(trace);
    if (node >= run->nodes.count || trace_is_damaged(trace))
        return false;
    const struct run_node *facts = &run->nodes.items[node];
    return facts->events_from == 0 && facts->events_to > 0 && facts->events_to >= run->duration &&
           facts->resets == 0;
}

struct channel *channels_find(const struct channels *channels, const struct message *message)
{
    struct hash_search search = {.hash = message_channel_hash(message)};
    for (uint32_t number; (number = hash_next(&channels->index, &search));) {
        struct channel *channel = &channels->list.items[number - 1];
        if (channel->from == message->from && channel->to == message->to &&
            channel->number == message->channel)
            return channel;
    }
    return NULL;
}

static struct channel *add_channel(const struct reader *reader, const struct message *call)
{
    struct channels *channels = reader->channels;
    const struct channel channel = {call->from, call->to, call->channel,
                                    .is_whole =
                                        channels_have_all_calls(reader->trace, call->from) &&
                                        channels_have_all_calls(reader->trace, call->to)};
    return array_push(&channels->list, channel) &&
                   hash_add(&channels->index, message_channel_hash(call))
               ? &channels->list.items[channels->list.count - 1]
               : NULL;
}

/* Serials wrap in a long run. */
static bool is_beyond(uint32_t serial, struct flow flow)
{
    return !flow.has_calls || (int32_t)(serial - flow.last) > 0;
}

/* Each call is then one whole message, whatever its size. */
static bool matches_by_tag(const struct reader *reader)
{
    return trace_run(reader->trace)->capabilities.matches_by_tag;
}

static bool add_up(void *context, const struct event *event)
{
    const struct reader *reader = context;
    if (!event_is_call(event) || event->flags & EVENT_PARTNER_LOST)
        return true;
    const struct message call = message_of_call(reader->node, event);
    struct channel *channel = channels_find(reader->channels, &call);
    if (!channel && !(channel = add_channel(reader, &call)))
        return false;
    struct flow *flow = call.send.exists ? &channel->sent : &channel->received;
    const bool is_open = event->flags & EVENT_UNFINISHED;
    *(is_open ? &flow->open : &flow->done) += (double)event->value;
    flow->last = is_beyond(event->serial, *flow) ? event->serial : flow->last;
    flow->has_calls = true;
    return !is_open || array_push(&reader->channels->unmet, call);
}

/* How many of the bytes of one end's finished calls will never be met; none unless above 0. */
static double excess(const struct reader *reader, const struct channel *channel, bool is_send)
{
    const struct flow own = is_send ? channel->sent : channel->received;
    const struct flow other = is_send ? channel->received : channel->sent;
    if (!channel->is_whole || reader->may_go_on[is_send ? channel->to : channel->from])
        return 0;
    return matches_by_tag(reader) ? own.has_calls && is_beyond(own.last, other)
                                  : own.done - (other.done + other.open);
}

static int by_end_of_channel(const struct message *a, const struct message *b)
{
    const int order = message_channel_order(a, b);
    return order ? order : ORDER(b->send.exists, a->send.exists);
}

static int by_end_then_serial(const void *first, const void *second)
{
    const struct message *a = first, *b = second;
    if (by_end_of_channel(a, b))
        return by_end_of_channel(a, b);
    return a->serial != b->serial ? ORDER(a->serial, b->serial) : message_order(a, b);
}

/* Of the finished calls at each end, it keeps only the last, which hold the excess. */
static void trim(struct reader *reader)
{
    message_list *unmet = &reader->channels->unmet;
    array_sort(unmet, by_end_then_serial);
    size_t first_kept = unmet->count;
    struct message later = {0};
    double left = 0;
    for (size_t i = unmet->count; i-- > 0;) {
        const struct message message = unmet->items[i];
        const struct call *call = message.send.exists ? &message.send : &message.receive;
        const struct channel *channel = channels_find(reader->channels, &message);
        if (i + 1 == unmet->count || by_end_of_channel(&message, &later))
            left = excess(reader, channel, message.send.exists);
        if (matches_by_tag(reader)
                ? is_beyond(message.serial, message.send.exists ? channel->received : channel->sent)
                : call->flags & EVENT_UNFINISHED || left > 0)
            unmet->items[--first_kept] = message;
        if (!(call->flags & EVENT_UNFINISHED))
            left -= (double)call->bytes;
        later = message;
    }
    unmet->count -= first_kept;
    if (first_kept > 0)
        memmove(unmet->items, unmet->items + first_kept, unmet->count * sizeof *unmet->items);
    reader->trim_at = MAX(2 * unmet->count, FEWEST_TO_TRIM);
}

static bool gather_excess(void *context, const struct event *event)
{
    struct reader *reader = context;
    if (!event_is_call(event) || event->flags & (EVENT_UNFINISHED | EVENT_PARTNER_LOST))
        return true;
    const struct message call = message_of_call(reader->node, event);
    const struct channel *channel = channels_find(reader->channels, &call);
    if (!channel || excess(reader, channel, call.send.exists) <= 0)
        return true;
    if (reader->channels->unmet.count >= reader->trim_at)
        trim(reader);
    return array_push(&reader->channels->unmet, call);
}

bool channels_read(struct channels *channels, const struct trace *trace, const bool *may_go_on)
{
    const struct run *run = trace_run(trace);
    struct reader reader = {channels, trace, may_go_on, .trim_at = FEWEST_TO_TRIM};
    *channels = (struct channels){0};
    bool *has_excess = calloc(run->nodes.count + 1, sizeof *has_excess);
    bool ok = has_excess;
    for (reader.node = 0; ok && reader.node < run->nodes.count; reader.node++)
        ok = trace_visit_events(trace, reader.node, 0, run->duration, add_up, &reader);
    for (size_t i = 0; ok && i < channels->list.count; i++) {
        const struct channel *channel = &channels->list.items[i];
        if (excess(&reader, channel, true) > 0)
            has_excess[channel->from] = true;
        if (excess(&reader, channel, false) > 0)
            has_excess[channel->to] = true;
    }
    for (reader.node = 0; ok && reader.node < run->nodes.count; reader.node++)
        ok = !has_excess[reader.node] ||
             trace_visit_events(trace, reader.node, 0, run->duration, gather_excess, &reader);
    trim(&reader);
    free(has_excess);
    return ok;
}

void channels_free(struct channels *channels)
{
    free(channels->list.items);
    hash_free(&channels->index);
    free(channels->unmet.items);
    *channels = (struct channels){0};
}
