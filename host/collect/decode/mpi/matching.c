#include "host/collect/decode/mpi/matching.h"

#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct match find(const struct job *job, uint32_t rank, struct call_key key, uint32_t serial)
{
    const struct stream stream = job_stream(job, rank, key);
    if (stream.count > 0) {
        const struct listed_call *calls = job->lists[rank].calls.items;
        const uint32_t *numbers = job->lists[rank].by_stream + stream.first;
        size_t at = serial - calls[numbers[0]].serial; /* unless there are gaps */
        if (at >= stream.count || calls[numbers[at]].serial != serial)
            array_bisect(at, 0, stream.count, serial_is_before(calls[numbers[at]].serial, serial));
        if (at < stream.count && calls[numbers[at]].serial == serial)
            return (struct match){calls[numbers[at]].is_in_doubt ? CALL_LOST : CALL_FOUND, rank,
                                  numbers[at]};
    }
    return (struct match){serial_is_before(serial, stream.begun) ? CALL_LOST
                          : stream.is_exact                      ? CALL_ABSENT
                                                                 : CALL_UNKNOWN,
                          .rank = rank};
}

static bool is_wild(const struct vpmt_call *call)
{
    return call_kind(call) == VPMT_CALL_RECEIVE &&
           (call->event.peer == VPMT_NO_PEER || call->event.tag == VPMT_ANY_TAG);
}

/* A receive with a wildcard keeps it if its request is freed. */
static bool has_freed_wildcard(const struct job *job, uint32_t rank, struct call_key receives)
{
    enum { ANY_SOURCE = 1, ANY_TAG = 2 };
    for (unsigned wild = ANY_SOURCE; wild <= (ANY_SOURCE | ANY_TAG); wild++) {
        struct call_key key = receives;
        key.peer = wild & ANY_SOURCE ? VPMT_NO_PEER : key.peer;
        key.tag = wild & ANY_TAG ? VPMT_ANY_TAG : key.tag;
        const struct stream stream = job_stream(job, rank, key);
        if (stream.count > 0 && !job_call(job, rank, job->lists[rank].by_stream[stream.first]).open)
            return true;
    }
    return false;
}

struct match match_partner(const struct job *job, const struct job_call *call)
{
    const struct vpmt_event *event = &call->record.event;
    if (call->is_in_doubt || is_wild(&call->record))
        return (struct match){call->open ? CALL_ABSENT : CALL_UNKNOWN, .rank = event->peer};
    const uint32_t kind = call_kind(&call->record) == VPMT_CALL_SEND      ? VPMT_CALL_RECEIVE
                          : call_kind(&call->record) == VPMT_CALL_RECEIVE ? VPMT_CALL_SEND
                                                                          : VPMT_CALL_SIGNAL;
    const struct call_key key = {kind, call->rank, event->channel, event->tag};
    struct match match = find(job, event->peer, key, event->serial);
    if (match.presence == CALL_ABSENT && kind == VPMT_CALL_RECEIVE &&
        has_freed_wildcard(job, event->peer, key))
        match.presence = CALL_UNKNOWN;
    return match;
}

struct match match_collective(const struct job *job, uint32_t member, uint32_t channel,
                              uint32_t serial)
{
    return find(job, member, (struct call_key){VPMT_CALL_COLLECTIVE, .channel = channel}, serial);
}

/* How many of the stream's calls come before that one of its rank. */
static size_t count_before(const struct call_list *list, struct stream stream, uint32_t number)
{
    size_t count;
    array_bisect(count, 0, stream.count, list->by_stream[stream.first + count] < number);
    return count;
}

struct match match_probe(const struct job *job, uint32_t rank, struct call_key receives,
                         uint32_t number)
{
    struct call_key key = receives;
    key.kind = VPMT_CALL_PROBE;
    const struct stream probes = job_stream(job, rank, key);
    struct match best = {CALL_ABSENT, .rank = rank};
    if (probes.count == 0)
        return best;
    const struct call_list *list = &job->lists[rank];
    const struct stream own = job_stream(job, rank, receives);
    const size_t earlier = count_before(list, own, number);
    const uint32_t first = earlier ? list->by_stream[own.first + earlier - 1] : 0;
    const struct job_call receive = job_call(job, rank, number);
    uint64_t longest = 0;
    for (size_t i = count_before(list, probes, number);
         i-- > 0 && list->by_stream[probes.first + i] >= first;) {
        const struct job_call probe = job_call(job, rank, list->by_stream[probes.first + i]);
        const uint64_t length = call_end(&probe.record) - call_start(&probe.record);
        if (probe.open || length < longest ||
            thread_has_gap(&job->threads[probe.node], call_end(&probe.record),
                           call_start(&receive.record)))
            continue;
        longest = length;
        best = (struct match){CALL_FOUND, rank, probe.number};
    }
    return best;
}

/* ---- Open receives with wildcards ---- */

/* The sends of one stream that no receive has taken. */
struct surplus {
    uint32_t sender;
    struct call_key sends;
    uint32_t next, end; /* serials */
};

typedef ARRAY(struct surplus) surplus_list;

static int by_receiver(const void *first, const void *second)
{
    const struct surplus *a = first, *b = second;
    if (a->sends.peer != b->sends.peer)
        return ORDER(a->sends.peer, b->sends.peer);
    return a->sender != b->sender ? ORDER(a->sender, b->sender) : ORDER(a->sends.tag, b->sends.tag);
}

static bool list_surplus(const struct job *job, surplus_list *surplus)
{
    bool ok = true;
    for (uint32_t sender = 0; sender < job->table->nodes.count; sender++) {
        const struct call_list *list = &job->lists[sender];
        for (size_t i = 0; ok && i < list->streams.count; i++) {
            const struct call_key key = list->keys.keys.items[i];
            if (key.kind != VPMT_CALL_SEND || !job_rank(job, key.peer) ||
                job->ranks[key.peer].open.count == 0)
                continue;
            const struct stream receives = job_stream(
                job, key.peer, (struct call_key){VPMT_CALL_RECEIVE, sender, key.channel, key.tag});
            const uint32_t end = list->streams.items[i].begun;
            if ((receives.is_exact || receives.count > 0) && serial_is_before(receives.begun, end))
                ok = array_push(surplus, (struct surplus){sender, key, receives.begun, end});
        }
    }
    array_sort(surplus, by_receiver);
    return ok;
}

/* A send that is complete has the better claim, since one that is open may be blocked. */
static bool take_message(const struct job *job, struct vpmt_event *receive, struct surplus *surplus,
                         size_t count)
{
    struct surplus *best = NULL;
    for (struct surplus *at = surplus; at < surplus + count; at++) {
        if (at->next == at->end || at->sends.channel != receive->channel ||
            (receive->peer != VPMT_NO_PEER && receive->peer != at->sender) ||
            (receive->tag != VPMT_ANY_TAG && receive->tag != at->sends.tag))
            continue;
        best = at;
        const struct match send = find(job, at->sender, at->sends, at->next);
        if (send.presence != CALL_FOUND || !job_call(job, send.rank, send.number).open)
            break;
    }
    if (best) {
        receive->peer = best->sender;
        receive->tag = best->sends.tag;
        receive->serial = best->next++;
    }
    return best;
}

/* Takes the surplus for one receiver. */
static bool settle_receives(const struct job *job, struct surplus *surplus, size_t count)
{
    const uint32_t number = surplus->sends.peer;
    struct rank *rank = &job->ranks[number];
    const struct call_list *list = &job->lists[number];
    const uint32_t first_open = list->first_places[rank->threads.count];
    bool has_changed = false;
    for (size_t i = 0; i < list->calls.count; i++) {
        const uint32_t place = list->calls.items[i].place;
        struct vpmt_call *call =
            place < first_open ? NULL : &rank->open.items[place - first_open].call;
        has_changed |= call && is_wild(call) && take_message(job, &call->event, surplus, count);
    }
    return !has_changed || call_list_make(job, number);
}

static bool settle_wildcards(const struct job *job)
{
    surplus_list surplus = {0};
    bool ok = list_surplus(job, &surplus);
    for (size_t first = 0, end = 0; ok && first < surplus.count; first = end) {
        while (end < surplus.count &&
               surplus.items[end].sends.peer == surplus.items[first].sends.peer)
            end++;
        ok = settle_receives(job, surplus.items + first, end - first);
    }
    free(surplus.items);
    return ok;
}

/* ---- All ranks ---- */

struct listing {
    const struct job *job;
    atomic_bool has_failed;
};

static void make_list(void *context, size_t index)
{
    struct listing *listing = context;
    const struct rank *rank = job_rank(listing->job, (uint32_t)index);
    if (!rank)
        return;
    if (!call_list_make(listing->job, (uint32_t)index))
        listing->has_failed = true;
    for (size_t i = 0; i < rank->threads.count; i++)
        region_set_aside(listing->job->threads[rank->threads.items[i]].node->region);
}

bool matching_make(struct job *job)
{
    struct listing listing = {job, false};
    job->lists = calloc(job->table->nodes.count + 1, sizeof *job->lists);
    if (job->lists)
        parallel_for(job->table->nodes.count, make_list, &listing);
    return job->lists && !listing.has_failed && settle_wildcards(job);
}

void matching_free(struct job *job)
{
    for (size_t i = 0; job->lists && i < job->table->nodes.count; i++)
        call_list_free(&job->lists[i]);
    free(job->lists);
}
