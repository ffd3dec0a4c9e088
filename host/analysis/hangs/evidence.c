#include "host/analysis/hangs/evidence.h"

#include "base/units.h"
#include "host/trace/model/span.h"

enum { FEWEST_TRIES = 3, FEWEST_WAKES = 3, FEW_USES = 4, MANY_USES = 8 };

#define LEAST_WAIT (10 * NS_PER_MS)
#define LEAST_FIRST_WAIT (100 * NS_PER_MS)

int64_t evidence_end(const struct run *run, uint32_t node)
{
    const int64_t log_end = run->nodes.items[node].log_end;
    return log_end == RUN_UNKNOWN ? run->duration : MIN(log_end, run->duration);
}

static int64_t waited(const struct run *run, struct task_ref ref)
{
    const int64_t since = task_waiting_since(run_task(run, ref));
    return since == RUN_UNKNOWN ? 0 : evidence_end(run, ref.node) - since;
}

bool evidence_is_old(const struct run *run, struct task_ref ref)
{
    return waited(run, ref) >= CLAMP(run->duration / 8, LEAST_WAIT, NS_PER_S);
}

enum lateness evidence_lateness(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    const int64_t length = waited(run, ref), usual = task->longest_wait;
    if (usual == RUN_UNKNOWN || !evidence_is_old(run, ref))
        return ON_TIME;
    if (task->uses >= MANY_USES &&
        length > CLAMP(run->duration / 2, LEAST_FIRST_WAIT, 5 * NS_PER_S) && length / 20 > usual)
        return VERY_LATE;
    /* A process is not meant to be left waiting, so it needs less of a past to be compared with. */
    const bool is_most_of_run = task->kind == TASK_PROCESS && length / 4 > usual &&
                                length > MAX(run->duration / 2, LEAST_FIRST_WAIT);
    if (is_most_of_run && length > NS_PER_S)
        return VERY_LATE;
    return is_most_of_run || (task->uses >= FEW_USES && length / 20 > usual) ? LATE : ON_TIME;
}

bool evidence_is_forgotten(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    const int64_t length = waited(run, ref);
    return task->uses >= MANY_USES && length > MAX(run->duration / 2, 5 * NS_PER_S) &&
           task->longest_wait != RUN_UNKNOWN && length / 1000 > task->longest_wait;
}

/* Whether it gives to some object from which one that could end its wait takes. */
static bool feeds_a_giver(const struct run *run, struct task_ref ref,
                          const struct run_object *awaited)
{
    for (size_t i = 0; awaited && i < awaited->user_count; i++) {
        const struct run_user *user = &run->lists.users.items[awaited->first_user + i];
        const struct wait_list waits = run_waits_of(run, ref.node, user->task);
        for (size_t j = 0; user->gives && user->task != ref.task && j < waits.count; j++)
            if (run_object_user(run, run_object_of(run, ref.node, waits.items[j].object), ref.task)
                    .gives)
                return true;
    }
    return false;
}

bool evidence_keeps_asking(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    if (!task->has_asked || task->tries < FEWEST_TRIES || task->wakes - task->tries < MANY_USES ||
        task->longest_wait <= 0)
        return false;
    for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++)
        if (wait->kind == WAIT_RECEIVE
                ? wait->link < NET_LINKS && task->lanes >> LANE_OUTPUT(wait->link) & 1
                : feeds_a_giver(run, ref, run_object_of(run, ref.node, wait->object)))
            return true;
    return false;
}

bool evidence_only_retries(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    return task->tries >= FEWEST_TRIES && evidence_lateness(run, ref) >= LATE &&
           (task->progress <= task->retry_since || evidence_keeps_asking(run, ref));
}

bool evidence_is_routine(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    const int64_t step = MAX(MAX(task->longest_sleep, task->longest_wait), task->longest_run);
    return task->wakes >= FEWEST_WAKES && task->status != TASK_FINISHED &&
           (evidence_end(run, ref.node) - task->since) / 2 <= step &&
           !evidence_only_retries(run, ref);
}

bool evidence_is_heartbeat(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    const int64_t end = evidence_end(run, ref.node);
    /* It sleeps once for every use or two, while a worker's pauses are far fewer. */
    const bool mostly_sleeps = !task->polls && task->wakes - task->uses >= task->uses * 2 / 5;
    return evidence_is_routine(run, ref) && task->longest_sleep > 0 &&
           (task->uses == 0 || end - task->progress > end / 2 || mostly_sleeps);
}
