#include "host/collect/decode/mpi/threads.h"

#include "base/units.h"

#include <string.h>
#include <vpmt/rank_threads.h>

/* A listener runs for less than this part of the time, and of the time of the busiest thread. */
#define LISTENER_LOAD 0.05
#define LISTENER_SHARE 0.1

/* A sleeper seems to run for more than this part of the time, and uses its processor for less than
 * that. */
#define SLEEPER_LOAD 0.9
#define SLEEPER_USE 0.02

/* All zeros if it has none. */
static struct vpmt_local_wait local_of(const struct thread *thread)
{
    struct vpmt_local_wait local = {0};
    const struct region *region = thread->node->region;
    const uint32_t offset = thread->facts.local_wait;
    if (offset && offset + (uint64_t)sizeof local <= region->header.config.size)
        memcpy(&local, region->bytes + offset, sizeof local);
    return local;
}

static const struct thread *nth_thread(const struct job *job, const struct rank *rank, size_t index)
{
    return &job->threads[rank->threads.items[index]];
}

/* 0 if it is not known. */
static uint32_t team_of(const struct vpmt_local_wait *local)
{
    return local->level - 1 < VPMT_TEAM_LEVELS ? local->teams[local->level - 1] : 0;
}

static bool is_in_team(const struct vpmt_local_wait *local, uint32_t team)
{
    for (uint32_t i = 0; team && i < MIN(local->level, VPMT_TEAM_LEVELS); i++)
        if (local->teams[i] == team)
            return true;
    return false;
}

/* ---- Roles ---- */

static bool is_pooled(const struct job *job, const struct thread *thread)
{
    const struct vpmt_local_wait local = local_of(thread);
    const struct thread *leader = job_thread(job, job_node(job, thread->rank, local.leader));
    if (local.kind != VPMT_LOCAL_BARRIER || !team_of(&local) || !leader)
        return false;
    const struct vpmt_local_wait leading = local_of(leader);
    return !is_in_team(&leading, team_of(&local));
}

static double busy_of(const struct thread *thread)
{
    const struct summary *summary = &thread->node->summary;
    struct checkpoint cursor;
    if (!log_read_cursor(thread->node->region, &summary->processor.log, &cursor))
        return 0;
    struct log_reader reader =
        log_reader_at(thread->node->region, &summary->processor.log, &cursor);
    uint64_t busy = cursor.totals[0], rise = reader.time;
    while (log_next(&reader)) {
        busy += reader.state ? 0 : reader.time - rise;
        rise = reader.time;
    }
    return (double)(busy + (reader.state && summary->end > rise ? summary->end - rise : 0));
}

static double used_by(const struct thread *thread)
{
    return (double)local_of(thread).used_ms * NS_PER_MS;
}

/* A sleep counts as work, as it does for a rank. But a thread that does nothing else, as a
 * watchdog, must not make its rank seem busy. */
static bool only_sleeps(const struct rank *rank, const struct thread *first,
                        const struct thread *thread, double length)
{
    const struct vpmt_local_wait local = local_of(thread);
    const bool is_left = local.kind != VPMT_LOCAL_VACANT && rank->node->status == NODE_FINISHED;
    return thread != first && local.lives == 1 && used_by(thread) < SLEEPER_USE * length &&
           busy_of(thread) > SLEEPER_LOAD * length &&
           (is_left ||
            (busy_of(first) > LISTENER_LOAD * length && used_by(first) > busy_of(first) / 4));
}

static void find_listeners(const struct job *job, const struct rank *rank)
{
    const struct thread *first = nth_thread(job, rank, 0);
    const double length = (double)(rank->node->summary.end - rank->node->summary.start);
    double most = 0;
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread *thread = nth_thread(job, rank, i);
        const uint32_t traits = local_of(thread).traits;
        thread->node->only_listens =
            traits & VPMT_THREAD_BLIND ||
            (!(traits & VPMT_THREAD_IN_TEAM) && only_sleeps(rank, first, thread, length));
        most = thread->node->only_listens ? most : MAX(most, busy_of(thread));
    }
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread *thread = nth_thread(job, rank, i);
        thread->node->only_listens |=
            !(local_of(thread).traits & VPMT_THREAD_IN_TEAM) &&
            busy_of(thread) < MIN(LISTENER_LOAD * length, LISTENER_SHARE * most);
    }
}

void threads_find_listeners(const struct job *job)
{
    for (uint32_t rank = 0; rank < job->table->nodes.count; rank++)
        if (job_rank(job, rank) && job->ranks[rank].threads.count > 1)
            find_listeners(job, &job->ranks[rank]);
}

void threads_finish_idle(const struct job *job)
{
    for (uint32_t id = 0; id < job->table->nodes.count; id++) {
        const struct thread *thread = job_thread(job, id);
        if (!thread || decoded_has_stopped(thread->node) || thread->node->summary.is_running)
            continue;
        struct decoded_node *node = thread->node;
        const bool has_ended = local_of(thread).kind == VPMT_LOCAL_VACANT;
        if (!has_ended && !is_pooled(job, thread))
            continue;
        node->status = NODE_FINISHED;
        node->since = node->summary.last_event;
        if (!has_ended && job->ranks[thread->rank].node->status != NODE_FINISHED)
            node->reason = "it is idle until the next parallel region";
    }
}

/* ---- Waits ---- */

enum need { NEEDS_HOLDER, NEEDS_TEAM, NEEDS_ANY_OTHER };

static bool is_needed(enum need need, const struct vpmt_local_wait *own,
                      const struct vpmt_local_wait *other)
{
    const bool is_alongside = other->kind == own->kind && other->object == own->object;
    if (need == NEEDS_HOLDER)
        return own->kind == VPMT_LOCAL_JOIN
                   ? other->handle == own->object
                   : own->kind == VPMT_LOCAL_LOCK && own->holder && other->id == own->holder;
    if (need == NEEDS_TEAM)
        return own->kind == VPMT_LOCAL_BARRIER && !is_alongside && is_in_team(other, team_of(own));
    return !is_alongside;
}

/* Only a lock can be one that the thread itself holds, or that one which has ended does. */
static bool add_needed(const struct job *job, const struct thread *thread, enum need need,
                       struct run_wait wait)
{
    const struct rank *rank = &job->ranks[thread->rank];
    const struct vpmt_local_wait own = local_of(thread);
    wait.kind = WAIT_SIGNAL;
    wait.is_any = need == NEEDS_ANY_OTHER;
    for (size_t i = 0; i < rank->threads.count; i++) {
        const struct thread *other = nth_thread(job, rank, i);
        const struct vpmt_local_wait local = local_of(other);
        const bool is_out = other == thread || other->node->status == NODE_FINISHED;
        wait.peer = rank->threads.items[i];
        if ((!is_out || (need == NEEDS_HOLDER && own.kind == VPMT_LOCAL_LOCK)) &&
            is_needed(need, &own, &local) && !array_push(&job->table->waits, wait))
            return false;
    }
    return true;
}

bool threads_add_waits(const struct job *job, uint32_t node, struct run_wait model)
{
    const struct thread *thread = &job->threads[node];
    const struct rank *rank = &job->ranks[thread->rank];
    const struct vpmt_local_wait own = local_of(thread);
    const size_t first = job->table->waits.count;
    if (own.kind <= VPMT_LOCAL_VACANT || own.kind > VPMT_LOCAL_INPUT)
        return true;
    enum need need = NEEDS_HOLDER;
    for (; need <= NEEDS_ANY_OTHER && job->table->waits.count == first; need++)
        if (!add_needed(job, thread, need, model))
            return false;
    const bool is_exact = need <= NEEDS_ANY_OTHER;
    const bool has_unseen = rank->facts.unseen || rank->facts.threads > rank->threads.count;
    const bool is_open = own.flags & VPMT_LOCAL_SHARED || (has_unseen && !is_exact);
    if (!(own.flags & VPMT_LOCAL_TIMED) && !is_open && job->table->waits.count > first)
        return true;
    model.kind = own.flags & VPMT_LOCAL_TIMED ? WAIT_TIMER : is_open ? WAIT_UNKNOWN : WAIT_FOREVER;
    model.peer = NET_NONE;
    model.process += job->table->waits.count > first;
    return array_push(&job->table->waits, model);
}
