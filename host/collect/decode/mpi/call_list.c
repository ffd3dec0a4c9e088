/* A rank counts a stream's messages as they complete, but MPI matches them in the order in which
 * they were posted. So each stream's serials are assigned again here, in that order. */
#include "host/collect/decode/mpi/call_list.h"

#include <stdlib.h>
#include <string.h>

#define MOST_PLACES 0x7FFFFFFFU

/* A call, while the list is being made. */
struct draft {
    uint64_t start;
    uint32_t order, stream; /* the second may be KEY_ABSENT */
    struct listed_call listed;
};

struct lister {
    const struct job *job;
    const struct rank *rank;
    struct call_list *list;
    ARRAY(struct draft) drafts;
    bool is_sorted;
    ARRAY(uint32_t) serials; /* of one stream's complete calls */
};

struct call_key call_key_of(const struct vpmt_call *call)
{
    const struct vpmt_event *event = &call->event;
    return call_kind(call) == VPMT_CALL_COLLECTIVE
               ? (struct call_key){VPMT_CALL_COLLECTIVE, .channel = event->channel}
               : (struct call_key){call_kind(call), event->peer, event->channel, event->tag};
}

static bool has_stream(const struct vpmt_call *call)
{
    return !call_is(call, VPMT_CALL_LOCAL) && call_kind(call) != VPMT_CALL_AWAIT &&
           call_kind(call) != VPMT_CALL_ACCESS && call_kind(call) != VPMT_CALL_OTHER;
}

/* NULL if memory runs out. */
static struct stream *get_stream(struct lister *lister, struct call_key key)
{
    struct call_list *list = lister->list;
    const uint32_t number = key_table_get(&list->keys, key);
    if (number == KEY_ABSENT ||
        (number == list->streams.count &&
         !array_push(&list->streams, (struct stream){.is_exact = lister->rank->is_whole})))
        return NULL;
    return &list->streams.items[number];
}

static bool add_count(struct lister *lister, struct call_key key, uint32_t count)
{
    struct stream *stream = get_stream(lister, key);
    if (stream)
        *stream = (struct stream){.begun = count, .is_exact = true};
    return stream;
}

static bool read_counts(struct lister *lister)
{
    const struct rank *rank = lister->rank;
    bool ok = true;
    for (uint32_t i = 0; ok && i < rank->facts.streams.count; i++) {
        struct vpmt_stream own;
        ranks_read_item(rank->node->region, rank->facts.streams, i, &own);
        ok = !own.kind ||
             add_count(lister, (struct call_key){own.kind, own.peer, own.channel, own.tag},
                       own.count);
    }
    for (size_t i = 0; ok && i < rank->communicators.count; i++) {
        const struct vpmt_communicator *own = &rank->communicators.items[i];
        ok = add_count(lister, (struct call_key){VPMT_CALL_COLLECTIVE, .channel = own->channel},
                       own->collectives);
    }
    return ok;
}

/* `order` may have wrapped in a long run, so it only breaks ties. */
static int by_beginning(const void *first, const void *second)
{
    const struct draft *a = first, *b = second;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->order != b->order ? ORDER((int32_t)(a->order - b->order), 0)
                                : ORDER((int)a->listed.place, (int)b->listed.place);
}

/* For now, a call is in doubt if lost ones could have overtaken it. */
static bool add_draft(struct lister *lister, const struct vpmt_call *call, uint32_t place,
                      bool is_in_doubt)
{
    const uint32_t kind = call_kind(call);
    const bool is_open = place >= lister->list->first_places[lister->rank->threads.count];
    if (kind < VPMT_CALL_SEND || kind > VPMT_CALL_ACCESS || (kind == VPMT_CALL_OTHER && !is_open))
        return true;
    struct draft draft = {
        call_start(call), call->order, KEY_ABSENT,
        .listed = {place & MOST_PLACES, is_in_doubt && call_is_message(call), call->event.serial}};
    if (has_stream(call)) {
        const struct stream *stream = get_stream(lister, call_key_of(call));
        if (!stream)
            return false;
        draft.stream = (uint32_t)(stream - lister->list->streams.items);
    }
    struct draft *end = lister->drafts.items + lister->drafts.count++;
    lister->is_sorted &= lister->drafts.count == 1 || by_beginning(end - 1, &draft) < 0;
    *end = draft;
    return true;
}

static uint32_t node_of_slot(const struct job *job, uint32_t rank,
                             const struct vpmt_open_call *open)
{
    const uint32_t node = job_node(job, rank, open->owner);
    return job_thread(job, node) ? node : rank;
}

/* A call is logged before its slot is freed, and a kill may come between. */
static bool is_logged(const struct lister *lister, const struct vpmt_call *call)
{
    for (size_t i = 0; i < lister->rank->threads.count; i++) {
        const struct thread *thread = &lister->job->threads[lister->rank->threads.items[i]];
        const uint32_t count = thread->ring.count;
        const struct vpmt_call newest =
            count ? thread_record(thread, count - 1) : (struct vpmt_call){0};
        if (call_kind(&newest) == call_kind(call) && newest.order == call->order &&
            call_start(&newest) == call_start(call))
            return true;
    }
    return false;
}

static bool read_drafts(struct lister *lister, uint32_t number)
{
    const struct rank *rank = lister->rank;
    uint32_t *firsts = lister->list->first_places;
    uint64_t count = 0;
    for (size_t i = 0; i < rank->threads.count; i++) {
        count += lister->job->threads[rank->threads.items[i]].ring.count;
        firsts[i + 1] = (uint32_t)count;
    }
    bool ok = count + rank->open.count < MOST_PLACES &&
              array_reserve(&lister->drafts, count + rank->open.count + 1);
    uint32_t place = 0;
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread *thread = &lister->job->threads[rank->threads.items[i]];
        for (; ok && place < firsts[i + 1]; place++) {
            const struct vpmt_call call = thread_record(thread, place - firsts[i]);
            ok = add_draft(lister, &call, place,
                           !rank->is_whole &&
                               (call_is(&call, VPMT_CALL_UNCOUNTED) ||
                                (call_is(&call, VPMT_CALL_NONBLOCKING) &&
                                 thread_has_gap(thread, call_start(&call), call_end(&call)))));
        }
    }
    for (size_t i = 0; ok && i < rank->open.count; i++, place++) {
        const struct vpmt_call *call = &rank->open.items[i].call;
        const struct thread *thread =
            &lister->job->threads[node_of_slot(lister->job, number, &rank->open.items[i])];
        ok = is_logged(lister, call) ||
             add_draft(lister, call, place, thread_has_gap(thread, call_start(call), TICKS_NONE));
    }
    return ok;
}

static bool sort_drafts(struct lister *lister)
{
    struct call_list *list = lister->list;
    const size_t count = lister->drafts.count;
    if (!lister->is_sorted)
        array_sort(&lister->drafts, by_beginning);
    list->by_stream = calloc(count + 1, sizeof *list->by_stream);
    list->calls.items = calloc(count + 1, sizeof *list->calls.items);
    if (!list->by_stream || !list->calls.items)
        return false;
    list->calls.count = list->calls.capacity = count;
    const struct draft *drafts = lister->drafts.items;
    struct stream *streams = list->streams.items;
    for (size_t i = 0; i < count; i++)
        if (drafts[i].stream != KEY_ABSENT)
            streams[drafts[i].stream].count++;
    for (uint32_t i = 0, first = 0; i < list->streams.count; i++) {
        streams[i].first = first;
        first += streams[i].count;
        streams[i].count = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        list->calls.items[i] = drafts[i].listed;
        struct stream *stream = drafts[i].stream == KEY_ABSENT ? NULL : &streams[drafts[i].stream];
        if (stream)
            list->by_stream[stream->first + stream->count++] = i;
    }
    return true;
}

static struct listed_call *nth_of(const struct call_list *list, const struct stream *stream,
                                  uint32_t index)
{
    return &list->calls.items[list->by_stream[stream->first + index]];
}

static bool is_open(const struct lister *lister, const struct listed_call *call)
{
    return call->place >= lister->list->first_places[lister->rank->threads.count];
}

static int by_serial(const void *first, const void *second)
{
    return ORDER((int32_t)(*(const uint32_t *)first - *(const uint32_t *)second), 0);
}

static bool list_serials(struct lister *lister, const struct stream *stream)
{
    bool is_sorted = true;
    if (!array_reserve(&lister->serials, stream->count))
        return false;
    uint32_t *serials = lister->serials.items;
    size_t count = 0;
    for (uint32_t i = 0; i < stream->count; i++) {
        const struct listed_call *call = nth_of(lister->list, stream, i);
        if (is_open(lister, call))
            continue;
        is_sorted &= count == 0 || serial_is_before(serials[count - 1], call->serial);
        serials[count++] = call->serial;
    }
    lister->serials.count = count;
    if (!is_sorted)
        array_sort(&lister->serials, by_serial);
    return true;
}

static uint32_t later_of(uint32_t a, uint32_t b)
{
    return serial_is_before(a, b) ? b : a;
}

/* The complete ones keep their set of serials, gaps and all, and make room for the open ones. One
 * of those knows how many were complete as it began. */
static bool number_with_gaps(struct lister *lister, struct stream *stream)
{
    if (!list_serials(lister, stream))
        return false;
    const uint32_t *serials = lister->serials.items;
    const size_t done = lister->serials.count;
    const uint32_t complete = stream->is_exact || !done ? stream->begun : serials[done - 1] + 1;
    const bool has_lost = !stream->is_exact || complete != done;
    uint32_t open = 0;
    for (uint32_t i = 0; i < stream->count; i++) {
        struct listed_call *call = nth_of(lister->list, stream, i);
        if (!is_open(lister, call)) {
            call->serial = serials[i - open] + open;
            call->is_in_doubt = call->is_in_doubt && has_lost;
            continue;
        }
        if (i - open == done && !call->is_in_doubt)
            call->serial = later_of(call->serial, complete);
        call->serial += open++;
        if (i > 0)
            call->serial = later_of(call->serial, nth_of(lister->list, stream, i - 1)->serial + 1);
        call->is_in_doubt = false;
    }
    stream->begun = complete + open;
    return true;
}

static bool number_stream(struct lister *lister, uint32_t kind, struct stream *stream)
{
    if (stream->count == 0 || kind == VPMT_CALL_PROBE)
        return true;
    const bool is_of_messages = kind == VPMT_CALL_SEND || kind == VPMT_CALL_RECEIVE;
    if (is_of_messages && !lister->rank->is_whole && !number_with_gaps(lister, stream))
        return false;
    for (uint32_t i = 0; is_of_messages && lister->rank->is_whole && i < stream->count; i++)
        nth_of(lister->list, stream, i)->serial = i;
    const uint32_t next = nth_of(lister->list, stream, stream->count - 1)->serial + 1;
    stream->begun = stream->begun ? later_of(stream->begun, next) : next;
    return true;
}

bool call_list_make(const struct job *job, uint32_t rank)
{
    struct call_list *list = &job->lists[rank];
    struct lister lister = {job, &job->ranks[rank], list, .is_sorted = true};
    call_list_free(list);
    list->first_places = calloc(lister.rank->threads.count + 1, sizeof *list->first_places);
    bool ok = list->first_places && read_counts(&lister) && read_drafts(&lister, rank) &&
              sort_drafts(&lister);
    free(lister.drafts.items);
    for (size_t i = 0; ok && i < list->streams.count; i++)
        ok = number_stream(&lister, list->keys.keys.items[i].kind, &list->streams.items[i]);
    free(lister.serials.items);
    return ok;
}

void call_list_free(struct call_list *list)
{
    free(list->calls.items);
    free(list->first_places);
    key_table_free(&list->keys);
    free(list->streams.items);
    free(list->by_stream);
    *list = (struct call_list){0};
}

/* The index of its thread among the rank's; one more than the last if it is open. */
static size_t find_log(const struct job *job, uint32_t rank, uint32_t place)
{
    size_t log;
    array_bisect(log, 0, job->ranks[rank].threads.count,
                 job->lists[rank].first_places[log + 1] <= place);
    return log;
}

struct job_call job_call(const struct job *job, uint32_t rank, uint32_t number)
{
    const struct rank *own = &job->ranks[rank];
    const struct listed_call listed = job->lists[rank].calls.items[number];
    const size_t log = find_log(job, rank, listed.place);
    struct job_call call;
    call.rank = rank;
    call.number = number;
    call.index = listed.place - job->lists[rank].first_places[log];
    call.is_in_doubt = listed.is_in_doubt;
    if (log < own->threads.count) {
        call.open = NULL;
        call.node = own->threads.items[log];
        call_ring_read(&job->threads[call.node].ring, call.index, &call.record);
    } else {
        call.open = &own->open.items[call.index];
        call.node = node_of_slot(job, rank, call.open);
        call.record = call.open->call;
    }
    call.record.event.serial = listed.serial;
    return call;
}

uint32_t job_call_node(const struct job *job, uint32_t rank, uint32_t number)
{
    const struct rank *own = &job->ranks[rank];
    if (own->threads.count == 1)
        return rank;
    const size_t log = find_log(job, rank, job->lists[rank].calls.items[number].place);
    return log < own->threads.count ? own->threads.items[log] : job_call(job, rank, number).node;
}

struct stream job_stream(const struct job *job, uint32_t rank, struct call_key key)
{
    if (!job_rank(job, rank))
        return (struct stream){0};
    const uint32_t number = key_table_find(&job->lists[rank].keys, key);
    return number == KEY_ABSENT ? (struct stream){.is_exact = job->ranks[rank].is_whole}
                                : job->lists[rank].streams.items[number];
}

uint64_t job_call_waited_since(const struct job *job, const struct job_call *call)
{
    const struct vpmt_call *record = &call->record;
    if (call->open || call_is(record, VPMT_CALL_NONBLOCKING))
        return call_start(record);
    return rank_polled_since(&job->ranks[call->rank], &job->threads[call->node], call->index,
                             call_site(record), call_start(record), call_end(record));
}
