#include "host/analysis/hangs/hogs.h"

#include "base/units.h"
#include "host/analysis/hangs/evidence.h"
#include "host/trace/tasks.h"

#define STORM_SHARE 0.5
#define STORM_HZ 1000
#define STORM_WINDOW NS_PER_S
#define LEAST_STORM (20 * NS_PER_MS)
#define LEAST_SPIN (200 * NS_PER_MS)
#define LEAST_FIRST_SPIN NS_PER_S

static bool has_interrupts(const struct run *run, uint32_t node)
{
    for (uint32_t task = 0; task < run->nodes.items[node].tasks.count; task++)
        if (run_task_of(run, node, task)->kind == TASK_INTERRUPT)
            return true;
    return false;
}

/* A storm floods the rings, so its share is taken over as much of the end as has detail. It began
 * as long ago as its total takes at that share. */
static struct hog find_storm(const struct trace *trace, uint32_t node)
{
    const struct run *run = trace_run(trace);
    const uint32_t count = run->nodes.items[node].tasks.count;
    const int64_t end = evidence_end(run, node);
    int64_t busy[RUN_MOST_TASKS + 1], window = MIN(end / 2, STORM_WINDOW), known = 0;
    for (; window >= LEAST_STORM; window /= 2) {
        trace_task_usage(trace, node, end - window, end, busy);
        known = trace_usage(trace, node, end - window, end).known;
        if (busy[count] == 0 && known > window / 2)
            break;
    }
    for (uint32_t index = 0; index < count; index++) {
        const struct run_task *task = run_task_of(run, node, index);
        const double share = window >= LEAST_STORM ? (double)busy[index] / (double)known
                                                   : (double)task->busy / (double)MAX(end, 1);
        if (task->kind != TASK_INTERRUPT || share < STORM_SHARE)
            continue;
        const int64_t length = (int64_t)CLAMP((double)task->busy / share, 0, (double)end);
        if (length >= LEAST_STORM && task->switches >= length / (NS_PER_S / STORM_HZ))
            return (struct hog){HOG_STORM, {node, index}, {end - length, .length = length}, share};
    }
    return (struct hog){.kind = HOG_NONE};
}

/* Since it last woke. Only a task that starves others is suspect while it still sends and receives.
 */
static struct hog stretch_of(const struct run *run, struct task_ref ref, enum hog_kind kind,
                             bool counts_progress)
{
    const struct run_task *task = run_task(run, ref);
    const int64_t start = task->kind == TASK_INTERRUPT || task->kind == TASK_OTHERS
                              ? task->ready_since
                              : MAX(task->since, counts_progress ? task->progress : 0);
    return (struct hog){kind, ref,
                        .stretch = {start, evidence_end(run, ref.node) - start, task->longest_run,
                                    task->wakes >= STRETCHES_TO_COMPARE}};
}

/* The handler that was being served for longer than a moment, or else the task that it interrupted.
 */
static struct hog find_masker(const struct run *run, uint32_t node)
{
    struct hog found = {.kind = HOG_NONE};
    for (struct task_ref ref = {node, 0}; ref.task < run->nodes.items[node].tasks.count;
         ref.task++) {
        const struct run_task *task = run_task(run, ref);
        const bool is_handler = task->kind == TASK_INTERRUPT;
        const struct hog hog = stretch_of(run, ref, HOG_MASKS, true);
        if (task->status == TASK_RUNNING &&
            (!found.kind || (is_handler ? hog.stretch.length >= LEAST_STORM
                                        : run_task(run, found.ref)->kind == TASK_INTERRUPT &&
                                              found.stretch.length < LEAST_STORM)))
            found = hog;
    }
    return found;
}

static bool starves_any(const struct run *run, const struct hog *hog)
{
    for (uint32_t task = 0; task < run->nodes.items[hog->ref.node].tasks.count; task++)
        if (hog_starves(run, hog, task))
            return true;
    return false;
}

/* Where tasks share a processor, each one's stretches are short, and a long one soon stands out. */
struct hog hog_if_suspect(const struct run *run, struct hog hog)
{
    const bool is_shared = run->nodes.items[hog.ref.node].tasks.count > 1;
    return stretch_is_suspect(hog.stretch) && (!is_shared || hog.stretch.length >= LEAST_SPIN)
               ? hog
               : (struct hog){.kind = HOG_NONE};
}

static struct hog find_spinner(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    struct hog hog = stretch_of(run, ref, HOG_SPINS, false);
    const struct last_stretch whole = hog.stretch;
    const bool has_processor =
        task->status == TASK_RUNNING ||
        (task->status == TASK_READY && task->ready_since > whole.start + whole.length / 4 * 3);
    if (!has_processor || task->kind == TASK_OTHERS || task->since == RUN_UNKNOWN)
        return (struct hog){.kind = HOG_NONE};
    if (task->kind == TASK_INTERRUPT) /* the tick is nested in it, or the node has none */
        return (struct hog){.kind = HOG_NONE};
    const bool starves = starves_any(run, &hog);
    /* Processes are often one long computation from the start, with the others waiting for it. */
    const int64_t least = task->kind == TASK_PROCESS ? 5 * LEAST_FIRST_SPIN : LEAST_FIRST_SPIN;
    if (!whole.has_precedent && (starves || task->kind == TASK_JOB))
        hog.stretch.has_precedent = whole.length > MAX(whole.start, least);
    else if (!starves)
        hog = stretch_of(run, ref, HOG_SPINS, true);
    return hog_if_suspect(run, hog);
}

/* A process with no record of its own is judged by its node's, if it keeps a lower one ready. */
static struct hog find_urgent_spinner(const struct trace *trace, struct task_ref ref)
{
    const struct run *run = trace_run(trace);
    const struct run_task *task = run_task(run, ref);
    if (task->kind != TASK_PROCESS || task->status != TASK_RUNNING || task->since != RUN_UNKNOWN)
        return (struct hog){.kind = HOG_NONE};
    for (uint32_t index = 0; index < run->nodes.items[ref.node].tasks.count; index++) {
        const struct run_task *other = run_task_of(run, ref.node, index);
        if (other->status == TASK_READY && other->priority < task->priority)
            return hog_if_suspect(
                run,
                (struct hog){HOG_SPINS, ref, .stretch = history_last_stretch(trace, ref.node)});
    }
    return (struct hog){.kind = HOG_NONE};
}

struct hog hog_find(const struct trace *trace, uint32_t node)
{
    const struct run *run = trace_run(trace);
    const struct run_node *ended = &run->nodes.items[node];
    struct hog hog = {.kind = HOG_NONE};
    if (run_node_has_stopped(ended) || run_node_is_frozen(ended))
        return hog;
    if (has_interrupts(run, node))
        hog = find_storm(trace, node);
    if (!hog.kind && ended->has_lost_tick)
        return find_masker(run, node);
    for (uint32_t task = 0; !hog.kind && task < ended->tasks.count; task++)
        hog = find_spinner(run, (struct task_ref){node, task});
    for (uint32_t task = 0; !hog.kind && task < ended->tasks.count; task++)
        hog = find_urgent_spinner(trace, (struct task_ref){node, task});
    return hog;
}

bool hog_starves(const struct run *run, const struct hog *hog, uint32_t index)
{
    const uint32_t node = hog->ref.node;
    const struct run_task *task = run_task_of(run, node, index);
    const int64_t end = evidence_end(run, node);
    const int64_t middle = hog->stretch.start + hog->stretch.length / 2;
    if (!hog->kind || index == hog->ref.task || task->kind == TASK_INTERRUPT ||
        task->kind == TASK_OTHERS)
        return false;
    const bool has_timer = task->kind == TASK_JOB
                               ? task->status == TASK_IDLE && task->wakes > 0
                               : wait_list_has(run_waits_of(run, node, index), WAIT_TIMER);
    if (run->nodes.items[node].has_lost_tick)
        return has_timer || task->status == TASK_READY || task->status == TASK_RUNNING;
    if (task->status == TASK_READY)
        return task->ready_since <= middle;
    return has_timer && task->status != TASK_RUNNING && task->since <= middle &&
           task->longest_sleep > 0 && (end - task->since) / 4 > task->longest_sleep;
}
