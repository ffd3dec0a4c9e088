#include "host/collect/decode/mpi/open_calls.h"

#include "base/units.h"

#include <stdlib.h>

/* Ranks are not killed at one instant, so a wait this short proves no hang. */
#define YOUNG_NS (100 * NS_PER_MS)

/* A cache: many ranks ask one the same, and an answer may take a pass over its log. */
struct answer {
    struct vpmt_call question;
    uint32_t count;
};

struct matcher {
    const struct job *job;
    struct node_table *table;
    struct answer *answers; /* by node */
    bool has_halt, failed;
};

static bool is_alike(const struct vpmt_call *call, const struct vpmt_call *like)
{
    return call_is_message(like)
               ? call_compare_streams(call, like) == 0
               : call_kind(call) == call_kind(like) && call->event.channel == like->event.channel;
}

/* How many calls like that one the rank has completed: in its stream, or on its communicator. */
static uint32_t count_complete(const struct matcher *matcher, uint32_t node,
                               const struct vpmt_call *like)
{
    struct answer *answer = &matcher->answers[node];
    if (is_alike(&answer->question, like))
        return answer->count;
    *answer = (struct answer){*like, 0};
    const struct rank *rank = job_rank(matcher->job, node);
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
static bool is_answered(const struct matcher *matcher, uint32_t node, const struct vpmt_call *call,
                        uint32_t peer)
{
    const struct rank *own = job_rank(matcher->job, node), *other = job_rank(matcher->job, peer);
    if (!other)
        return false;
    const uint32_t id = own->node->id;
    const bool is_send = call_kind(call) == VPMT_CALL_SEND;
    struct vpmt_call mirror = *call;
    mirror.event.what = is_send ? VPMT_CALL_RECEIVE : VPMT_CALL_SEND;
    mirror.event.peer = id;
    uint32_t earlier = 0, answers = 0;
    for (size_t i = 0; i < other->open.count; i++) {
        const struct vpmt_call *far = &other->open.items[i].call;
        answers += is_send ? can_take(far, call, id)
                           : far->event.peer == id && can_take(call, far, other->node->id);
    }
    if (is_wild(call))
        return answers > 0;
    for (size_t i = 0; i < own->open.count; i++)
        earlier += is_alike(&own->open.items[i].call, call) &&
                   call_compare_beginnings(&own->open.items[i].call, call) < 0;
    earlier += MAX(count_complete(matcher, node, call), call->event.serial);
    return answers + count_complete(matcher, peer, &mirror) > earlier;
}

/* A member that is in another function at that point has not joined this one. */
static bool has_joined(const struct matcher *matcher, uint32_t member, const struct vpmt_call *call,
                       const char *name)
{
    const struct rank *rank = job_rank(matcher->job, member);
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
    return is_beyond || count_complete(matcher, member, call) > call->event.serial;
}

static void add(struct matcher *matcher, struct run_wait wait, enum wait_kind kind, uint32_t peer)
{
    wait.kind = kind;
    wait.peer = peer;
    matcher->failed |= !array_push(&matcher->table->waits, wait);
}

static void add_absent_members(struct matcher *matcher, uint32_t node,
                               const struct vpmt_open_call *open, struct run_wait wait)
{
    const struct rank *rank = job_rank(matcher->job, node);
    const uint64_t size = rank->node->config.size, first = (uint64_t)open->group + 4;
    const uint32_t count =
        open->group && first <= size ? region_word(rank->node->region, open->group) : 0;
    if (count == 0 || first + 4 * (uint64_t)count > size) {
        add(matcher, wait, WAIT_UNKNOWN, NET_NONE);
        return;
    }
    const char *name = rank_site(rank, call_site(&open->call)).name;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t member = node_table_find(
            matcher->table, region_word(rank->node->region, (uint32_t)first + 4 * i));
        if (member == NET_NONE)
            add(matcher, wait, WAIT_UNKNOWN, NET_NONE);
        else if (!has_joined(matcher, member, &open->call, name))
            add(matcher, wait, WAIT_COLLECTIVE, member);
    }
}

/* A peer that is gone may never finish a transfer that it began. */
static void add_message(struct matcher *matcher, uint32_t node, const struct vpmt_call *call,
                        struct run_wait wait)
{
    const uint32_t peer = node_table_find(matcher->table, call->event.peer);
    bool is_matched = peer != NET_NONE && matcher->table->nodes.items[peer].status != NODE_HALTED &&
                      is_answered(matcher, node, call, peer);
    for (uint32_t any = 0; peer == NET_NONE && any < matcher->table->nodes.count; any++)
        is_matched = is_matched || is_answered(matcher, node, call, any);
    if (!is_matched)
        add(matcher, wait, call_kind(call) == VPMT_CALL_SEND ? WAIT_SEND : WAIT_RECEIVE, peer);
}

/* Takes one thread's calls, which begin at `open`, and gives how many there are. */
static size_t add_thread(struct matcher *matcher, uint32_t node, const struct vpmt_open_call *open,
                         size_t most)
{
    const struct call_site site = rank_site(job_rank(matcher->job, node), open->wait_site);
    const struct run_wait wait = {
        .process = open->waiter, .is_any = open->manner, .link = NET_NONE, .source = site.place};
    const size_t first = matcher->table->waits.count;
    bool is_one_matched = false;
    size_t count = 0;
    for (; count < most && open[count].waiter == open->waiter; count++) {
        const size_t before = matcher->table->waits.count;
        if (call_is_message(&open[count].call))
            add_message(matcher, node, &open[count].call, wait);
        else
            add_absent_members(matcher, node, &open[count], wait);
        is_one_matched |= matcher->table->waits.count == before;
    }
    if (matcher->table->waits.count == first || (wait.is_any && is_one_matched))
        add(matcher, wait, WAIT_ARRIVAL, NET_NONE);
    return count;
}

static int by_waiter(const void *first, const void *second)
{
    const struct vpmt_open_call *a = first, *b = second;
    return a->waiter != b->waiter ? ORDER(a->waiter, b->waiter)
                                  : call_compare_beginnings(&a->call, &b->call);
}

static void add_rank(struct matcher *matcher, uint32_t node)
{
    struct rank *rank = &matcher->job->ranks[node];
    const struct summary *summary = &rank->node->summary;
    struct decoded_node *result = rank->node;
    result->first_wait = matcher->table->waits.count;
    array_sort(&rank->open, by_waiter);
    uint32_t threads = 0;
    for (size_t i = 0; i < rank->open.count;) {
        const bool is_awaited = rank->open.items[i].waiter;
        i += is_awaited ? add_thread(matcher, node, &rank->open.items[i], rank->open.count - i) : 1;
        threads += is_awaited;
    }
    const bool is_young = !matcher->has_halt && summary->end - summary->last_event < YOUNG_NS;
    const char *place = threads ? "" : rank_site(rank, rank->facts.last_site).place;
    if (threads == 0 || threads < rank->facts.threads || is_young)
        add(matcher, (struct run_wait){.link = NET_NONE, .source = place}, WAIT_UNKNOWN, NET_NONE);
    result->wait_count = matcher->table->waits.count - result->first_wait;
}

bool open_calls_find_waits(const struct job *job)
{
    struct node_table *table = job->table;
    struct matcher matcher = {job, table,
                              .answers = calloc(table->nodes.count + 1, sizeof *matcher.answers)};
    matcher.failed = !matcher.answers;
    for (uint32_t node = 0; node < table->nodes.count; node++)
        matcher.has_halt |= table->nodes.items[node].status == NODE_HALTED;
    for (uint32_t node = 0; !matcher.failed && node < table->nodes.count; node++) {
        if (job_rank(job, node) && table->nodes.items[node].status == NODE_BLOCKED)
            add_rank(&matcher, node);
        else
            table->nodes.items[node].wait_count = 0;
    }
    free(matcher.answers);
    return !matcher.failed;
}
