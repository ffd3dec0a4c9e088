#include "host/analysis/graph/ending.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/bus.h"
#include "host/analysis/graph/calls.h"
#include "host/analysis/graph/links.h"
#include "host/analysis/graph/periods.h"
#include "host/analysis/graph/ports.h"
#include "host/analysis/graph/wakers.h"

#include <stdlib.h>

/* Another tool's nodes all finish with the run, however long before they had done. */
void ending_stop_node(struct builder *builder, struct node *node)
{
    const bool knows_its_end =
        node->facts->tasks.count > 0 || node->time < builder->graph->run->duration;
    if (!node->is_split && knows_its_end && builder->actors[node->id].open_calls == 0)
        actor_resume(builder, &builder->actors[node->id]);
    node_end_work(builder, node);
    for (uint32_t i = 0; node->is_split && i < node->facts->tasks.count; i++) {
        const struct run_task *task = run_task_of(builder->graph->run, node->id, i);
        struct actor *actor = node_actor(builder, node, i);
        if (task->status == TASK_FINISHED && actor->task != node->id &&
            task->since > node->idle_end - node->facts->tick && node->idle_end > actor->time)
            actor_resume(builder, actor);
    }
    node_claim_rest(node);
    node->has_stopped = true;
}

/* A transfer that is under way counts as the task's last act. */
static void settle_lane(struct builder *builder, struct node *node, struct lane *lane)
{
    struct actor *owner = lane->now.owner;
    const struct lane *facing = lane->far.node != NET_NONE ? port_facing(builder, lane) : NULL;
    if (lane->now.is_matched) { /* it has ended by the other side's clock */
        link_end_call(builder, lane);
    } else if (lane->bus != NET_NONE) {
        bus_leave_call(builder, lane);
    } else if (facing && facing->is_open && !link_is_unaligned(builder, node, lane)) {
        if (!lane_is_input(lane->number))
            lane->transferring += node->time - MAX(lane->now.start, facing->now.start);
        actor_wait(builder, owner,
                   (struct new_step){node->time, .cause = facing->now.post, .kind = STEP_WAIT});
    } else if (lane->far.node != NET_NONE && !owner->awaited) {
        owner->awaited = port_user(builder, &builder->nodes[lane->far.node],
                                   lane_facing(lane->number, lane->far));
    }
}

static void settle_events(struct builder *builder, struct node *node)
{
    struct node_logs *logs = node->logs;
    struct actor *actor = &builder->actors[node->id];
    for (bool has_more = logs->edge.time != NEVER;
         has_more && !actor->awaited && actor->open_calls > 0;
         has_more = event_edges_next(&logs->events, &logs->edge)) {
        const uint32_t peer = call_awaited_peer(builder, node, logs->edge.event);
        actor->awaited = peer != NET_NONE ? &builder->actors[peer] : NULL;
    }
}

/* A wait that sets no lane, such as an ALT, is known from how the node ended. */
static void settle_by_facts(struct builder *builder, struct node *node)
{
    const struct run *run = builder->graph->run;
    const struct run_node *facts = node->facts;
    struct actor *actor = &builder->actors[node->id];
    const uint32_t peer =
        facts->wait_count == 1 ? run->waits.items[facts->first_wait].peer : NET_NONE;
    if (!node->is_split && !actor->awaited && peer < run->nodes.count &&
        facts->since != RUN_UNKNOWN && facts->since < node->time)
        actor->awaited = &builder->actors[peer];
}

/* Of the ranks that an MPI call still needs, one that runs is the likeliest to be last. */
static void settle_mpi_call(struct builder *builder, struct node *node)
{
    const struct run *run = builder->graph->run;
    const struct wait_list waits = run_waits_of(run, node->id, NET_NONE);
    if (waits.count == 0 || !waits.items->call || node->facts->since >= node->time ||
        waits.items->kind == WAIT_TIMER)
        return;
    struct actor *actor = &builder->actors[node->id];
    actor->awaited = NULL;
    for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++)
        if (wait->peer < run->nodes.count &&
            (!actor->awaited || run->nodes.items[wait->peer].status == NODE_RUNNING))
            actor->awaited = &builder->actors[wait->peer];
    actor->left_in = actor->awaited ? TIME_WORK : TIME_WAIT;
}

/* While another of its tasks sleeps, the node is not waiting for what one of them listens to. */
static void claim_sleep(const struct run *run, struct node *node)
{
    int64_t until = 0;
    for (uint32_t i = 0;
         node->is_split && node->time == run->duration && i < node->facts->tasks.count; i++) {
        const struct run_task *task = run_task_of(run, node->id, i);
        if (wait_list_has(run_waits_of(run, node->id, i), WAIT_TIMER))
            until = NEVER;
        else if (task->status == TASK_FINISHED)
            until = MAX(until, task->since);
    }
    node_claim(node, TIME_SLEEP, 0, until);
}

static void settle_node(struct builder *builder, struct node *node)
{
    node_pass_time(node, builder->graph->window.end);
    node_end_work(builder, node);
    for_each_port(lane, node) if (lane->is_open &&
                                  (lane->now.is_matched || (!node->has_stopped && !node->is_blind)))
        settle_lane(builder, node, lane);
    if (node->uses_events && !node->has_stopped)
        settle_events(builder, node);
    settle_by_facts(builder, node);
    settle_mpi_call(builder, node);
    claim_sleep(builder->graph->run, node);
}

/* Of the lanes that its processes have open, one at most is what it is idle for. */
static void settle_pooled(struct builder *builder, struct node *node)
{
    struct actor *actor = &builder->actors[node->id];
    if (!node->result->is_pooled || node->has_stopped || node->is_blind ||
        actor->time == node->time)
        return;
    const struct waker waker = waker_find_last(builder, node);
    const uint32_t far = lanes_far_end(builder->graph->run, node->id, lane_link(waker.lane)).node;
    actor->awaited = waker.kind == WAKER_LANE ? &builder->actors[far] : NULL;
    actor->left_in = waker.kind == WAKER_UNKNOWN ? TIME_WAIT : TIME_WORK;
}

static void add_last_step(struct builder *builder, struct actor *actor, bool is_in_cycle)
{
    const int64_t end = builder->graph->window.end;
    const struct actor *awaited = actor->awaited;
    if (actor->time == end)
        return;
    if (!awaited && !actor->left_in && !actor->node->is_blind) { /* another task may be waiting */
        actor_add(builder, actor, (struct new_step){end, .kind = STEP_SLEEP});
        return;
    }
    if (actor->node->is_blind || actor->left_in == TIME_NO_DETAIL ||
        (awaited && awaited->node->is_blind)) {
        actor_wait_unseen(builder, actor, end);
    } else if (actor->node->result->is_unaligned ||
               (awaited && awaited->node->result->is_unaligned)) {
        actor_idle(builder, actor, STEP_UNALIGNED, TIME_WAIT, end);
    } else if (actor->left_in == TIME_WAIT || !awaited) {
        actor_idle(builder, actor, STEP_UNSEEN, TIME_WAIT, end);
    } else if (!is_in_cycle) {
        actor_wait(builder, actor,
                   (struct new_step){end, .cause = awaited->last, .kind = STEP_WAIT});
    } else {
        actor_idle(builder, actor, STEP_SLEEP, TIME_WAIT, end);
        step_at(builder, actor->last)->task = awaited->task % GRAPH_MOST_TASKS;
    }
}

/* Each wait comes after that of the task that it is for, as far as a cycle lets it. */
static void add_last_steps(struct builder *builder)
{
    ARRAY(struct actor *) chain = {0};
    for (uint32_t task = 0; !builder->failed && task < builder->graph->task_count; task++) {
        struct actor *actor = &builder->actors[task];
        for (; actor && actor->last && !actor->is_closed; actor = actor->awaited) {
            builder_check_memory(builder, array_push(&chain, actor));
            actor->is_closed = true;
        }
        while (chain.count > 0) {
            actor = chain.items[--chain.count];
            const bool is_whole_of_split = actor->node->is_split && actor->task == actor->node->id;
            if (!is_whole_of_split && (actor->node->is_split || actor->task == actor->node->id))
                add_last_step(builder, actor,
                              actor->awaited && actor->awaited->time < builder->graph->window.end);
        }
    }
    free((void *)chain.items);
}

/* A task that has nothing to do with any other, and goes round until they have done or the window
 * ends, would do so however long that took. */
static bool only_keeps_company(const struct builder *builder, const struct actor *actor)
{
    const struct node *node = actor->node;
    const struct interval window = builder->graph->window;
    const bool may_have_unseen_peers =
        node->is_sampled && node->result->totals[TIME_WORK] > (window.end - window.start) / 2;
    if (actor->has_peers || may_have_unseen_peers || actor->turns < 2)
        return false;
    const struct run_task *own = graph_run_task(builder->graph, actor->task);
    if (!node->has_stopped && (!own || own->status != TASK_FINISHED))
        return actor->timer.count > 0 || builder->graph->tasks[actor->task].quantum > 0;
    for (uint32_t i = 0; own && i < node->facts->tasks.count; i++) {
        const struct actor *other = node_actor(builder, node, i);
        const struct run_task *facts = graph_run_task(builder->graph, other->task);
        if (other != actor && facts && facts->status == TASK_FINISHED && other->turns > 1 &&
            facts->since <= own->since && own->since - facts->since <= actor->longest_period &&
            (other->has_peers || facts->since < own->since))
            return true;
    }
    return false;
}

static bool logs_clock_readings(const struct event_graph *graph, const struct actor *actor)
{
    const struct node *node = actor->node;
    const uint32_t index = node->facts->tasks.count == 1 ? 0 : graph->tasks[actor->task].index;
    return index != NET_NONE && run_task_of(graph->run, node->id, index)->kind == TASK_PROCESS &&
           node->tasks_known.start < node->tasks_known.end && !node->result->is_pooled;
}

static void judge_tasks(struct builder *builder)
{
    struct event_graph *graph = builder->graph;
    bool has_end = false;
    for (uint32_t i = 0; i < graph->task_count; i++) {
        const struct actor *actor = &builder->actors[i];
        struct graph_task *task = &graph->tasks[i];
        if (!actor->node)
            continue;
        task->last = actor->last;
        if (actor->node->result->is_unaligned) {
            graph->unaligned_end = MAX(graph->unaligned_end, actor->time);
            continue;
        }
        task->sets_end = actor->time > graph->window.start && !only_keeps_company(builder, actor);
        task->follows = !task->sets_end && actor->time > graph->window.start &&
                        graph_run_task(graph, i) &&
                        graph_run_task(graph, i)->status == TASK_FINISHED;
        has_end |= task->sets_end && actor->has_peers;
        timer_judge(&actor->timer, resolution_of(actor->node),
                    logs_clock_readings(graph, actor) && !actor->has_read_clock, task);
        if (actor->has_read_clock)
            period_find(graph, task, timer_jitter(actor->node->facts->tick));
    }
    for (uint32_t i = 0; !has_end && i < graph->task_count; i++) {
        struct graph_task *task = &graph->tasks[i];
        task->follows &= builder->actors[i].timer.count > 0;
        task->sets_end = task->last && builder->actors[i].time > graph->window.start &&
                         !task->follows && !graph->nodes[task->node].is_unaligned;
    }
}

void ending_close(struct builder *builder)
{
    struct event_graph *graph = builder->graph;
    const size_t count = graph->run->nodes.count;
    for (size_t id = 0; id < count; id++)
        settle_node(builder, &builder->nodes[id]);
    for (size_t id = 0; id < count; id++)
        settle_pooled(builder, &builder->nodes[id]);
    judge_tasks(builder);
    graph->last_acts = graph->step_count;
    add_last_steps(builder);
    for (uint32_t task = 0; task < graph->task_count; task++)
        graph->tasks[task].left_in = builder->actors[task].last;
    for (uint32_t id = 0; id < count; id++) {
        node_claim_rest(&builder->nodes[id]);
        for_each_port(lane, &builder->nodes[id]) if (lane->transferring > 0) builder_check_memory(
            builder, array_push(&graph->wires, (struct wire_time){{id, lane_link(lane->number)},
                                                                  lane->transferring}));
    }
}
