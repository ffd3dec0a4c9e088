#include "host/collect/output/events.h"

#include "host/collect/decode/event_log.h"

#include <stdlib.h>
#include <string.h>

/* More calls than this open at once is damage, and would make pairing them slow. */
enum { MOST_OPEN_CALLS = 4096 };

struct translator {
    struct trace_writer *writer;
    const struct node_table *table;
    uint32_t node;
    const struct run_node *range;
    struct site_reader *reader;
    struct site_texts *sites;  /* from site 1; each is read when an event first names it */
    ARRAY(struct event) calls; /* begun and not yet ended */
    struct event phase;        /* open, if it has a name */
};

static struct site_texts texts_of(struct translator *translator, const struct region *region,
                                  uint32_t site)
{
    if (site == 0 || site > event_log_site_count(region))
        return (struct site_texts){0, 0};
    struct site_texts *texts = &translator->sites[site - 1];
    if (!texts->name && !texts->source)
        *texts = site_reader_get(translator->reader, region, site);
    return *texts;
}

/* By which the node is on the bus, or NET_NONE. */
static uint32_t link_on_bus(const struct net *net, uint32_t node, const struct net_bus *bus)
{
    for_each_link (link, link_index_used(&net->links, node, LINK_BUS))
        if (net_bus_on(net, node, link) == bus)
            return link;
    return NET_NONE;
}

static void address_message(const struct translator *translator, const struct vpmt_event *record,
                            struct event *event)
{
    const struct node_table *table = translator->table;
    const bool is_by_link = record->peer == VPMT_NO_PEER && record->channel < NET_LINKS;
    event->channel = record->channel;
    event->serial = record->serial;
    event->tag = record->tag;
    event->peer = is_by_link ? node_table_link_peer(table, translator->node, record->channel)
                             : node_table_find(table, record->peer);
}

/* A receive takes the number of the sender's link as its channel, so that the two ends agree. */
static void write_call(const struct translator *translator, struct event event)
{
    const struct net *net = translator->table->net;
    const struct net_bus *bus = net_bus_on(net, translator->node, event.channel);
    const struct net_end far = net_peer(net, translator->node, event.channel);
    if (event.kind == EVENT_RECEIVE && event.peer < NET_HOST && (bus || far.node == event.peer))
        event.channel = bus ? link_on_bus(net, event.peer, bus) : far.link;
    trace_write_event(translator->writer, translator->node, &event);
}

/* A receive on a bus learns its peer, and so its serial, only as it ends. */
static bool is_same_call(const struct event *begun, const struct event *ended)
{
    return begun->kind == ended->kind && begun->channel == ended->channel &&
           ((begun->peer == ended->peer && begun->serial == ended->serial) ||
            (begun->kind == EVENT_RECEIVE && begun->peer == NET_NONE));
}

static void end_call(struct translator *translator, struct event *event)
{
    event->start = translator->range->events_from; /* unless the ring still has its beginning */
    for (size_t i = translator->calls.count; i-- > 0;) {
        struct event *call = &translator->calls.items[i];
        if (is_same_call(call, event)) {
            event->start = call->start;
            event->name = event->name ? event->name : call->name;
            event->source = event->source ? event->source : call->source;
            memmove(call, call + 1, (--translator->calls.count - i) * sizeof *call);
            break;
        }
    }
    event->start = MIN(event->start, event->end);
    write_call(translator, *event);
}

static void end_phase(struct translator *translator, int64_t time)
{
    translator->phase.end = MAX(time, translator->phase.start);
    if (translator->phase.name)
        trace_write_event(translator->writer, translator->node, &translator->phase);
}

static bool translate(struct translator *translator, const struct vpmt_event *record)
{
    const struct decoded_node *decoded = &translator->table->nodes.items[translator->node];
    const uint32_t kind = record->what & 0xFF;
    if (kind > VPMT_EVENT_MARK) /* a call reader's, or from a later monitor */
        return true;
    const struct site_texts texts = texts_of(translator, decoded->region, record->what >> 16);
    const int64_t logged = decoded_time(decoded, vpmt_wide_get(&record->time));
    const int64_t time = CLAMP(logged, 0, translator->range->events_to);
    struct event event = {.start = time,
                          .end = time,
                          .name = texts.name,
                          .source = texts.source,
                          .value = (int64_t)vpmt_wide_get(&record->value)};
    switch (kind) {
    case VPMT_EVENT_SEND:
    case VPMT_EVENT_RECEIVE:
        event.kind = kind == VPMT_EVENT_SEND ? EVENT_SEND : EVENT_RECEIVE;
        address_message(translator, record, &event);
        return translator->calls.count == MOST_OPEN_CALLS || array_push(&translator->calls, event);
    case VPMT_EVENT_SENT:
    case VPMT_EVENT_RECEIVED:
        event.kind = kind == VPMT_EVENT_SENT ? EVENT_SEND : EVENT_RECEIVE;
        address_message(translator, record, &event);
        end_call(translator, &event);
        return true;
    case VPMT_EVENT_PHASE:
        end_phase(translator, time);
        event.kind = EVENT_PHASE;
        translator->phase = event;
        return true;
    case VPMT_EVENT_COUNTER:
    case VPMT_EVENT_MARK:
        event.kind = kind == VPMT_EVENT_MARK ? EVENT_MARK : EVENT_COUNTER;
        trace_write_event(translator->writer, translator->node, &event);
        return true;
    default:
        return true;
    }
}

static void end_record(struct translator *translator)
{
    const struct run_node *node = translator->range;
    const int64_t end =
        run_node_has_stopped(node) ? MIN(node->since, node->events_to) : node->events_to;
    end_phase(translator, end);
    for (size_t i = 0; i < translator->calls.count; i++) {
        struct event *call = &translator->calls.items[i];
        call->end = MAX(end, call->start);
        call->flags |= EVENT_UNFINISHED;
        write_call(translator, *call);
    }
}

bool events_write(struct trace_writer *writer, const struct run *run, struct site_reader *reader,
                  uint32_t node, struct error *error)
{
    const struct node_table *table = reader->table;
    const struct decoded_node *decoded = &table->nodes.items[node];
    const uint32_t count = event_log_count(decoded->region);
    if (count == 0 || !decoded->has_events)
        return true;
    const size_t site_count = event_log_site_count(decoded->region);
    struct translator translator = {.writer = writer,
                                    .table = table,
                                    .node = node,
                                    .range = &run->nodes.items[node],
                                    .reader = reader,
                                    .sites = calloc(site_count + 1, sizeof *translator.sites)};
    bool ok = translator.sites;
    for (uint32_t i = 0; ok && i < count; i++) {
        const struct vpmt_event record = event_log_read(decoded->region, i);
        ok = translate(&translator, &record);
    }
    end_record(&translator);
    free(translator.calls.items);
    free(translator.sites);
    return (ok && !run->texts.failed) || fail_memory(error);
}
