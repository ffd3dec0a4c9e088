#include "host/collect/output/events.h"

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

static uint32_t ring_records(const struct vpmt_event_log *log)
{
    return (log->end - log->start) / log->record_bytes;
}

uint32_t events_count(const struct region *region)
{
    const struct vpmt_event_log *log = &region->header.events;
    if (!log->head)
        return 0;
    return log->full ? ring_records(log) - 1 : (log->head - log->start) / log->record_bytes;
}

static uint32_t record_count(const struct member *member)
{
    return member->region && member->boot_count > 0 ? events_count(member->region) : 0;
}

const uint8_t *events_record(const struct region *region, uint32_t number)
{
    const struct vpmt_event_log *log = &region->header.events;
    const uint32_t oldest = log->full ? (log->head - log->start) / log->record_bytes + 1 : 0;
    return region->bytes + log->start + (oldest + number) % ring_records(log) * log->record_bytes;
}

static struct vpmt_event read_record(const struct region *region, uint32_t number)
{
    struct vpmt_event record;
    memcpy(&record, events_record(region, number), sizeof record);
    return record;
}

static int64_t record_time(const struct member *member, const struct vpmt_event *record,
                           int64_t latest)
{
    const int64_t time = member_time(member, vpmt_wide_get(&record->time));
    return CLAMP(time, 0, latest);
}

void events_find_range(struct run_node *node, const struct member *member, int64_t duration)
{
    node->events_from = node->events_to = 0;
    if (member->boot_count == 0 || !member->region->header.events.head)
        return;
    const struct vpmt_region *header = &member->region->header;
    const bool froze_early = header->frozen == VPMT_FROZEN_BY_PROGRAM &&
                             (!member_has_stopped(member) || region_halted_late(header));
    const int64_t end = froze_early ? member_time(member, region_clock(header)) : duration;
    node->events_to = CLAMP(end, 0, duration);
    const uint32_t count = record_count(member);
    if (!header->events.full)
        return;
    if (count == 0) {
        node->events_to = 0;
    } else if (header->config.options & VPMT_MODE_STOP) {
        const struct vpmt_event newest = read_record(member->region, count - 1);
        node->events_to = record_time(member, &newest, node->events_to);
    } else {
        const struct vpmt_event oldest = read_record(member->region, 0);
        node->events_from = record_time(member, &oldest, node->events_to);
    }
}

static struct site_texts texts_of(struct translator *translator, const struct region *region,
                                  uint32_t site)
{
    if (site == 0 || site > region->header.events.site_count)
        return (struct site_texts){0, 0};
    struct site_texts *texts = &translator->sites[site - 1];
    if (!texts->name && !texts->source)
        *texts = site_reader_get(translator->reader, region, site);
    return *texts;
}

static void address_message(const struct translator *translator, const struct vpmt_event *record,
                            struct event *event)
{
    const struct node_table *table = translator->table;
    event->channel = record->channel;
    event->serial = record->serial;
    event->tag = record->tag;
    if (record->peer != VPMT_NO_PEER || record->channel >= VPMT_LINKS) {
        event->peer = node_table_find(table, record->peer);
        return;
    }
    event->peer = node_table_link_peer(table, translator->node, record->channel);
    if (event->kind == EVENT_RECEIVE && event->peer < NET_HOST)
        event->channel = net_peer(table->net, translator->node, record->channel).link;
}

static void end_call(struct translator *translator, struct event *event)
{
    event->start = translator->range->events_from; /* unless the ring still has its beginning */
    for (size_t i = translator->calls.count; i-- > 0;) {
        struct event *call = &translator->calls.items[i];
        if (call->kind == event->kind && call->peer == event->peer &&
            call->channel == event->channel && call->serial == event->serial) {
            event->start = call->start;
            event->name = event->name ? event->name : call->name;
            event->source = event->source ? event->source : call->source;
            memmove(call, call + 1, (--translator->calls.count - i) * sizeof *call);
            break;
        }
    }
    event->start = MIN(event->start, event->end);
    trace_write_event(translator->writer, translator->node, event);
}

static void end_phase(struct translator *translator, int64_t time)
{
    translator->phase.end = MAX(time, translator->phase.start);
    if (translator->phase.name)
        trace_write_event(translator->writer, translator->node, &translator->phase);
}

static bool translate(struct translator *translator, const struct vpmt_event *record)
{
    const struct member *member = &translator->table->members.items[translator->node];
    const uint32_t kind = record->what & 0xFF;
    if (kind > VPMT_EVENT_MARK) /* an MPI rank's, or from a later monitor */
        return true;
    const struct site_texts texts = texts_of(translator, member->region, record->what >> 16);
    const int64_t time = record_time(member, record, translator->range->events_to);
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
        trace_write_event(translator->writer, translator->node, call);
    }
}

bool events_write(struct trace_writer *writer, const struct run *run, struct site_reader *reader,
                  uint32_t node, struct error *error)
{
    const struct node_table *table = reader->table;
    const struct member *member = &table->members.items[node];
    const uint32_t count = record_count(member);
    if (count == 0)
        return true;
    const size_t site_count = member->region->header.events.site_count;
    struct translator translator = {.writer = writer,
                                    .table = table,
                                    .node = node,
                                    .range = &run->nodes.items[node],
                                    .reader = reader,
                                    .sites = calloc(site_count + 1, sizeof *translator.sites)};
    bool ok = translator.sites;
    for (uint32_t i = 0; ok && i < count; i++) {
        const struct vpmt_event record = read_record(member->region, i);
        ok = translate(&translator, &record);
    }
    end_record(&translator);
    free(translator.calls.items);
    free(translator.sites);
    return (ok && !run->texts.failed) || fail_memory(error);
}
