#include "host/collect/decode/mpi/calls.h"

#include "host/collect/decode/event_log.h"
#include "host/collect/decode/mpi/accesses.h"
#include "host/collect/decode/site_texts.h"

#include <stdlib.h>

/* Of the lower ranks that a scan needs. A further one counts if it evidently held the call up. */
enum { NEAREST_IN_SCAN = 8 };

struct translator {
    struct event_output output;
    const struct job *job;
    const struct rank *rank;
    struct site_texts *sites; /* from site 0 */
};

static struct event event_of(const struct translator *translator, const struct job_call *call,
                             enum event_kind kind)
{
    const struct vpmt_call *record = &call->record;
    const bool has_site = call_site(record) <= event_log_site_count(translator->rank->node->region);
    const struct site_texts site = translator->sites[has_site ? call_site(record) : 0];
    const struct interval time = output_time(&translator->output, call);
    return (struct event){.kind = kind,
                          .flags = (call->open ? EVENT_UNFINISHED : 0) |
                                   (call_is(record, VPMT_CALL_NONBLOCKING) ? EVENT_NONBLOCKING : 0),
                          .start = time.start,
                          .end = time.end,
                          .name = site.name,
                          .source = site.source,
                          .serial = record->event.serial,
                          .tag = (int32_t)record->event.tag,
                          .value = call_bytes(record)};
}

static void put(const struct translator *translator, uint32_t node, struct event event)
{
    trace_write_event(translator->output.writer, node, &event);
}

/* ---- Messages ---- */

/* For a non-blocking one, nothing tells that here. */
static uint64_t time_in_call(const struct job *job, const struct job_call *call)
{
    return call_is(&call->record, VPMT_CALL_NONBLOCKING)
               ? 0
               : call_end(&call->record) - job_call_waited_since(job, call);
}

/* The number of the call that waited for the message: its receive, or a probe that took longer. */
static uint32_t find_waiter(const struct job *job, uint32_t rank, struct call_key receives,
                            uint32_t number)
{
    const struct match probe = match_probe(job, rank, receives, number);
    if (probe.presence != CALL_FOUND)
        return number;
    const struct job_call receive = job_call(job, rank, number);
    const struct job_call found = job_call(job, rank, probe.number);
    return !receive.open && time_in_call(job, &found) > time_in_call(job, &receive) ? probe.number
                                                                                    : number;
}

/* Its request was freed, so all that is known of the message is in its send. */
static void take_from_send(const struct translator *translator, struct event *event,
                           struct match partner)
{
    const struct job_call send = job_call(translator->job, partner.rank, partner.number);
    const struct interval time = output_time(&translator->output, &send);
    event->value = call_bytes(&send.record);
    event->end = MAX(event->end, send.open ? time.start : time.end);
}

static void write_message(struct translator *translator, const struct job_call *call)
{
    const struct job *job = translator->job;
    const struct vpmt_event *record = &call->record.event;
    const bool is_send = call_kind(&call->record) == VPMT_CALL_SEND;
    const struct match partner = match_partner(job, call);
    const uint32_t waiter =
        is_send ? call->number
                : find_waiter(job, call->rank, call_key_of(&call->record), call->number);
    const struct job_call own = waiter == call->number ? *call : job_call(job, call->rank, waiter);
    struct event event = event_of(translator, &own, is_send ? EVENT_SEND : EVENT_RECEIVE);
    event.serial = record->serial;
    event.value = call_bytes(&call->record);
    event.channel =
        output_channel(&translator->output,
                       (struct call_key){CHANNEL_OF_MESSAGES, 0, record->channel, record->tag});
    event.peer = job_node(job, record->peer, 0);
    if (partner.presence == CALL_FOUND) {
        const struct call_key receives = {VPMT_CALL_RECEIVE, call->rank, record->channel,
                                          record->tag};
        const bool has_choice = is_send && job->ranks[partner.rank].threads.count > 1;
        event.peer = job_call_node(
            job, partner.rank,
            has_choice ? find_waiter(job, partner.rank, receives, partner.number) : partner.number);
        if (!is_send && call_is(&call->record, VPMT_CALL_FREED))
            take_from_send(translator, &event, partner);
    } else if (partner.presence == CALL_LOST || (partner.presence == CALL_UNKNOWN && !call->open)) {
        event.flags |= EVENT_PARTNER_LOST;
    }
    event.flags |= call_is(&own.record, VPMT_CALL_FREED) ? EVENT_NEEDS_NONE : 0;
    put(translator, own.node, event);
}

/* ---- Collectives ---- */

static uint32_t flags_of_member(const struct job_call *call)
{
    const bool is_root = call->record.event.tag == call->rank;
    switch (call_pattern(&call->record)) {
    case VPMT_NEEDS_ROOT:
        return is_root ? EVENT_NEEDS_NONE : EVENT_NOT_NEEDED;
    case VPMT_ROOT_NEEDS_ALL:
        return is_root ? EVENT_NOT_NEEDED : EVENT_NEEDS_NONE;
    case VPMT_NEEDS_EARLIER:
    case VPMT_NEEDS_NEIGHBOURS:
    case VPMT_NEEDS_NONE:
        return EVENT_NEEDS_NONE | EVENT_NOT_NEEDED;
    default:
        return 0;
    }
}

static uint32_t member_channel(struct translator *translator, uint32_t member, uint32_t channel)
{
    return output_channel(&translator->output,
                          (struct call_key){CHANNEL_OF_MEMBER, member, .channel = channel});
}

/* Each member signals on a channel of its own, and waits on those of the members that it needs. */
static void write_needs(struct translator *translator, const struct job_call *call,
                        const struct event *event)
{
    const uint32_t channel = call->record.event.channel;
    struct members needed = rank_needed_members(translator->rank, &call->record);
    const uint32_t first = call_pattern(&call->record) == VPMT_NEEDS_EARLIER
                               ? needed.count - MIN(needed.count, NEAREST_IN_SCAN)
                               : 0;
    put(translator, call->node,
        implied_signal(member_channel(translator, call->rank, channel), event->serial,
                       event->start));
    for (uint32_t i = first; !call->open && i < needed.count; i++)
        if (job_rank(translator->job, needed.ranks[i]))
            put(translator, call->node,
                implied_wait(member_channel(translator, needed.ranks[i], channel), event->serial,
                             (struct interval){event->start, event->end}));
}

static uint32_t local_channel(struct translator *translator, const struct job_call *call)
{
    return output_channel(
        &translator->output,
        (struct call_key){CHANNEL_OF_THREADS, call->rank, .channel = call->record.event.channel});
}

static void write_collective(struct translator *translator, const struct job_call *call)
{
    const struct vpmt_call *record = &call->record;
    struct event event = event_of(translator, call, EVENT_COLLECTIVE);
    if (call_is(record, VPMT_CALL_LOCAL)) {
        event.channel = local_channel(translator, call);
        put(translator, call->node, event);
        return;
    }
    event.flags |= flags_of_member(call);
    event.channel =
        output_channel(&translator->output,
                       (struct call_key){CHANNEL_OF_COLLECTIVES, .channel = record->event.channel});
    put(translator, call->node, event);
    if (call_pattern(record) == VPMT_NEEDS_EARLIER || call_pattern(record) == VPMT_NEEDS_NEIGHBOURS)
        write_needs(translator, call, &event);
}

/* ---- Signals ---- */

static void write_signal(struct translator *translator, const struct job_call *call)
{
    const struct vpmt_event *record = &call->record.event;
    const bool gives = call_kind(&call->record) == VPMT_CALL_SIGNAL;
    const bool is_local = call_is(&call->record, VPMT_CALL_LOCAL);
    if (call->open || (!is_local && !job_rank(translator->job, record->peer)))
        return;
    const uint32_t giver = gives ? call->rank : record->peer;
    const uint32_t channel =
        is_local ? local_channel(translator, call)
                 : output_channel(&translator->output,
                                  (struct call_key){CHANNEL_OF_SIGNALS + giver,
                                                    gives ? record->peer : call->rank,
                                                    record->channel, record->tag});
    const struct interval time = output_time(&translator->output, call);
    put(translator, call->node,
        gives ? implied_signal(channel, record->serial, time.start)
              : implied_wait(channel, record->serial, time));
}

/* ---- All of a rank ---- */

static void write_call(struct translator *translator, const struct job_call *call)
{
    const uint32_t kind = call_kind(&call->record);
    if (call_is_message(&call->record) && !call->is_in_doubt)
        write_message(translator, call);
    else if (kind == VPMT_CALL_COLLECTIVE)
        write_collective(translator, call);
    else if (kind == VPMT_CALL_SIGNAL || kind == VPMT_CALL_AWAIT)
        write_signal(translator, call);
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

static bool is_first_rank(const struct job *job, uint32_t rank)
{
    while (rank > 0 && !job_rank(job, rank - 1))
        rank--;
    return rank == 0;
}

bool calls_write(struct call_reader *reader, struct trace_writer *writer, struct run *run,
                 uint32_t node)
{
    const struct job *job = (const struct job *)reader;
    const struct rank *rank = job_rank(job, node);
    if (!rank)
        return true;
    struct translator translator = {
        {job, writer, run, false}, job, rank, number_sites(rank, &run->texts)};
    if (is_first_rank(job, node))
        accesses_write(&translator.output);
    for (uint32_t i = 0; translator.sites && i < job_call_count(job, node); i++) {
        const struct job_call call = job_call(job, node, i);
        write_call(&translator, &call);
    }
    const bool ok = translator.sites && !translator.output.failed && !run->texts.failed;
    free(translator.sites);
    return ok;
}

/* Of the call that returned at that time, or 0. */
static uint32_t find_ending_site(const struct thread *thread, uint32_t *next, uint64_t ticks)
{
    for (; *next < thread->ring.count; ++*next) {
        const struct vpmt_call call = thread_record(thread, *next);
        if (call_end(&call) > ticks)
            break;
        if (call_end(&call) < ticks || call_kind(&call) < VPMT_CALL_SEND)
            continue;
        if (!call_is(&call, VPMT_CALL_NONBLOCKING))
            return call_site(&call);
        if (call_kind(&call) != VPMT_CALL_COLLECTIVE && call.history)
            return call.history;
    }
    return 0;
}

/* On a rank's first thread, a call that makes a request leaves only that operation's record. */
static uint32_t find_posting_site(const struct job *job, uint32_t rank, uint32_t *next,
                                  uint64_t ticks)
{
    for (; *next < job_call_count(job, rank); ++*next) {
        const struct vpmt_call call = job_call(job, rank, *next).record;
        if (call_start(&call) >= ticks)
            return call_start(&call) == ticks && call_is(&call, VPMT_CALL_NONBLOCKING)
                       ? call_site(&call)
                       : 0;
    }
    return 0;
}

uint32_t calls_idle_state(const struct call_reader *reader, uint32_t node, struct call_cursor *next,
                          uint64_t from, uint64_t to)
{
    const struct job *job = (const struct job *)reader;
    const struct thread *thread = &job->threads[node];
    const uint32_t site = find_ending_site(thread, &next->ended, to);
    return rank_site(&job->ranks[thread->rank],
                     site ? site : find_posting_site(job, node, &next->begun, from))
        .state;
}
