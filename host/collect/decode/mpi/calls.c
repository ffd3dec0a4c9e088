/* A rank counts a stream's messages as they complete, but MPI matches them in the order in which
 * they were posted. So each stream's numbers are assigned again here, in that order. */
#include "host/collect/decode/mpi/calls.h"

#include "host/collect/decode/event_log.h"
#include "host/collect/decode/site_texts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct entry {
    struct vpmt_call call;
    bool is_open;
    uint32_t channel;
};

typedef ARRAY(struct entry) entries;

static int by_stream_then_beginning(const void *first, const void *second)
{
    const struct entry *a = *(const struct entry *const *)first;
    const struct entry *b = *(const struct entry *const *)second;
    const int order = call_compare_streams(&a->call, &b->call);
    return order ? order : call_compare_beginnings(&a->call, &b->call);
}

static bool list_calls(entries *list, const struct rank *rank)
{
    const uint32_t count = rank_call_count(rank);
    if (!array_reserve(list, count + rank->open.count + 1))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct vpmt_call call = rank_call(rank, i);
        if (call_is_message(&call) || call_kind(&call) == VPMT_CALL_COLLECTIVE)
            list->items[list->count++] = (struct entry){.call = call};
    }
    for (size_t i = 0; i < rank->open.count; i++)
        list->items[list->count++] = (struct entry){rank->open.items[i].call, .is_open = true};
    return true;
}

/* Numbers each communicator and tag, from above the links' numbers. */
static uint32_t find_channel(struct job *job, const struct vpmt_call *call)
{
    char key[24];
    snprintf(key, sizeof key, "%" PRIx32 " %" PRIx32, call->event.channel,
             call_is_message(call) ? call->event.tag : VPMT_ANY_TAG);
    return NET_BANK_LINKS + names_add(&job->channels, key);
}

/* How many of the stream's messages the ring has lost. */
static uint32_t first_serial(struct entry *const *stream, size_t count)
{
    uint32_t least_complete = UINT32_MAX, most_open = 0;
    for (size_t i = 0; i < count; i++) {
        if (stream[i]->is_open)
            most_open = MAX(most_open, stream[i]->call.event.serial);
        else
            least_complete = MIN(least_complete, stream[i]->call.event.serial);
    }
    return least_complete == UINT32_MAX ? most_open : least_complete;
}

static bool number_messages(struct job *job, const entries *list)
{
    struct entry **sorted = calloc(list->count + 1, sizeof(void *));
    if (!sorted)
        return false;
    for (size_t i = 0; i < list->count; i++)
        sorted[i] = &list->items[i];
    array_qsort((void *)sorted, list->count, sizeof(void *), by_stream_then_beginning);
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        const struct vpmt_call *call = &sorted[first]->call;
        while (end < list->count && call_compare_streams(call, &sorted[end]->call) == 0)
            end++;
        const uint32_t channel = find_channel(job, call);
        uint32_t serial = first_serial(sorted + first, end - first);
        for (size_t i = first; i < end; i++) {
            sorted[i]->channel = channel;
            if (call_is_message(call))
                sorted[i]->call.event.serial = serial++;
        }
    }
    free((void *)sorted);
    return !job->channels.failed;
}

static struct event translate(const struct job *job, const struct run_node *range, uint32_t node,
                              const struct entry *entry, struct site_texts site)
{
    const struct decoded_node *decoded = &job->table->nodes.items[node];
    const struct vpmt_call *call = &entry->call;
    const int64_t last = decoded_has_stopped(decoded) ? range->since : range->events_to;
    return (struct event){
        .kind = call_kind(call) == VPMT_CALL_SEND      ? EVENT_SEND
                : call_kind(call) == VPMT_CALL_RECEIVE ? EVENT_RECEIVE
                                                       : EVENT_COLLECTIVE,
        .flags = (entry->is_open ? EVENT_UNFINISHED : 0) |
                 (call->event.what & VPMT_CALL_NONBLOCKING ? EVENT_NONBLOCKING : 0),
        .start = decoded_time(decoded, vpmt_wide_get(&call->start)),
        .end = entry->is_open ? last : decoded_time(decoded, vpmt_wide_get(&call->event.time)),
        .name = site.name,
        .source = site.source,
        .peer = call_is_message(call) ? node_table_find(job->table, call->event.peer) : 0,
        .channel = entry->channel,
        .serial = call->event.serial,
        .tag = (int32_t)call->event.tag,
        .value = (int64_t)MIN(vpmt_wide_get(&call->event.value), LOG_LATEST_TIME)};
}

/* Once the ring has lost calls, a message's place in its stream is not known if it went uncounted,
 * or if it began before the oldest record and so may have been overtaken by a lost one. */
static bool is_in_doubt(const struct entry *entry, const struct event *event,
                        const struct run_node *range)
{
    return range->events_from > 0 &&
           (entry->call.event.what & VPMT_CALL_UNCOUNTED ||
            (event->flags == EVENT_NONBLOCKING && event->start < range->events_from));
}

/* For each of the rank's sites, the numbers of its texts in the run. NULL if memory runs out. */
static struct site_texts *number_sites(const struct rank *rank, struct names *texts)
{
    const size_t count = (size_t)event_log_site_count(rank->node->region) + 1;
    struct site_texts *numbers = calloc(count, sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = (struct site_texts){names_add(texts, rank->sites[i].name),
                                         names_add(texts, rank->sites[i].place)};
    return numbers;
}

bool calls_write(struct call_reader *reader, struct trace_writer *writer, struct run *run,
                 uint32_t node)
{
    struct job *job = (struct job *)reader;
    const struct rank *rank = &job->ranks[node];
    const struct run_node *range = &run->nodes.items[node];
    const uint32_t site_count = event_log_site_count(rank->node->region);
    struct site_texts *sites = number_sites(rank, &run->texts);
    entries list = {0};
    const bool ok = sites && list_calls(&list, rank) && number_messages(job, &list);
    for (size_t i = 0; ok && i < list.count; i++) {
        const uint32_t site = call_site(&list.items[i].call);
        const struct event event =
            translate(job, range, node, &list.items[i], sites[site <= site_count ? site : 0]);
        if (!is_in_doubt(&list.items[i], &event, range))
            trace_write_event(writer, node, &event);
    }
    free(list.items);
    free(sites);
    return ok && !run->texts.failed;
}

uint32_t calls_idle_state(const struct call_reader *reader, uint32_t node, uint32_t *next,
                          uint64_t ticks)
{
    const struct rank *rank = &((const struct job *)reader)->ranks[node];
    for (; *next < rank_call_count(rank); ++*next) {
        const struct vpmt_call call = rank_call(rank, *next);
        const uint64_t time = vpmt_wide_get(&call.event.time);
        if (time > ticks)
            break;
        if (time == ticks && call_kind(&call) >= VPMT_CALL_SEND &&
            !(call.event.what & VPMT_CALL_NONBLOCKING))
            return rank_site(rank, call_site(&call)).state;
    }
    return SPAN_IDLE;
}
