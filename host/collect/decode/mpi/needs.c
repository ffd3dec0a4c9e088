/* Where the standard leaves it open whom a call waits for, any of those is taken to be enough, so
 * that no deadlock is claimed that some library would avoid. */
#include "host/collect/decode/mpi/needs.h"

#include "base/units.h"
#include "host/collect/decode/mpi/accesses.h"

#include <inttypes.h>
#include <stdlib.h>

struct finder {
    const struct job *job;
    const struct job_call *call;
    const struct rank *rank;
    const struct vpmt_communicator *communicator; /* or NULL */
    uint32_t waiter;
    struct need need;
};

static void add_node(struct finder *finder, uint32_t node)
{
    finder->need.failed |= !array_push(&finder->need.peers, node);
}

static void give_up(struct finder *finder)
{
    finder->need.kind = WAIT_UNKNOWN;
    finder->need.peers.count = 0;
    add_node(finder, NET_NONE);
}

/* A rank that the trace has no node for could be anyone. */
static void add_rank(struct finder *finder, uint32_t rank)
{
    add_node(finder, job_node(finder->job, rank, 0));
}

static void add_other_threads(struct finder *finder)
{
    for (size_t i = 0; i < finder->rank->threads.count; i++) {
        const uint32_t node = finder->rank->threads.items[i];
        if (node != finder->waiter && finder->job->threads[node].node->status != NODE_FINISHED)
            add_node(finder, node);
    }
}

static bool has_halted(const struct job *job, uint32_t rank)
{
    return job_rank(job, rank) && job->ranks[rank].node->status == NODE_HALTED;
}

/* A peer that is gone may never finish what it began. */
static bool has_answered(const struct job *job, struct match match)
{
    return match.presence == CALL_LOST ||
           (match.presence == CALL_FOUND &&
            !(has_halted(job, match.rank) && job_call(job, match.rank, match.number).open));
}

/* Its own group, or the other one of an intercommunicator. */
static struct members peers_of(const struct finder *finder)
{
    return rank_members(finder->rank, finder->communicator ? finder->communicator->peers
                                                           : finder->call->open->group);
}

/* ---- Messages and signals ---- */

static void find_any_source(struct finder *finder)
{
    const struct members members = peers_of(finder);
    if (!members.ranks || (members.count == finder->job->size && members.count > 2)) {
        add_node(finder, NET_NONE);
        return;
    }
    for (uint32_t i = 0; i < members.count; i++)
        if (members.ranks[i] == finder->call->rank)
            add_other_threads(finder);
        else
            add_rank(finder, members.ranks[i]);
}

/* A probe that had a message to find would have returned. An epoch is not complete while the call
 * that completes it is open. */
static bool is_answered(const struct job *job, const struct job_call *call)
{
    const uint32_t kind = call_kind(&call->record);
    if (kind == VPMT_CALL_PROBE ||
        (kind == VPMT_CALL_SEND && has_halted(job, call->record.event.peer)))
        return false;
    const struct match match = match_partner(job, call);
    const bool is_completing = kind == VPMT_CALL_AWAIT && match.presence == CALL_FOUND &&
                               call->record.event.tag == VPMT_WINDOW_COMPLETED &&
                               job_call(job, match.rank, match.number).open;
    return has_answered(job, match) && !is_completing;
}

static void find_partner(struct finder *finder, enum wait_kind kind)
{
    const struct job_call *call = finder->call;
    const uint32_t peer = call->record.event.peer;
    finder->need.kind = kind;
    finder->need.is_any = true;
    if (is_answered(finder->job, call))
        return;
    if (peer == VPMT_NO_PEER)
        find_any_source(finder);
    else if (peer == call->rank)
        add_other_threads(finder);
    else
        add_rank(finder, peer);
    if (finder->need.peers.count == 0)
        add_node(finder, finder->waiter);
}

/* ---- Collectives ---- */

static bool is_between_groups(const struct finder *finder)
{
    return finder->communicator && finder->communicator->own != finder->communicator->peers;
}

/* A member that is in another function at that point, or has another root, has not joined. */
static bool has_joined(struct finder *finder, uint32_t member)
{
    const struct job *job = finder->job;
    const struct vpmt_call *own = &finder->call->record;
    const struct match match = match_collective(job, member, own->event.channel, own->event.serial);
    if (match.presence != CALL_FOUND)
        return match.presence == CALL_LOST;
    const struct vpmt_call other = job_call(job, member, match.number).record;
    const char *name = rank_site(&job->ranks[member], call_site(&other)).name;
    const char *own_name = rank_site(finder->rank, call_site(own)).name;
    const bool is_other_call = *name && *own_name && name != own_name;
    const bool has_other_root = other.event.tag != own->event.tag && !is_between_groups(finder);
    struct buffer *remark = &finder->need.remark;
    if (remark->size == 0 && is_other_call)
        buffer_printf(remark, "where rank%" PRIu32 " called %s", member, name);
    else if (remark->size == 0 && has_other_root)
        buffer_printf(remark, "where rank%" PRIu32 " named rank%" PRIu32, member, other.event.tag);
    return !is_other_call && !has_other_root && has_answered(job, match);
}

static void add_absent(struct finder *finder, struct members members)
{
    for (uint32_t i = 0; i < members.count; i++)
        if (members.ranks[i] != finder->call->rank && !has_joined(finder, members.ranks[i]))
            add_rank(finder, members.ranks[i]);
}

/* What such a member has sent or taken will never add up to what this one waits for. */
static void add_unequal(struct finder *finder, struct members members)
{
    const struct vpmt_call *own = &finder->call->record;
    if (!finder->communicator || is_between_groups(finder) || own->event.peer & VPMT_UNEVEN)
        return;
    for (uint32_t i = 0; i < members.count; i++) {
        const uint32_t member = members.ranks[i];
        const struct match match =
            match_collective(finder->job, member, own->event.channel, own->event.serial);
        const struct vpmt_call other = match.presence == CALL_FOUND
                                           ? job_call(finder->job, member, match.number).record
                                           : *own;
        if (call_bytes(&other) == call_bytes(own))
            continue;
        if (finder->need.peers.count == 0)
            buffer_printf(&finder->need.remark, "with %s where rank%" PRIu32 " has %s",
                          format_size(call_bytes(own)).text, member,
                          format_size(call_bytes(&other)).text);
        add_rank(finder, member);
    }
}

static void find_members(struct finder *finder)
{
    const struct vpmt_call *own = &finder->call->record;
    const struct members peers = peers_of(finder);
    const bool is_root = own->event.tag == finder->call->rank;
    const enum vpmt_pattern pattern = call_pattern(own);
    struct need *need = &finder->need;
    need->kind = WAIT_COLLECTIVE;
    if (!peers.ranks) {
        give_up(finder);
        return;
    }
    if (pattern == VPMT_NEEDS_ALL || (pattern == VPMT_ROOT_NEEDS_ALL && is_root))
        add_absent(finder, peers);
    else if (pattern == VPMT_NEEDS_ROOT && own->event.tag != VPMT_NO_PEER)
        add_absent(finder, (struct members){&own->event.tag, 1});
    else
        add_absent(finder, rank_needed_members(finder->rank, own));
    if (need->peers.count > 0)
        return;
    need->is_any = true;
    add_absent(finder, peers);
    if (is_between_groups(finder))
        add_absent(finder, rank_members(finder->rank, finder->communicator->own));
    if (need->peers.count == 0)
        add_unequal(finder, peers);
}

/* ---- Windows ---- */

/* A library may grant a lock only when it is needed, so one that waits for it may not have it. */
static bool holds_lock(const struct finder *finder, const struct rank *rank)
{
    const struct vpmt_event *own = &finder->call->record.event;
    bool holds = false;
    for (size_t i = 0; i < rank->open.count; i++) {
        const struct vpmt_call *other = &rank->open.items[i].call;
        if (call_kind(other) != VPMT_CALL_ACCESS || !accesses_conflict(&other->event, own))
            continue;
        if (!(other->event.tag & VPMT_ACCESS_HOLDS) && rank->node->status != NODE_HALTED)
            return false;
        holds |= other->event.tag & VPMT_ACCESS_HOLDS;
    }
    return holds;
}

static bool is_outside_mpi(const struct job *job, uint32_t number)
{
    const struct rank *rank = job_rank(job, number);
    for (size_t i = 0; rank && i < rank->threads.count; i++)
        if (job->threads[rank->threads.items[i]].node->status == NODE_BLOCKED)
            return false;
    return true;
}

static void find_holders(struct finder *finder)
{
    const struct job *job = finder->job;
    const struct vpmt_event *own = &finder->call->record.event;
    const struct members members = peers_of(finder);
    finder->need.kind = WAIT_SIGNAL;
    finder->need.is_any = true;
    if (!members.ranks) {
        give_up(finder);
        return;
    }
    for (uint32_t i = 0; i < members.count; i++) {
        const struct rank *rank = job_rank(job, members.ranks[i]);
        if (rank && rank != finder->rank && holds_lock(finder, rank))
            add_rank(finder, members.ranks[i]);
    }
    if (finder->need.peers.count > 0)
        buffer_printf(&finder->need.remark, "locked by rank%" PRIu32, finder->need.peers.items[0]);
    if (finder->need.peers.count > 0 && own->tag & VPMT_ACCESS_LOCKS)
        return;
    for (uint32_t i = 0; i < members.count; i++) {
        const uint32_t member = members.ranks[i];
        if ((own->peer == member || own->peer == VPMT_NO_PEER) && is_outside_mpi(job, member) &&
            !(job_rank(job, member) && holds_lock(finder, &job->ranks[member])))
            add_rank(finder, member);
    }
}

struct need need_find(const struct job *job, const struct job_call *call, uint32_t waiter)
{
    const struct rank *rank = &job->ranks[call->rank];
    struct finder finder = {job, call, rank, rank_communicator(rank, call->record.event.channel),
                            .waiter = waiter};
    switch (call_kind(&call->record)) {
    case VPMT_CALL_SEND:
        find_partner(&finder, WAIT_SEND);
        break;
    case VPMT_CALL_RECEIVE:
    case VPMT_CALL_PROBE:
        find_partner(&finder, WAIT_RECEIVE);
        break;
    case VPMT_CALL_AWAIT:
        find_partner(&finder, WAIT_SIGNAL);
        break;
    case VPMT_CALL_COLLECTIVE:
        find_members(&finder);
        break;
    case VPMT_CALL_ACCESS:
        find_holders(&finder);
        break;
    default: /* a request for something else, which needs no other rank */
        if (call->open->manner != VPMT_WAITS_FOR_ALL)
            give_up(&finder);
    }
    finder.need.is_any &= finder.need.peers.count > 1;
    finder.need.failed |= finder.need.remark.failed;
    return finder.need;
}

void need_free(struct need *need)
{
    free(need->peers.items);
    buffer_free(&need->remark);
}
