#include "host/collect/decode/mpi/open_calls.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>

/* Ranks are not killed at one instant, so a wait this young proves nothing. */
#define YOUNG_NS (100 * NS_PER_MS)

/* Many ask a rank the same thing, and an answer may take a pass over its log. */
struct answer {
    struct vpmt_call question;
    uint32_t count;
};

struct judge {
    const struct job *job;
    struct run *run;
    struct answer *answers; /* by node */
    bool has_halt, failed;
};

static bool is_alike(const struct vpmt_call *call, const struct vpmt_call *like)
{
    return call_is_message(like)
               ? call_compare_streams(call, like) == 0
               : call_kind(call) == call_kind(like) && call->event.channel == like->event.channel;
}

/* Of the stream, or of the communicator's collectives. */
static uint32_t count_complete(const struct judge *judge, uint32_t node,
                               const struct vpmt_call *like)
{
    struct answer *answer = &judge->answers[node];
    if (is_alike(&answer->question, like))
        return answer->count;
    *answer = (struct answer){*like, 0};
    const struct rank *rank = job_rank(judge->job, node);
    for (uint32_t i = rank_call_count(rank); i-- > 0;) {
        const struct vpmt_call call = rank_call(rank, i);
        if (!is_alike(&call, like))
            continue;
        answer->count = MAX(answer->count, call.event.serial + 1);
        if (call_is_message(like) || !(call.event.what & VPMT_CALL_NONBLOCKING))
            break;
    }
    return answer->count;
}

static bool can_take(const struct vpmt_call *receive, const struct vpmt_call *send, uint32_t sender)
{
    return call_kind(receive) == VPMT_CALL_RECEIVE && call_kind(send) == VPMT_CALL_SEND &&
           receive->event.channel == send->event.channel &&
           (receive->event.peer == VPMT_NO_PEER || receive->event.peer == sender) &&
           (receive->event.tag == VPMT_ANY_TAG || receive->event.tag == send->event.tag);
}

static bool is_wild(const struct vpmt_call *call)
{
    return call->event.peer == VPMT_NO_PEER || call->event.tag == VPMT_ANY_TAG;
}

/* Whether the peer has made the call that goes with this one. */
static bool is_answered(const struct judge *judge, uint32_t node, const struct vpmt_call *call,
                        uint32_t peer)
{
    const struct rank *own = job_rank(judge->job, node), *other = job_rank(judge->job, peer);
    if (!other)
        return false;
    const uint32_t id = own->region->header.config.id;
    const bool is_send = call_kind(call) == VPMT_CALL_SEND;
    struct vpmt_call mirror = *call;
    mirror.event.what = is_send ? VPMT_CALL_RECEIVE : VPMT_CALL_SEND;
    mirror.event.peer = id;
    uint32_t earlier = 0, answers = 0;
    for (size_t i = 0; i < other->open.count; i++) {
        const struct vpmt_call *far = &other->open.items[i].call;
        answers +=
            is_send ? can_take(far, call, id)
                    : far->event.peer == id && can_take(call, far, other->region->header.config.id);
    }
    if (is_wild(call))
        return answers > 0;
    for (size_t i = 0; i < own->open.count; i++)
        earlier += is_alike(&own->open.items[i].call, call) &&
                   call_compare_beginnings(&own->open.items[i].call, call) < 0;
    earlier += MAX(count_complete(judge, node, call), call->event.serial);
    return answers + count_complete(judge, peer, &mirror) > earlier;
}

/* A member that is in another function at that point has not joined this one. */
static bool has_joined(const struct judge *judge, uint32_t member, const struct vpmt_call *call,
                       uint32_t name)
{
    const struct rank *rank = job_rank(judge->job, member);
    if (!rank)
        return false;
    bool is_beyond = false;
    for (size_t i = 0; i < rank->open.count; i++) {
        const struct vpmt_call *far = &rank->open.items[i].call;
        if (is_alike(far, call) && far->event.serial == call->event.serial)
            return rank_site(rank, call_site(far)).name == name &&
                   far->event.tag == call->event.tag;
        is_beyond |= is_alike(far, call) && far->event.serial > call->event.serial;
    }
    return is_beyond || count_complete(judge, member, call) > call->event.serial;
}

static void add(struct judge *judge, struct run_wait wait, enum wait_kind kind, uint32_t peer)
{
    wait.kind = kind;
    wait.peer = peer;
    judge->failed |= !array_push(&judge->run->waits, wait);
}

static void add_absent_members(struct judge *judge, uint32_t node,
                               const struct vpmt_open_call *open, struct run_wait wait)
{
    const struct rank *rank = job_rank(judge->job, node);
    const uint64_t size = rank->region->header.config.size, first = (uint64_t)open->group + 4;
    const uint32_t count =
        open->group && first <= size ? region_word(rank->region, open->group) : 0;
    if (count == 0 || first + 4 * (uint64_t)count > size) {
        add(judge, wait, WAIT_UNKNOWN, NET_NONE);
        return;
    }
    const uint32_t name = rank_site(rank, call_site(&open->call)).name;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t member =
            node_table_find(judge->job->table, region_word(rank->region, (uint32_t)first + 4 * i));
        if (member == NET_NONE)
            add(judge, wait, WAIT_UNKNOWN, NET_NONE);
        else if (!has_joined(judge, member, &open->call, name))
            add(judge, wait, WAIT_COLLECTIVE, member);
    }
}

/* A peer that is gone may never finish a transfer that it began. */
static void add_message(struct judge *judge, uint32_t node, const struct vpmt_call *call,
                        struct run_wait wait)
{
    const uint32_t peer = node_table_find(judge->job->table, call->event.peer);
    bool is_met = peer != NET_NONE && judge->run->nodes.items[peer].status != NODE_HALTED &&
                  is_answered(judge, node, call, peer);
    for (uint32_t any = 0; peer == NET_NONE && any < judge->run->nodes.count; any++)
        is_met = is_met || is_answered(judge, node, call, any);
    if (!is_met)
        add(judge, wait, call_kind(call) == VPMT_CALL_SEND ? WAIT_SEND : WAIT_RECEIVE, peer);
}

/* Takes one thread's calls, which begin at `open`, and gives how many there are. */
static size_t add_thread(struct judge *judge, uint32_t node, const struct vpmt_open_call *open,
                         size_t most)
{
    const struct call_site site = rank_site(job_rank(judge->job, node), open->wait_site);
    const struct run_wait wait = {.process = open->waiter,
                                  .is_any = open->is_any,
                                  .link = NET_NONE,
                                  .source = names_text(&judge->run->texts, site.source)};
    const size_t first = judge->run->waits.count;
    bool is_one_met = false;
    size_t count = 0;
    for (; count < most && open[count].waiter == open->waiter; count++) {
        const size_t before = judge->run->waits.count;
        if (call_is_message(&open[count].call))
            add_message(judge, node, &open[count].call, wait);
        else
            add_absent_members(judge, node, &open[count], wait);
        is_one_met |= judge->run->waits.count == before;
    }
    if (judge->run->waits.count == first || (wait.is_any && is_one_met))
        add(judge, wait, WAIT_ARRIVAL, NET_NONE);
    return count;
}

static int by_waiter(const void *first, const void *second)
{
    const struct vpmt_open_call *a = first, *b = second;
    return a->waiter != b->waiter ? ORDER(a->waiter, b->waiter)
                                  : call_compare_beginnings(&a->call, &b->call);
}

static void describe(struct judge *judge, uint32_t node)
{
    struct rank *rank = judge->job->by_node[node];
    const struct summary *summary = &judge->job->table->members.items[node].summary;
    struct run_node *result = &judge->run->nodes.items[node];
    result->first_wait = judge->run->waits.count;
    array_sort(&rank->open, by_waiter);
    uint32_t threads = 0;
    for (size_t i = 0; i < rank->open.count;) {
        const bool is_awaited = rank->open.items[i].waiter;
        i += is_awaited ? add_thread(judge, node, &rank->open.items[i], rank->open.count - i) : 1;
        threads += is_awaited;
    }
    const bool is_young = !judge->has_halt && summary->end - summary->last_event < YOUNG_NS;
    const uint32_t source = threads ? 0 : rank_site(rank, rank->facts.last_site).source;
    if (threads == 0 || threads < rank->facts.threads || is_young)
        add(judge,
            (struct run_wait){.link = NET_NONE, .source = names_text(&judge->run->texts, source)},
            WAIT_UNKNOWN, NET_NONE);
    result->wait_count = judge->run->waits.count - result->first_wait;
}

bool waits_describe(const struct job *job, struct run *run)
{
    struct judge judge = {job, run, calloc(run->nodes.count, sizeof *judge.answers), false, false};
    const struct run old = *run;
    run->waits.items = NULL;
    run->waits.count = run->waits.capacity = 0;
    judge.failed = !judge.answers;
    for (uint32_t node = 0; node < run->nodes.count; node++)
        judge.has_halt |= run->nodes.items[node].status == NODE_HALTED;
    for (uint32_t node = 0; !judge.failed && node < run->nodes.count; node++) {
        struct run_node *result = &run->nodes.items[node];
        if (job_rank(job, node) && result->status == NODE_BLOCKED) {
            describe(&judge, node);
            continue;
        }
        const size_t first = result->first_wait;
        result->first_wait = run->waits.count;
        for (size_t i = 0; i < result->wait_count; i++)
            judge.failed |= !array_push(&run->waits, old.waits.items[first + i]);
    }
    free(old.waits.items);
    free(judge.answers);
    return !judge.failed;
}
