/* Where tasks share nothing, one pass in the order of the steps does it. Otherwise a step is taken
 * up once what it follows is done, and processors and resources decide in order of time. */
#include "host/analysis/replay/replay.h"

#include "host/analysis/replay/farm.h"
#include "host/analysis/replay/run_end.h"
#include "host/analysis/replay/scheduler.h"
#include "host/analysis/replay/stocks.h"
#include "host/trace/time_queue.h"

#include <stdlib.h>

#define NOT_YET (-1)
#define LAST_PART 0.1 /* of the window, in which a resource may run out as its giver is cut off */

/* What may follow a step: the next in its chain, and the list of those whose cause it is. */
struct successors {
    uint32_t next, dependent, sibling;
};

struct processor {
    struct scheduler scheduler;
    int64_t due; /* of its entry in the queue; any other is stale */
    bool is_deciding;
};

struct replay {
    const struct event_graph *graph;
    const struct step *steps;
    const struct speeds *speeds;
    enum replay_mode mode;
    struct replay_memory *memory;
    const struct successors *successors;
    int64_t *times;
    struct processor *processors; /* by node */
    struct stocks stocks;
    ARRAY(uint32_t) runnable;
    time_queue queue; /* of steps on resources, and after those of processors */
    uint64_t count;
    bool failed;
};

static bool is_free(const struct resource *resource, enum replay_mode mode)
{
    return mode != REPLAY_SAME_ORDER &&
           resource->is_free != (resource->is_a_choice && mode == REPLAY_OTHER_ORDER);
}

bool replay_needs_queue(const struct event_graph *graph, enum replay_mode mode)
{
    for (size_t i = 0; i < graph->resources.count; i++)
        if (is_free(&graph->resources.items[i], mode) && graph->resources.items[i].is_used)
            return true;
    for (size_t node = 0; node < graph->run->nodes.count; node++)
        if (graph->nodes[node].is_shared)
            return true;
    return false;
}

static bool uses_stock(const struct replay *replay, const struct step *step)
{
    return (step->kind == STEP_ACQUIRE || step->kind == STEP_RELEASE) &&
           is_free(&replay->graph->resources.items[step->argument], replay->mode);
}

static bool needs_cause(const struct replay *replay, const struct step *step)
{
    return step_has_awaited_cause(step) &&
           !(step->kind == STEP_ACQUIRE && uses_stock(replay, step));
}

static inline int64_t work_length(const struct replay *replay, const struct step *step,
                                  int64_t start)
{
    const struct interval detail = replay->graph->detail;
    const int64_t inside = MAX(MIN(step->end, detail.end) - MAX(start, detail.start), 0);
    return time_after(step->end - start - inside,
                      scale_time(inside, speeds_factor(replay->speeds, replay->graph, step)));
}

static inline int64_t transfer_length(const struct speeds *speeds, int64_t length, int64_t latency)
{
    if (length <= 0)
        return length;
    latency = MIN(latency, length);
    return time_after(scale_time(latency, speeds->latency),
                      scale_time(length - latency, speeds->bytes));
}

static inline int64_t wait_end(const struct replay *replay, const struct step *step, int64_t start,
                               int64_t now)
{
    int64_t flight = (int64_t)step->flight, rest = step->end - start;
    if (step->cause)
        rest = step->end - MAX(start, replay->steps[step->cause].end + flight);
    if (step->kind == STEP_WAIT && step->end <= replay->graph->detail.end) {
        flight = transfer_length(replay->speeds, flight, step->latency);
        rest = transfer_length(replay->speeds, rest, step->flight > 0 ? 0 : step->latency);
    }
    const int64_t arrival = step->cause ? time_after(replay->times[step->cause], flight) : now;
    return time_after(MAX(now, arrival), rest);
}

static int64_t count_tries(int64_t length, int64_t period)
{
    return length / period + (length % period > 0);
}

static int64_t poll_end(const struct replay *replay, const struct step *step, int64_t start,
                        int64_t now)
{
    const int64_t began = replay->steps[step->cause].end, begins = replay->times[step->cause];
    const int64_t period = MAX((int64_t)step->flight, 1);
    const int64_t work = MIN(step->argument, period);
    const int64_t new_period =
        MAX(period - work + scale_time(work, replay->speeds->tasks[step->task]), 1);
    const double more = (double)count_tries(now - begins, new_period) * (double)new_period -
                        (double)count_tries(start - began, period) * (double)period;
    return MAX(now, time_after(begins, (int64_t)fmin((double)(step->end - began) + more, 0x1p62)));
}

static bool is_periodic(const struct replay *replay, const struct step *step)
{
    const struct graph_task *task = &replay->graph->tasks[step->task];
    return step_wakes_at_set_time(step) &&
           task->is_periodic != (task->may_be_periodic && replay->mode == REPLAY_OTHER_TIMERS);
}

/* For a step that waits for no processor or resource. */
static inline __attribute__((always_inline)) int64_t find_end(const struct replay *replay,
                                                              const struct step *step)
{
    const int64_t start = replay->steps[step->previous].end, now = replay->times[step->previous];
    if (step->end <= replay->graph->detail.start)
        return step->end;
    switch (step->kind) {
    case STEP_WORK:
        return time_after(now, work_length(replay, step, start));
    case STEP_WAIT:
    case STEP_ACQUIRE:
    case STEP_RELEASE:
    case STEP_WOKEN:
        return wait_end(replay, step, start, now);
    case STEP_POLL:
        return poll_end(replay, step, start, now);
    case STEP_READY:
        return now;
    case STEP_QUEUE:
        return replay->mode == REPLAY_SAME_ORDER ? time_after(now, step->end - start) : now;
    default:
        return is_periodic(replay, step) ? MAX(now, step->end + (int64_t)step->flight)
                                         : time_after(now, step->end - start);
    }
}

static inline void count_step(struct replay *replay)
{
    if (graph_sets_aside(replay->graph, ++replay->count)) {
        spool_set_aside(&replay->memory->times);
        spool_set_aside(&replay->memory->successors);
    }
}

static inline void make_runnable(struct replay *replay, uint32_t index)
{
    __builtin_prefetch(&replay->successors[index]);
    replay->failed |= !array_push(&replay->runnable, index);
}

static void schedule(struct replay *replay, uint32_t node, int64_t time)
{
    struct processor *processor = &replay->processors[node];
    const bool has_jobs = processor->scheduler.running.step || processor->scheduler.jobs.count > 0;
    const bool is_endless = time == INT64_MAX && processor->scheduler.running.step &&
                            processor->scheduler.running.polls_until == INT64_MAX;
    if (!has_jobs || is_endless || (processor->due != NOT_YET && processor->due <= time))
        return;
    processor->due = time;
    replay->failed |= !time_queue_add(&replay->queue, (struct due){time, UINT64_MAX, node});
}

/* Tries with work between them take turns with the node's other tasks. */
static void begin_poll(struct replay *replay, uint32_t index)
{
    const struct event_graph *graph = replay->graph;
    const struct step *step = &replay->steps[index];
    const uint32_t node = graph_node_of(graph, step);
    struct processor *processor = &replay->processors[node];
    if (step->kind != STEP_POLL || (float)step->argument < step->flight ||
        !graph->nodes[node].is_shared || step->end <= graph->detail.start)
        return;
    const struct job job = {replay->times[step->cause],
                            INT64_MAX,
                            MAX(scale_time(step->argument, replay->speeds->tasks[step->task]), 1),
                            index,
                            step->task,
                            .polls_until = INT64_MAX};
    replay->failed |= !array_push(&processor->scheduler.jobs, job);
    if (!processor->is_deciding)
        schedule(replay, node, scheduler_next_time(&processor->scheduler));
}

/* False unless it has been taking turns. */
static bool end_poll(struct replay *replay, uint32_t index)
{
    const struct step *step = &replay->steps[index];
    const uint32_t node = graph_node_of(replay->graph, step);
    struct processor *processor = &replay->processors[node];
    const bool is_there =
        scheduler_end_poll(&processor->scheduler, index, replay->times[step->previous]);
    if (is_there && !processor->is_deciding)
        schedule(replay, node, scheduler_next_time(&processor->scheduler));
    return is_there;
}

static void finish(struct replay *replay, uint32_t index, int64_t time)
{
    const struct step *steps = replay->steps, *step = &steps[index];
    const struct successors own = replay->successors[index];
    int64_t *times = replay->times;
    times[index] = step->end <= replay->graph->detail.start ? step->end : time;
    if (own.next &&
        (!needs_cause(replay, &steps[own.next]) || times[steps[own.next].cause] != NOT_YET))
        make_runnable(replay, own.next);
    if (replay->graph->has_busy_polls && own.next &&
        steps[replay->successors[own.next].next].cause == index)
        begin_poll(replay, replay->successors[own.next].next);
    for (uint32_t i = own.dependent; i; i = replay->successors[i].sibling)
        if (needs_cause(replay, &steps[i]) && times[steps[i].previous] != NOT_YET)
            make_runnable(replay, i);
    count_step(replay);
}

static void ask_for_processor(struct replay *replay, uint32_t index, uint32_t node)
{
    const struct step *steps = replay->steps, *step = &steps[index];
    const struct run_task *task = graph_run_task(replay->graph, step->task);
    struct scheduler *scheduler = &replay->processors[node].scheduler;
    uint32_t woke = step->previous;
    while (steps[woke].kind == STEP_READY)
        woke = steps[woke].previous;
    const enum step_kind before = steps[step->previous].kind;
    const bool is_thread = task && task->kind == TASK_THREAD;
    const struct job job = {
        replay->times[step->previous],
        work_length(replay, step, steps[step->previous].end),
        scale_time(replay->graph->tasks[step->task].quantum, replay->speeds->tasks[step->task]),
        index,
        step->task,
        is_thread                              ? task->priority
        : task && task->kind == TASK_INTERRUPT ? UINT32_MAX
                                               : 0,
        replay->times[woke] == steps[woke].end,
        before == STEP_WORK ||
            (before == STEP_SLEEP && steps[step->previous].argument >= SLEEP_IF_EARLY) ||
            (is_thread && (before == STEP_RELEASE || before == STEP_ACQUIRE)) ||
            before == STEP_POLL,
        .polls_until = 0};
    const struct successors own = replay->successors[index];
    __builtin_prefetch(&steps[own.next]); /* for when it is done */
    __builtin_prefetch(&steps[own.dependent]);
    replay->failed |= !array_push(&scheduler->jobs, job);
    if (replay->processors[node].is_deciding)
        return;
    schedule(replay, node, scheduler_next_time(scheduler));
}

static void take_up_runnable(struct replay *replay)
{
    const struct event_graph *graph = replay->graph;
    while (replay->runnable.count > 0 && !replay->failed) {
        const uint32_t index = replay->runnable.items[--replay->runnable.count];
        const struct step *step = &replay->steps[index];
        if (step->kind == STEP_WORK && graph->nodes[graph_node_of(graph, step)].is_shared &&
            step->end > graph->detail.start) {
            ask_for_processor(replay, index, graph_node_of(graph, step));
        } else if (uses_stock(replay, step)) {
            const int64_t time =
                step->kind == STEP_ACQUIRE ? replay->times[step->previous] : find_end(replay, step);
            replay->failed |= !time_queue_add(&replay->queue, (struct due){time, index, index});
        } else if (step->kind != STEP_POLL || !end_poll(replay, index)) {
            finish(replay, index, find_end(replay, step));
        }
    }
}

static void use_stock(struct replay *replay, uint32_t index, int64_t now)
{
    const uint32_t waiter = stocks_use(&replay->stocks, index);
    replay->failed |= replay->stocks.failed;
    if (waiter)
        finish(replay, waiter, MAX(now, replay->times[replay->steps[waiter].previous]));
    if (replay->steps[index].kind == STEP_RELEASE)
        finish(replay, index, now);
}

static void run_processor(struct replay *replay, uint32_t node, int64_t now)
{
    struct processor *processor = &replay->processors[node];
    if (processor->due != now)
        return;
    struct scheduler *scheduler = &processor->scheduler;
    bool more_may_get_ready;
    do { /* many turns take no time, and need not go through the queue */
        const uint32_t done = scheduler_finish(scheduler, now);
        if (done) {
            processor->is_deciding = true;
            finish(replay, done, now);
            take_up_runnable(replay);
            processor->is_deciding = false;
        }
        const struct due *first = replay->queue.count > 0 ? replay->queue.items : NULL;
        more_may_get_ready = first && first->time <= now && first->order != UINT64_MAX;
        if (!more_may_get_ready)
            scheduler_dispatch(scheduler, now);
    } while (!more_may_get_ready && scheduler->running.step && scheduler->running.left <= 0 &&
             !replay->failed);
    processor->due = NOT_YET;
    schedule(replay, node, more_may_get_ready ? now : scheduler_next_time(scheduler));
}

/* Lets every task that still waits for a resource go on as it did. False if none does. */
static bool end_standstill(struct replay *replay, struct replay_result *result)
{
    const struct interval window = replay->graph->window;
    bool has_waiter = false;
    for (uint32_t i = 0; i < replay->graph->resources.count; i++) {
        for (uint32_t index; (index = stocks_give_up(&replay->stocks, i)); has_waiter = true) {
            const struct step *step = &replay->steps[index];
            result->is_sound &=
                (double)(window.end - step->end) <= LAST_PART * (double)(window.end - window.start);
            finish(replay, index,
                   time_after(replay->times[step->previous],
                              step->end - replay->steps[step->previous].end));
        }
    }
    return has_waiter;
}

static void run_queue(struct replay *replay, struct replay_result *result)
{
    const struct event_graph *graph = replay->graph;
    for (uint32_t i = 1; i < graph->step_count; i++) {
        replay->times[i] = NOT_YET;
        count_step(replay);
    }
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        replay->processors[node].due = NOT_YET;
        replay->failed |= !array_push(&replay->runnable, graph->tasks[node].first);
    }
    do {
        for (take_up_runnable(replay); replay->queue.count > 0 && !replay->failed;
             take_up_runnable(replay)) {
            const struct due due = replay->queue.items[0];
            time_queue_remove_first(&replay->queue);
            (due.order == UINT64_MAX ? run_processor : use_stock)(replay, (uint32_t)due.what,
                                                                  due.time);
        }
    } while (!replay->failed && end_standstill(replay, result) && result->is_sound);
}

/* A later step with the same previous one has replaced the steps of a poll. */
static bool find_successors(struct replay *replay, struct error *error)
{
    const struct event_graph *graph = replay->graph;
    struct spool *spool = &replay->memory->successors;
    const bool is_known = spool->data;
    if (!spool_grow(spool, graph->step_count * sizeof(struct successors), error))
        return false;
    struct successors *successors = spool->data;
    for (uint32_t i = 1; !is_known && i < graph->step_count; i++) {
        const struct step *step = &graph->steps[i];
        successors[step->previous].next = i;
        if (step_has_awaited_cause(step)) {
            successors[i].sibling = successors[step->cause].dependent;
            successors[step->cause].dependent = i;
        }
        count_step(replay);
    }
    replay->successors = successors;
    return true;
}

static bool run_in_order_of_time(struct replay *replay, struct replay_result *result)
{
    const struct event_graph *graph = replay->graph;
    replay->processors = calloc(graph->run->nodes.count, sizeof *replay->processors);
    replay->stocks = stocks_open(graph);
    replay->failed = !replay->processors || replay->stocks.failed;
    if (!replay->failed)
        run_queue(replay, result);
    for (size_t node = 0; replay->processors && node < graph->run->nodes.count; node++)
        free(replay->processors[node].scheduler.jobs.items);
    free(replay->processors);
    stocks_free(&replay->stocks);
    free(replay->runnable.items);
    free(replay->queue.items);
    return !replay->failed;
}

bool replay_run(struct replay_result *result, struct replay_memory *memory,
                const struct event_graph *graph, const struct speeds *speeds, enum replay_mode mode,
                struct error *error)
{
    if (!spool_grow(&memory->times, graph->step_count * sizeof(int64_t), error))
        return false;
    struct replay replay = {graph, graph->steps, speeds, mode, memory, .times = memory->times.data};
    *result = (struct replay_result){.is_sound = true};
    replay.times[0] = graph->window.start;
    if (!replay_needs_queue(graph, mode)) {
        for (uint32_t i = 1; i < graph->step_count; i++) {
            replay.times[i] = find_end(&replay, &graph->steps[i]);
            count_step(&replay);
        }
    } else if (!find_successors(&replay, error)) {
        return false;
    } else if (!run_in_order_of_time(&replay, result)) {
        return fail_memory(error);
    }
    result->end = run_end_find(graph, replay.times, &result->possible_ends);
    if (graph->farmer && result->is_sound)
        result->imbalance = farm_find_imbalance(graph, replay.times);
    return true;
}
