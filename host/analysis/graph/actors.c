#include "host/analysis/graph/actors.h"

#include "base/units.h"

#define SHORTEST_TIMER (20 * NS_PER_US) /* a shorter pause may be just the cost of waking */
#define FEWEST_TRIES 4
#define HEARTBEAT_PART 8 /* a process that works for more of its time is no mere heartbeat */
#define BRIEF_PART                                                                                 \
    256 /* work that is so much shorter than the idling before it does not end that */

static __attribute__((noinline)) bool make_room(struct builder *builder)
{
    struct event_graph *graph = builder->graph;
    if (graph->step_count == UINT32_MAX && !builder->failed)
        builder->failed = !fail(builder->error, "the run has over 4 billion steps of work and "
                                                "waiting; choose a part with --from and --to");
    builder->failed =
        builder->failed ||
        !spool_grow(&graph->spool, ((size_t)graph->step_count + 1) * sizeof(struct step),
                    builder->error);
    graph->steps = graph->spool.data;
    builder->room =
        builder->failed ? 0 : (uint32_t)MIN(graph->spool.size / sizeof(struct step), UINT32_MAX);
    return !builder->failed;
}

static float round_down(int64_t time)
{
    const float near = (float)time;
    return (double)near < 0x1p63 && (int64_t)near <= time ? near : nextafterf(near, -INFINITY);
}

static inline __attribute__((always_inline)) uint32_t store_step(struct builder *builder,
                                                                 const struct new_step *step)
{
    struct event_graph *graph = builder->graph;
    const uint32_t index = graph->step_count;
    if (index >= builder->room && !make_room(builder))
        return 0;
    struct step stored = {step->end,
                          step->previous,
                          step->cause == step->previous && step->kind != STEP_POLL ? 0
                                                                                   : step->cause,
                          .argument = step->argument,
                          .waited = step->waited,
                          .task = step->task % GRAPH_MOST_TASKS,
                          .kind = step->kind % 16U,
                          .peer = step->peer % 4U};
    /* Only a clock's error can put a cause after its effect. */
    const int64_t flight = step_has_awaited_cause(&stored)
                               ? MIN(step->flight, step->end - end_of(builder, step->cause))
                               : step->flight;
    stored.flight = flight ? round_down(flight) : 0;
    if (step->kind == STEP_RELEASE)
        stored.offerer = step->offerer;
    if (step->kind == STEP_ACQUIRE)
        graph->resources.items[step->argument].is_used = true;
    graph->steps[index] = stored;
    graph_sets_aside(graph, ++graph->step_count);
    return index;
}

uint32_t builder_add_step(struct builder *builder, struct new_step step)
{
    return store_step(builder, &step);
}

uint32_t builder_add_resource(struct builder *builder, struct resource resource)
{
    builder_check_memory(builder, array_push(&builder->graph->resources, resource));
    return builder->failed ? 0 : (uint32_t)builder->graph->resources.count - 1;
}

static void add_unseen(struct node_time *result, int64_t start, int64_t end)
{
    result->blind_since = start > result->unseen.end ? start : result->blind_since;
    result->unseen =
        (struct interval){MIN(result->unseen.start, start), MAX(result->unseen.end, end)};
}

void node_pass_time(struct node *node, int64_t time)
{
    struct node_time *result = node->result;
    const int64_t length = time - node->time;
    if (length <= 0)
        return;
    if (node->is_busy) {
        result->totals[TIME_WORK] += length;
        node->transferred = length > node->transferred / BRIEF_PART ? 0 : node->transferred;
    } else if (node->has_stopped && node->span_value < SPAN_OVERVIEW) {
        result->totals[TIME_ENDED] += length;
    } else if (node->is_blind) {
        result->totals[TIME_NO_DETAIL] += length;
        add_unseen(result, node->time, time);
    } else {
        node->unclaimed += length;
    }
    node->idle_end = node->is_busy ? node->idle_end : time;
    node->time = time;
}

/* It is taken to lie all together, up to when the node was last idle. */
int64_t node_claim(struct node *node, enum time_kind kind, int64_t start, int64_t end)
{
    const int64_t length =
        CLAMP(node->unclaimed - MAX(node->idle_end - end, 0), 0, MAX(end - start, 0));
    node->unclaimed -= length;
    node->result->totals[kind] += length;
    return length;
}

int64_t node_claim_rest(struct node *node)
{
    return node_claim(node, TIME_SLEEP, 0, NEVER);
}

struct actor *node_actor(const struct builder *builder, const struct node *node, uint32_t index)
{
    struct actor *own = node->is_split && index < node->facts->tasks.count
                            ? &builder->actors[graph_task_of(builder->graph, node->id, index)]
                            : NULL;
    return own && own->node ? own : &builder->actors[node->id];
}

static inline __attribute__((always_inline)) uint32_t
append(struct builder *builder, struct actor *actor, struct new_step step)
{
    step.previous = actor->last;
    step.end = actor->time = MAX(step.end, actor->time);
    step.task = step.task ? step.task : actor->task;
    actor->last = store_step(builder, &step);
    actor->is_at_point = false;
    return actor->last;
}

uint32_t actor_add(struct builder *builder, struct actor *actor, struct new_step step)
{
    return append(builder, actor, step);
}

static void add_work(struct builder *builder, struct actor *actor, uint32_t task)
{
    const struct node *node = actor->node;
    const struct node_logs *logs = node->logs;
    const uint32_t phase = actor->has_phases            ? actor->phase
                           : logs && logs->phases.count ? logs->phases.items[logs->phases.count - 1]
                                                        : 0;
    const int64_t length = node->time - actor->time;
    const bool is_main = length >= actor->time - end_of(builder, actor->main_work);
    actor->poll.work += length;
    actor->gap.work += length;
    append(builder, actor,
           (struct new_step){node->time, .kind = STEP_WORK, .argument = phase, .task = task});
    actor->main_work = is_main ? actor->last : actor->main_work;
}

void node_end_work(struct builder *builder, struct node *node)
{
    if (node->running && node->running->time < node->time)
        add_work(builder, node->running, node->working);
}

/* While a call is open, pauses may be those of a driver or a loop that keeps testing it. */
static void begin_pause(struct actor *actor)
{
    const int64_t slept = node_claim_rest(actor->node);
    actor->gap = (struct poll){actor->last, .slept = slept};
    if (!actor->poll.from && actor->open_calls > 0)
        actor->poll = (struct poll){.from = actor->last};
    actor->poll.slept += slept;
    actor->poll.tries += !actor->poll.is_logged;
}

static void add_sleep(struct builder *builder, struct actor *actor, int64_t end)
{
    enum sleep_kind kind =
        actor->poll.from && actor->poll.is_logged ? SLEEP_TIMED_OUT : SLEEP_PLAIN;
    if (end - actor->time >= SHORTEST_TIMER &&
        (!actor->poll.from || actor->node->result->is_pooled)) {
        actor->timer_before = actor->timer;
        actor->before_sleep = actor->last;
        kind = timer_add_sleep(&actor->timer, (struct interval){actor->time, end},
                               resolution_of(actor->node));
    }
    if (actor->has_read_clock && kind != SLEEP_TIMED_OUT &&
        actor->time - actor->read_clock_at <= WAKING_TIME + actor->node->facts->tick)
        kind = SLEEP_AFTER_READING;
    actor_add(builder, actor, (struct new_step){end, .kind = STEP_SLEEP, .argument = kind});
}

void actor_sleep(struct builder *builder, struct actor *actor, int64_t end)
{
    if (end <= actor->time)
        return;
    begin_pause(actor);
    add_sleep(builder, actor, end);
}

void actor_wait_for_host(struct builder *builder, struct actor *actor)
{
    const struct node *node = actor->node;
    if (node->running || actor->time >= node->time || node->result->unseen.end > actor->time)
        return;
    node_claim_rest(actor->node);
    actor->poll.from = actor->gap.from = 0;
    actor_add(builder, actor, (struct new_step){node->time, .kind = STEP_SLEEP});
}

static void add_ready(struct builder *builder, struct actor *actor)
{
    const struct node *node = actor->node;
    struct actor *holder = node->last_runner;
    struct graph_task *task = &builder->graph->tasks[actor->task];
    if (step_at(builder, actor->last)->kind == STEP_WORK && !actor->is_at_point)
        task->quantum = MAX(task->quantum, actor->held); /* it had yielded */
    if (holder)
        holder->held = node->time - MAX(actor->time, holder->turn_start);
    actor_add(builder, actor,
              (struct new_step){node->time, .kind = STEP_READY, .task = node->working});
}

static void explain_pause(struct builder *builder, struct actor *actor)
{
    struct node *node = actor->node;
    const int64_t idle_end = node->is_split ? node->idle_end : node->time;
    const enum step_kind before = step_at(builder, actor->last)->kind;
    if (node->result->unseen.end > actor->time) {
        actor_wait_unseen(builder, actor, node->time);
    } else if (actor->is_in_call) {
        actor_wait(builder, actor, (struct new_step){node->time, .kind = STEP_WAIT});
    } else {
        /* A task that has been woken may be a moment in getting the processor. */
        if (idle_end > actor->time || before == STEP_WORK)
            begin_pause(actor);
        if (idle_end > actor->time)
            add_sleep(builder, actor, idle_end);
        if (actor->time < node->time)
            add_ready(builder, actor);
    }
}

void actor_resume(struct builder *builder, struct actor *actor)
{
    struct node *node = actor->node;
    if (node->running == actor) {
        node_end_work(builder, node);
        return;
    }
    if (node->running) { /* it has had a turn of under a tick, so the other gave way */
        node_end_work(builder, node);
        node->last_runner = node->running;
        node->running = NULL;
    }
    if (actor->time < node->time)
        explain_pause(builder, actor);
    else if (node->is_split && actor == node->last_runner && node->last_resumed != actor &&
             step_at(builder, actor->last)->kind == STEP_WORK)
        actor_add(builder, actor, (struct new_step){.kind = STEP_READY});
    node->last_resumed = actor;
    node_claim_rest(node);
    if (actor->turns > 0) /* before its first may lie any time with no detail */
        actor->longest_period = MAX(actor->longest_period, node->time - actor->turn_start);
    actor->turns += actor->turn_start < node->time;
    actor->turn_start = node->time;
    actor->held = 0;
    actor->is_in_call = false;
}

void actor_run(struct builder *builder, struct actor *actor)
{
    actor_resume(builder, actor);
    if (actor->node->is_split && step_at(builder, actor->last)->kind != STEP_WORK)
        add_work(builder, actor, actor->task);
}

void actor_count_act(struct builder *builder, struct actor *actor)
{
    const int64_t soonest = actor->timer.count > 0 ? timer_add_act(&actor->timer, actor->time) : 0;
    if (soonest > 0)
        actor_add(builder, actor,
                  (struct new_step){.flight = MIN(soonest - actor->time, 0),
                                    .kind = STEP_SLEEP,
                                    .argument = SLEEP_ON_TIMER});
}

uint32_t actor_point(struct builder *builder, struct actor *actor)
{
    actor_run(builder, actor);
    actor->poll.from = actor->gap.from = 0;
    actor->is_at_point = true;
    return actor->last;
}

uint32_t actor_wait(struct builder *builder, struct actor *actor, struct new_step step)
{
    const int64_t end = MAX(step.end, actor->time);
    const int64_t ready = CLAMP(end_of(builder, step.cause), actor->time, end);
    struct node *node = actor->node;
    /* Another task's transfer that ended sooner was not what kept the node idle, unless this wait
     * is for the node's own tasks. */
    const int64_t overlap =
        node->is_split && graph_node_of(builder->graph, step_at(builder, step.cause)) != node->id
            ? CLAMP(node->transferred + node->unclaimed - MAX(node->idle_end - ready, 0), 0,
                    ready - actor->time)
            : 0;
    const int64_t retaken = MIN(overlap, node->transferred);
    node->transferred -= retaken;
    node->result->totals[TIME_TRANSFER] -= retaken;
    node->unclaimed += retaken;
    step.waited = (float)node_claim(node, TIME_WAIT, actor->time, ready);
    node->transferred += node_claim(node, TIME_TRANSFER, ready, end);
    actor->poll.from = actor->gap.from = 0;
    return append(builder, actor, step);
}

void actor_release(struct builder *builder, struct actor *actor, uint32_t resource)
{
    actor_add(builder, actor, (struct new_step){.kind = STEP_RELEASE, .argument = resource});
}

void actor_wait_unseen(struct builder *builder, struct actor *actor, int64_t end)
{
    if (end <= actor->time)
        return;
    if (node_claim(actor->node, TIME_NO_DETAIL, actor->time, end) > 0)
        add_unseen(actor->node->result, actor->time, end);
    actor->poll.from = actor->gap.from = 0;
    actor_add(builder, actor, (struct new_step){end, .kind = STEP_UNSEEN});
}

void actor_idle(struct builder *builder, struct actor *actor, enum step_kind step,
                enum time_kind kind, int64_t end)
{
    if (end <= actor->time)
        return;
    const int64_t waited = node_claim(actor->node, kind, actor->time, end);
    actor->poll.from = actor->gap.from = 0;
    actor_add(builder, actor, (struct new_step){end, .kind = step, .waited = (float)waited});
}

void actor_undo_poll(struct builder *builder, struct actor *actor, struct poll poll)
{
    if (!poll.from)
        return;
    if (actor->before_sleep >= poll.from) {
        actor->timer = actor->timer_before;
        actor->before_sleep = 0;
    }
    actor->last = poll.from;
    actor->main_work = actor->main_work > poll.from ? 0 : actor->main_work;
    actor->time = end_of(builder, poll.from);
    actor->node->result->totals[TIME_SLEEP] -= poll.slept;
    actor->node->unclaimed += poll.slept;
    actor->poll.from = actor->gap.from = 0;
}

/* The pauses of a pooled node were another process's sleep, and still count as that. But one that
 * keeps waking, and does nothing that others see, would do so for however long the call took. */
static void drop_heartbeat(struct builder *builder, struct actor *actor, uint32_t cause)
{
    const struct poll poll = actor->poll;
    const int64_t start = end_of(builder, poll.from);
    if (poll.tries >= FEWEST_TRIES && poll.work < (actor->node->time - start) / HEARTBEAT_PART &&
        end_of(builder, cause) > start && !actor->node->running)
        actor_undo_poll(builder, actor, (struct poll){.from = poll.from});
}

void actor_end_poll(struct builder *builder, struct actor *actor, uint32_t cause)
{
    const struct poll poll = actor->poll;
    if (actor->node->running == actor)
        node_end_work(builder, actor->node);
    if (!poll.from)
        return;
    const int64_t start = end_of(builder, poll.from);
    if (actor->node->result->is_pooled)
        drop_heartbeat(builder, actor, cause);
    else if (poll.is_logged || actor->poll.work < (actor->node->time - start) / 2 ||
             (poll.tries >= FEWEST_TRIES && end_of(builder, cause) > start))
        actor_undo_poll(builder, actor, poll);
}
