#include "host/collect/decode/mpi/open_calls.h"

#include "base/units.h"
#include "host/collect/decode/mpi/call_words.h"
#include "host/collect/decode/mpi/needs.h"
#include "host/collect/decode/mpi/threads.h"

#include <stdlib.h>
#include <string.h>

/* Ranks are not killed at one instant, so a wait this short proves no hang. */
#define YOUNG_NS (100 * NS_PER_MS)

/* A library may have buffered a message of up to this size. */
#define LARGEST_EAGER_BYTES (64 << 10)

struct awaited {
    struct job_call call;
    struct need need;
};

struct waiter {
    const struct job *job;
    struct node_table *table;
    struct names *texts;
    bool has_halt, failed;
    ARRAY(struct job_call) open; /* of the present rank, in order */

    /* Of the present thread: */
    const struct rank *rank;
    ARRAY(struct awaited) calls;
    struct run_wait model;
};

static void add(struct waiter *waiter, struct run_wait wait, enum wait_kind kind, uint32_t peer)
{
    wait.kind = kind;
    wait.peer = peer;
    waiter->failed |= !array_push(&waiter->table->waits, wait);
}

static struct run_wait wait_for(struct waiter *waiter, const struct awaited *awaited)
{
    const struct vpmt_call *call = &awaited->call.record;
    struct buffer text = {0};
    if (call_is(call, VPMT_CALL_NONBLOCKING))
        word_site(&text, rank_site(waiter->rank, call_site(call)));
    word_arguments(&text, waiter->rank, call);
    if (awaited->need.remark.size > 0) {
        word_next(&text);
        buffer_add_text(&text, buffer_text(&awaited->need.remark));
    }
    struct run_wait wait = waiter->model;
    wait.call_detail = names_keep(waiter->texts, buffer_text(&text));
    waiter->failed |= text.failed;
    buffer_free(&text);
    return wait;
}

static void add_need(struct waiter *waiter, const struct awaited *awaited, uint32_t process,
                     bool is_any)
{
    struct run_wait wait = wait_for(waiter, awaited);
    wait.process = process;
    wait.is_any = is_any;
    for (size_t i = 0; i < awaited->need.peers.count; i++)
        add(waiter, wait, awaited->need.kind, awaited->need.peers.items[i]);
}

static bool needs_several(const struct need *need)
{
    return !need->is_any && need->peers.count > 1;
}

/* Each call that needs several peers is a further process, since any of those is enough. */
static void add_any(struct waiter *waiter)
{
    const struct awaited *calls = waiter->calls.items;
    for (size_t i = 0; i < waiter->calls.count; i++)
        if (!needs_several(&calls[i].need))
            add_need(waiter, &calls[i], waiter->model.process, true);
    for (size_t i = 0; i < waiter->calls.count; i++)
        if (needs_several(&calls[i].need))
            add_need(waiter, &calls[i], ++waiter->model.process, false);
}

static bool is_send(const struct awaited *awaited)
{
    return awaited->need.kind == WAIT_SEND;
}

/* MPI does not tell which of the calls that a thread waits for are complete. So while something
 * else holds it up, a small send is no reason to blame a further rank. */
static bool may_be_buffered(const struct waiter *waiter, const struct awaited *send)
{
    const struct vpmt_call *call = &send->call.record;
    const char *name = rank_site(waiter->rank, call_site(call)).name;
    if (!is_send(send) || call_bytes(call) > LARGEST_EAGER_BYTES || strcasestr(name, "ssend"))
        return false;
    bool has_other = false;
    for (size_t i = 0; i < waiter->calls.count; i++) {
        const struct awaited *other = &waiter->calls.items[i];
        if (!is_send(other) && other->call.record.event.peer == call->event.peer &&
            other->need.kind == WAIT_RECEIVE)
            return false;
        has_other |= !is_send(other);
    }
    return has_other;
}

/* Waits cannot need all of several choices. Beside others, a choice is widened to any node; and of
 * choices alone, the first stands for all. Neither makes a thread seem stuck that is not. */
static void add_all(struct waiter *waiter)
{
    const struct awaited *calls = waiter->calls.items, *choice = NULL;
    const size_t first = waiter->table->waits.count;
    for (size_t i = 0; i < waiter->calls.count; i++)
        if (!calls[i].need.is_any && !may_be_buffered(waiter, &calls[i]))
            add_need(waiter, &calls[i], waiter->model.process, false);
    const bool has_others = waiter->table->waits.count > first;
    for (size_t i = 0; i < waiter->calls.count; i++) {
        if (calls[i].need.is_any && has_others)
            add(waiter, wait_for(waiter, &calls[i]), calls[i].need.kind, NET_NONE);
        else if (calls[i].need.is_any && !choice)
            choice = &calls[i];
    }
    if (choice)
        add_need(waiter, choice, waiter->model.process, true);
}

/* Keeps those that have not been answered. */
static void add_calls(struct waiter *waiter, uint32_t node)
{
    struct awaited answered = {0};
    bool needs_all = true;
    for (size_t i = 0; i < waiter->open.count; i++) {
        const struct job_call *call = &waiter->open.items[i];
        if (!thread_awaits(&waiter->job->threads[node], call->open))
            continue;
        const struct call_site site = rank_site(waiter->rank, call->open->wait_site);
        waiter->model.call = site.name;
        waiter->model.source = site.place;
        waiter->model.polls |= call->open->manner == VPMT_POLLS;
        needs_all &= call->open->manner == VPMT_WAITS_FOR_ALL;
        struct awaited awaited = {*call, need_find(waiter->job, call, node)};
        waiter->failed |= awaited.need.failed;
        if (awaited.need.peers.count > 0 && array_push(&waiter->calls, awaited))
            continue;
        waiter->failed |= awaited.need.peers.count > 0;
        need_free(&awaited.need);
        answered.call = *call;
    }
    /* A test of all may be among polls, so one answer does not end those. */
    if (answered.call.open && (waiter->calls.count == 0 || (!needs_all && !waiter->model.polls)))
        add(waiter, wait_for(waiter, &answered), WAIT_ARRIVAL, NET_NONE);
    else if (needs_all)
        add_all(waiter);
    else
        add_any(waiter);
    while (waiter->calls.count > 0)
        need_free(&waiter->calls.items[--waiter->calls.count].need);
}

static void add_thread(struct waiter *waiter, uint32_t node)
{
    const struct thread *thread = &waiter->job->threads[node];
    struct decoded_node *result = thread->node;
    const struct call_site last = rank_site(waiter->rank, thread->facts.last_site);
    waiter->model = (struct run_wait){.link = NET_NONE,
                                      .source = last.place,
                                      .call = last.name,
                                      .call_detail = "",
                                      .polls = vpmt_wide_get(&thread->facts.poll_left) > 0};
    result->first_wait = waiter->table->waits.count;
    add_calls(waiter, node);
    waiter->failed |= !threads_add_waits(waiter->job, node, waiter->model);
    if (waiter->model.polls)
        result->since =
            rank_polled_since(waiter->rank, thread, thread->ring.count, thread->facts.last_site,
                              result->since, result->summary.end);
    const bool is_young = !waiter->has_halt && result->summary.end - result->since < YOUNG_NS;
    if (is_young && waiter->model.polls) { /* it may well work between its polls */
        waiter->table->waits.count = result->first_wait;
        result->status = NODE_RUNNING;
    } else if (waiter->table->waits.count == result->first_wait ||
               (is_young && waiter->table->waits.items[result->first_wait].kind != WAIT_ARRIVAL)) {
        waiter->model.call_detail = is_young ? "it had only just begun to wait" : "";
        waiter->model.process++;
        add(waiter, waiter->model, WAIT_UNKNOWN, NET_NONE);
    }
    result->wait_count = waiter->table->waits.count - result->first_wait;
}

static void add_rank(struct waiter *waiter, uint32_t number)
{
    const struct job *job = waiter->job;
    const struct rank *rank = waiter->rank = &job->ranks[number];
    const struct call_list *list = &job->lists[number];
    waiter->open.count = 0;
    for (uint32_t i = 0; rank->open.count > 0 && i < list->calls.count; i++)
        if (list->calls.items[i].place >= list->first_places[rank->threads.count])
            waiter->failed |= !array_push(&waiter->open, job_call(job, number, i));
    for (size_t i = 0; i < rank->threads.count; i++)
        if (job->threads[rank->threads.items[i]].node->status == NODE_BLOCKED)
            add_thread(waiter, rank->threads.items[i]);
}

bool open_calls_find_waits(const struct job *job, struct names *texts)
{
    struct node_table *table = job->table;
    struct waiter waiter = {job, table, .texts = texts};
    for (uint32_t node = 0; node < table->nodes.count; node++) {
        waiter.has_halt |= table->nodes.items[node].status == NODE_HALTED;
        table->nodes.items[node].wait_count = 0;
    }
    for (uint32_t rank = 0; rank < table->nodes.count; rank++)
        if (job_rank(job, rank))
            add_rank(&waiter, rank);
    free(waiter.open.items);
    free(waiter.calls.items);
    return !waiter.failed && !texts->failed;
}
