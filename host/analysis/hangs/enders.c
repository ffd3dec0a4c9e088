#include "host/analysis/hangs/enders.h"

#include "host/analysis/hangs/evidence.h"
#include "host/trace/model/span.h"

uint32_t ender_only(const struct run *run, uint32_t node, const struct run_wait *wait)
{
    const struct run_object *object = run_object_of(run, node, wait->object);
    const bool is_mutex = object && object->kind == OBJECT_MUTEX;
    return (wait->awaited ? wait->awaited : is_mutex ? object->holder : 0) - 1;
}

struct use {
    bool is_other_half, is_related;
};

static struct use use_of_link(const struct run *run, uint32_t node, const struct run_wait *wait,
                              struct task_ref candidate)
{
    const struct net_bus *bus = run_bus_on(run, node, wait->link);
    const uint32_t link =
        bus ? run_link_to_bus(run, candidate.node, bus) : run_far_end(run, node, wait->link).link;
    const uint64_t lanes = link < NET_LINKS ? run_task(run, candidate)->lanes : 0;
    const bool sends = lanes && lanes >> LANE_OUTPUT(link) & 1;
    const bool receives = lanes && lanes >> LANE_INPUT(link) & 1;
    return (struct use){wait->kind == WAIT_SEND ? receives : sends, sends || receives};
}

static struct use use_of_object(const struct run *run, const struct run_wait *wait,
                                struct task_ref candidate)
{
    const struct run_object *object = wait->kind == WAIT_LOCAL
                                          ? run_object_of(run, candidate.node, wait->object)
                                          : run_far_object(run, wait);
    const struct run_user user = run_object_user(run, object, candidate.task);
    return (struct use){wait->gives ? user.takes : user.gives, false};
}

static struct use use_of(const struct run *run, uint32_t node, const struct run_wait *wait,
                         struct task_ref candidate)
{
    return wait->kind == WAIT_LOCAL || wait->far_object ? use_of_object(run, wait, candidate)
                                                        : use_of_link(run, node, wait, candidate);
}

bool ender_was_searched(const struct run *run, uint32_t node, const struct run_wait *wait,
                        struct task_ref candidate)
{
    if (candidate.task == NET_NONE || run_task(run, candidate)->reach == REACH_UNSEEN)
        return false;
    const struct run_object *object = run_object_of(run, node, wait->object);
    return wait->kind == WAIT_LOCAL ? object && object->kind == OBJECT_CHANNEL
                                    : wait->far_object || wait->link != NET_NONE;
}

bool ender_is_ruled_out(const struct run *run, uint32_t node, const struct run_wait *wait,
                        struct task_ref candidate)
{
    return ender_was_searched(run, node, wait, candidate) &&
           run_task(run, candidate)->reach == REACH_ALL &&
           run_task(run, candidate)->status == TASK_BLOCKED &&
           !use_of(run, node, wait, candidate).is_other_half;
}

static bool waits_for_others(const struct run *run, struct task_ref ref)
{
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    return waits.count > 0 &&
           (!wait_list_has(waits, WAIT_TIMER) || evidence_only_retries(run, ref));
}

enum ender_rank ender_rank_of(const struct run *run, struct task_ref waiter,
                              const struct run_wait *wait, struct task_ref candidate, bool is_stuck)
{
    const struct run_task *task = run_task(run, candidate);
    const struct run_object *object = run_object_of(run, waiter.node, wait->object);
    const uint32_t holder = wait->awaited ? wait->awaited : object ? object->holder : 0;
    if (holder && !wait->gives)
        return candidate.task + 1 == holder ? ENDER_KNOWN : ENDER_NONE;
    if (wait->awaited)
        return ENDER_NONE;
    if (candidate.node == waiter.node && candidate.task == waiter.task && task->kind != TASK_OTHERS)
        return ENDER_NONE;
    const struct use use = use_of(run, waiter.node, wait, candidate);
    if (use.is_other_half && task->status != TASK_FINISHED)
        return ENDER_KNOWN;
    if (use.is_other_half)
        return object && object->is_one_off && !wait->gives ? ENDER_ONCE_BUT_ENDED
                                                            : ENDER_KNOWN_BUT_ENDED;
    /* What a kernel's task waits for may come from an interrupt that has not yet been seen. */
    if (!run_node_runs_processes(run, candidate.node))
        return ENDER_UNLIKELY;
    if (task->status == TASK_FINISHED)
        return task->is_server ? ENDER_UNLIKELY : ENDER_ENDED;
    const bool is_routine = !is_stuck && evidence_is_routine(run, candidate);
    if (is_routine && (task->is_server || evidence_is_heartbeat(run, candidate)))
        return ENDER_UNLIKELY;
    if (use.is_related)
        return ENDER_RELATED;
    if (task->is_server)
        return ENDER_UNLIKELY;
    if (is_routine && waiter.task != NET_NONE && evidence_lateness(run, waiter) == VERY_LATE)
        return ENDER_ELSEWHERE;
    return is_routine || (!is_stuck && !evidence_is_old(run, candidate)) ||
                   !waits_for_others(run, candidate)
               ? ENDER_AT_WORK
               : ENDER_POSSIBLE;
}
