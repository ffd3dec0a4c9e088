/* The logs do not order what happened within one tick, so it is taken in the order in which it
 * must have followed: a task stops, calls end, tasks wake each other, calls begin, a task runs. */
#include "host/analysis/graph/moment.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/calls.h"
#include "host/analysis/graph/ending.h"
#include "host/analysis/graph/links.h"
#include "host/analysis/graph/local.h"
#include "host/analysis/graph/ports.h"
#include "host/analysis/graph/sampled.h"
#include "host/analysis/graph/sightings.h"
#include "host/trace/model/mpi_names.h"

#include <stdlib.h>

#define MOST_EDGES 64

struct edge {
    struct lane *lane; /* NULL once it has been taken in */
    bool is_rise;
};

struct edges {
    struct edge items[MOST_EDGES];
    size_t count;
};

static void next_event(struct builder *builder, struct node_logs *logs)
{
    if (!event_edges_next(&logs->events, &logs->edge))
        logs->edge.time = NEVER;
    builder_check_memory(builder, !logs->events.failed);
}

static void next_task_event(struct node_logs *logs)
{
    if (!trace_next_task_event(&logs->task_events, &logs->task_event))
        logs->task_event.time = NEVER;
}

static bool is_scheduled(const struct run_task *task)
{
    return task->kind == TASK_THREAD || task->kind == TASK_PROCESS ||
           (task->kind == TASK_OTHERS && task->lives > 0);
}

/* When the last but one of its tasks ended. */
static int64_t find_alone_from(const struct run *run, uint32_t node)
{
    int64_t last = 0, before = 0;
    for (uint32_t i = 0; i < run->nodes.items[node].tasks.count; i++) {
        const struct run_task *task = run_task_of(run, node, i);
        const int64_t end = !is_scheduled(task)             ? 0
                            : task->status == TASK_FINISHED ? task->since
                                                            : NEVER;
        before = MAX(before, MIN(end, last));
        last = MAX(last, end);
    }
    return before;
}

static void open_logs(struct builder *builder, struct node *node)
{
    const struct event_graph *graph = builder->graph;
    const bool has_events = node->facts->events_from < node->facts->events_to;
    struct task_event_cursor first = trace_seek_task_event(graph->trace, node->id, node->time);
    node->tasks_known = trace_task_events_known(graph->trace, node->id);
    if (!has_events && node->facts->tasks.count < 2 &&
        !trace_next_task_event(&first, &(struct task_event){0}))
        return;
    struct node_logs *logs = node->logs = calloc(1, sizeof *logs);
    builder_check_memory(builder, logs);
    if (!logs)
        return;
    node->uses_events = has_events && !link_index_used(&graph->run->links, node->id, LINK_WIRE) &&
                        !link_index_used(&graph->run->links, node->id, LINK_BUS);
    logs->alone_from = find_alone_from(graph->run, node->id);
    logs->turns = trace_seek_turn(graph->trace, node->id, node->time);
    logs->task_events = trace_seek_task_event(graph->trace, node->id, node->time);
    next_task_event(logs);
    const uint32_t calls = 1U << EVENT_SEND | 1U << EVENT_RECEIVE | 1U << EVENT_COLLECTIVE;
    event_edges_open(&logs->events, graph->trace, node->id, graph->window.start, graph->window.end,
                     1U << EVENT_PHASE | (node->uses_events ? calls : 0));
    next_event(builder, logs);
}

/* Its tasks are only the processes that were there at the end. A part of a run that was cut out
 * lacks their totals too, but has their counts and their turns. */
static bool has_only_final_tasks(const struct event_graph *graph, const struct node *node)
{
    if (!run_node_runs_processes(graph->run, node->id))
        return false;
    for (uint32_t i = 0; i < node->facts->tasks.count; i++) {
        const struct run_task *task = run_task_of(graph->run, node->id, i);
        if (task->busy != RUN_UNKNOWN || task->wakes > 0)
            return false;
    }
    struct turn_cursor turns = trace_seek_turn(graph->trace, node->id, 0);
    for (struct task_turn turn; node->facts->tasks.count > 1 && trace_next_turn(&turns, &turn);)
        if (turn.task != SPAN_UNKNOWN)
            return false;
    return true;
}

static bool has_only_plain_wires(const struct run *run, uint32_t node)
{
    for_each_link (link, link_index_used(&run->links, node, LINK_WIRE))
        if (run_wire_on(run, node, link)->is_buffered)
            return false;
    return !link_index_used(&run->links, node, LINK_BUS);
}

static void open_tasks(struct builder *builder, struct node *node)
{
    struct event_graph *graph = builder->graph;
    uint32_t scheduled = 0;
    graph->tasks[node->id] = (struct graph_task){node->id, .index = NET_NONE};
    builder->actors[node->id] = (struct actor){node, node->id, .time = node->time};
    graph->tasks[node->id].first =
        actor_add(builder, &builder->actors[node->id], (struct new_step){.kind = STEP_SLEEP});
    for (uint32_t i = 0; i < node->facts->tasks.count; i++) {
        const uint32_t task = graph_task_of(graph, node->id, i);
        graph->tasks[task] = (struct graph_task){node->id, .index = i};
        scheduled += is_scheduled(graph_run_task(graph, task));
    }
    const bool has_no_turns = has_only_final_tasks(graph, node);
    node->result->is_shared = scheduled > 1 && node->tasks_known.start < node->tasks_known.end &&
                              !node->uses_events && !has_no_turns;
    node->is_sampled = node->facts->sample_period > 0 && !node->result->is_shared &&
                       !node->uses_events && has_only_plain_wires(graph->run, node->id);
    node->result->is_pooled = has_no_turns || node->is_sampled;
    for (uint32_t i = 0; node->result->is_shared && i < node->facts->tasks.count; i++) {
        const uint32_t task = graph_task_of(graph, node->id, i);
        if (is_scheduled(graph_run_task(graph, task)))
            builder->actors[task] = (struct actor){node, task, .time = node->time};
    }
}

void moment_open(struct builder *builder, uint32_t id)
{
    struct event_graph *graph = builder->graph;
    const int64_t from = graph->window.start;
    struct node *node = &builder->nodes[id];
    *node = (struct node){id,
                          &graph->run->nodes.items[id],
                          &graph->nodes[id],
                          from,
                          from,
                          trace_seek(graph->trace, id, TRACK_PROCESSOR, from),
                          from,
                          .working = id,
                          .idle_end = from};
    *node->result = (struct node_time){.unseen = {NEVER, -1},
                                       .links_seen = graph->window,
                                       .is_unaligned = run_node_is_unaligned(node->facts) &&
                                                       graph->run->nodes.count > 1};
    graph->unaligned_count += node->result->is_unaligned;
    const uint32_t tracks = trace_tracks(graph->trace, id);
    const uint32_t link_tracks = tracks & LINK_TRACKS ? trace_link_tracks(graph->trace, id) : 0;
    node->has_any_detail = tracks & 1U << TRACK_PROCESSOR;
    node->banks =
        link_tracks ? calloc((size_t)__builtin_popcount(link_tracks), sizeof *node->banks) : NULL;
    builder_check_memory(builder, node->banks || !link_tracks);
    for_each_track (track, node->banks ? link_tracks : 0)
        node->banks[node->bank_count++] =
            (struct bank_reader){trace_seek(graph->trace, id, track, from), from,
                                 .first_lane = track_bank(track) * TRACK_LANES};
    open_logs(builder, node);
    open_tasks(builder, node);
}

void moment_close(struct node *node)
{
    for_each_port(lane, node)
    {
        free(lane->unreceived.items);
        free(lane);
    }
    free(node->banks);
    if (node->logs) {
        event_edges_close(&node->logs->events);
        free(node->logs->phases.items);
        free(node->logs->causes.items);
    }
    free(node->logs);
}

static uint32_t lanes_in(uint32_t value)
{
    return value < SPAN_OVERVIEW ? value : 0;
}

static void add_edges(struct builder *builder, struct node *node, struct bank_reader *bank,
                      uint32_t bits, bool is_rise, struct edges *edges)
{
    for_each_link (bit, bits) {
        struct lane *lane = port_get(builder, node, bank, bit);
        if (lane)
            edges->items[edges->count++] = (struct edge){lane, is_rise};
    }
}

static void read_bank(struct builder *builder, struct node *node, struct bank_reader *bank,
                      struct edges *edges)
{
    const int64_t duration = builder->graph->run->duration;
    bool is_brief = bank->end <= node->time;
    while (is_brief && edges->count + TRACK_LANES <= MOST_EDGES) {
        struct span span;
        if (!trace_next_span(&bank->cursor, &span)) {
            /* No span follows a call that ends with the run. */
            span.value = node->facts->status == NODE_FINISHED ? 0 : bank->value;
            span.start = span.end = NEVER;
        }
        const uint32_t before = lanes_in(bank->value), after = lanes_in(span.value);
        add_edges(builder, node, bank, before & ~after, false, edges);
        add_edges(builder, node, bank, after & ~before, true, edges);
        if (span.value >= SPAN_OVERVIEW && span.start < duration && !node->has_stopped) {
            struct interval *seen = &node->result->links_seen;
            if (span.value == SPAN_OVERVIEW || span.start <= seen->start)
                seen->start = MAX(seen->start, MIN(span.end, seen->end));
            else
                seen->end = MIN(seen->end, span.start);
        }
        bank->value = span.value;
        bank->end = span.end;
        is_brief = span.end - span.start == 1 && node->facts->tick > 1; /* only to part two calls */
    }
}

static void take_edge(struct builder *builder, struct node *node, struct edge *edge)
{
    struct lane *lane = edge->lane;
    edge->lane = NULL;
    if (lane && node->is_sampled) {
        (edge->is_rise ? sampled_begin_call : sampled_end_call)(builder, node, lane);
    } else if (lane && edge->is_rise) {
        link_begin_call(builder, node, lane);
    } else if (lane && node->is_blind && !lane->now.is_matched) { /* how it ended is not known */
        lane->is_open = false;
        lane->now.owner->open_calls--;
    } else if (lane) {
        link_end_call(builder, lane);
    }
}

/* Of a task's calls that end together, the one that was answered last held it up. */
static void take_ends(struct builder *builder, struct node *node, struct edges *edges)
{
    for (;;) {
        struct edge *latest = NULL;
        int64_t latest_time = -1;
        for (size_t i = 0; i < edges->count; i++) {
            const struct lane *lane = edges->items[i].lane;
            if (!lane || edges->items[i].is_rise || !lane->is_open)
                continue;
            const struct lane *far =
                edges->count > 1 && lane->far.node != NET_NONE ? port_facing(builder, lane) : NULL;
            const int64_t time = far ? far->now.start : 0;
            if (time > latest_time && (!latest || latest->lane != lane))
                latest = &edges->items[i], latest_time = time;
        }
        if (!latest)
            return;
        take_edge(builder, node, latest);
    }
}

static void take_sampled_wake(struct builder *builder, struct node *node, const struct edges *edges)
{
    uint64_t fell = 0;
    for (size_t i = 0; i < edges->count; i++)
        fell |= (uint64_t)!edges->items[i].is_rise << edges->items[i].lane->number;
    if (node->is_busy || edges->count > 0)
        sampled_wake(builder, node, fell & ports_open(node));
}

/* Its call begins here, in order among the task events, and may be over at once. */
static void take_call(struct builder *builder, struct node *node, struct edges *edges,
                      const struct task_event *event)
{
    struct lane *lane = NULL;
    for (uint32_t i = 0; i < node->bank_count; i++)
        if (event->subject - node->banks[i].first_lane < TRACK_LANES)
            lane = port_get(builder, node, &node->banks[i], event->subject % TRACK_LANES);
    if (!lane)
        return;
    lane->caller = node_actor(builder, node, event->task);
    for (size_t i = 0; i < edges->count && (lane->caller || lane->is_open); i++)
        if (edges->items[i].lane == lane)
            take_edge(builder, node, &edges->items[i]);
}

/* A process that is alone does not say when it calls. The calls that took no time come before its
 * next try, but for the input that this try found. */
static void take_brief_calls(struct builder *builder, struct node *node, struct edges *edges,
                             const struct task_event *event)
{
    const struct actor *actor = node_actor(builder, node, event->task);
    uint32_t done_bank = NET_NONE; /* the edges are in order only within each */
    for (size_t i = 0; i + 1 < edges->count; i++) {
        const struct lane *lane = edges->items[i].lane;
        if (!lane || lane->number / TRACK_LANES == done_bank)
            continue;
        if (edges->items[i + 1].lane != lane ||
            (event->kind == TASK_CHOSE && lane->number == LANE_INPUT(event->subject) &&
             !actor->session.chosen)) {
            done_bank = lane->number / TRACK_LANES;
            continue;
        }
        take_edge(builder, node, &edges->items[i]);
        take_edge(builder, node, &edges->items[i + 1]);
    }
}

/* A process says that its timer had run out just after it gets the processor. */
static bool is_event_due(const struct builder *builder, const struct node *node,
                         const struct actor *runner)
{
    const struct task_event *event = &node->logs->task_event;
    if (event->time == NEVER)
        return false;
    return event->time <= node->time ||
           (event->time - node->time <= WAKING_TIME && event->kind == TASK_DUE &&
            runner != node->running && runner == node_actor(builder, node, event->task));
}

static void take_task_events(struct builder *builder, struct node *node, struct edges *edges,
                             const struct actor *runner)
{
    struct node_logs *logs = node->logs;
    for (; is_event_due(builder, node, runner); next_task_event(logs)) {
        const struct task_event *event = &logs->task_event;
        if (node->time >= logs->alone_from &&
            (event->kind == TASK_TIMED_OUT || event->kind == TASK_CHOSE ||
             event->kind == TASK_READ_CLOCK))
            take_brief_calls(builder, node, edges, event);
        if (node->is_sampled && event->kind == TASK_DUE)
            sampled_fall_due(builder, node);
        else if (event->kind == TASK_CALLED)
            take_call(builder, node, edges, event);
        else
            local_apply(builder, node, event);
    }
}

/* A phase stays with the task that began it, even if another task then begins one. */
static void take_phase(struct builder *builder, struct node *node, struct actor *runner)
{
    struct node_logs *logs = node->logs;
    const uint32_t name = logs->edge.event->name;
    node_end_work(builder, node);
    if (!logs->edge.is_end) {
        builder_check_memory(
            builder, array_push(&logs->phases, name) &&
                         id_map_set(&builder->graph->phases, (uint64_t)node->id << 32 | name, 0));
    } else {
        size_t kept = 0, found = 0;
        for (size_t i = 0; i < logs->phases.count; i++)
            if (logs->phases.items[i] != name || found++)
                logs->phases.items[kept++] = logs->phases.items[i];
        logs->phases.count = kept;
    }
    if (runner && node->is_split && (runner->has_phases || !logs->edge.is_end)) {
        runner->has_phases = true;
        runner->phase = logs->edge.is_end ? 0 : name;
    }
}

static void take_events(struct builder *builder, struct node *node, struct actor *runner)
{
    struct node_logs *logs = node->logs;
    for (; logs->edge.time <= node->time && logs->edge.time != NEVER; next_event(builder, logs)) {
        const struct event *event = logs->edge.event;
        if (event->kind == EVENT_PHASE) {
            take_phase(builder, node, runner);
        } else if (!logs->edge.is_end) {
            calls_complete(builder, node);
            call_begin(builder, node, event);
        } else if (event->flags & EVENT_UNFINISHED) {
            const uint32_t peer = call_awaited_peer(builder, node, event);
            if (peer != NET_NONE && !node->has_stopped)
                builder->actors[node->id].awaited = &builder->actors[peer];
        } else {
            call_end(builder, node, event);
        }
    }
    calls_complete(builder, node);
}

/* Time in an MPI call is no sleep, even where no event tells what it was for. But polls for a call
 * that is open are pauses, which become one wait when that ends. */
static void take_state(struct builder *builder, const struct node *node)
{
    struct actor *actor = &builder->actors[node->id];
    const char *name = mpi_name_of_span(builder->graph->run, node->span_value);
    if (name)
        actor->is_in_call = actor->open_calls == 0 || !mpi_name_is_of_poll(name);
}

/* The task whose work the processor's time now is. */
static uint32_t read_processor(const struct builder *builder, struct node *node)
{
    const struct event_graph *graph = builder->graph;
    struct span span;
    if (node->span_end <= node->time) {
        const bool has_more = trace_next_span(&node->spans, &span);
        node->span_end = has_more ? span.end : NEVER;
        node->span_value = has_more ? span.value : node->span_value;
        node->is_busy =
            has_more && (span.value == SPAN_RUNNING ||
                         (span.value != SPAN_IDLE && trace_is_running(graph->trace, span.value)));
    }
    if (node->facts->tasks.count < 2 || !node->logs || !node->is_busy)
        return node->is_busy ? node->id : node->working;
    struct task_turn *turn = &node->logs->turn;
    while (turn->end <= node->time && trace_next_turn(&node->logs->turns, turn))
        continue;
    return turn->task == SPAN_UNKNOWN ? node->id : graph_task_of(graph, node->id, turn->task);
}

/* An interrupt takes its time from the task that it interrupts, if there is one. */
static struct actor *find_runner(const struct builder *builder, const struct node *node,
                                 uint32_t working)
{
    if (!node->is_busy || !node->is_split)
        return node->is_busy ? &builder->actors[node->id] : NULL;
    return working != node->id && builder->actors[working].node ? &builder->actors[working]
                                                                : node->running;
}

static void find_blindness(struct node *node)
{
    const struct run_node *facts = node->facts;
    node->is_blind =
        node->span_value >= SPAN_OVERVIEW ||
        (node->uses_events && (node->time < facts->events_from ||
                               (node->time >= facts->events_to && node->span_end != NEVER)));
    for (uint32_t i = 0; i < node->bank_count; i++)
        node->is_blind |= sighting_lacks_lanes(facts, node->banks[i].value, node->is_busy);
    if (node->is_blind) /* so is how any wait that it is in would have ended */
        node_claim(node, TIME_NO_DETAIL, 0, NEVER);
}

static int64_t sooner(int64_t next, int64_t candidate, int64_t now)
{
    return candidate > now && candidate < next ? candidate : next;
}

static int64_t find_next_time(const struct node *node)
{
    const int64_t now = node->time;
    int64_t next = node->span_end;
    for (uint32_t i = 0; i < node->bank_count; i++)
        next = MIN(next, MAX(node->banks[i].end, now));
    if (run_node_has_stopped(node->facts))
        next = sooner(next, node->facts->since, now);
    const struct node_logs *logs = node->logs;
    if (!logs)
        return next;
    next = MIN(next, MIN(logs->edge.time, logs->task_event.time));
    next = node->is_busy ? sooner(next, logs->turn.end, now) : next;
    next = sooner(sooner(next, node->tasks_known.start, now), node->tasks_known.end, now);
    return sooner(sooner(next, node->facts->events_from, now), node->facts->events_to, now);
}

/* Without them, a wait in an ALT would pass for sleep. */
static bool lacks_task_events(const struct node *node)
{
    const struct interval known = node->tasks_known;
    return node->logs && known.start < known.end && !node->result->is_pooled &&
           (node->time < known.start || node->time >= known.end);
}

void moment_advance(struct builder *builder, struct node *node)
{
    struct edges edges;
    edges.count = 0;
    node->is_advancing = true;
    node_pass_time(node, node->next_time);
    const bool is_stopping = !node->has_stopped && run_node_has_stopped(node->facts) &&
                             node->facts->since != RUN_UNKNOWN && node->facts->since <= node->time;
    const bool is_split = node->result->is_shared && node->tasks_known.start <= node->time &&
                          (node->time < node->tasks_known.end || is_stopping || node->has_stopped ||
                           node->time == builder->graph->run->duration);
    if (is_split != node->is_split && !node->has_stopped)
        local_split(builder, node, is_split);

    const uint32_t working = read_processor(builder, node);
    struct actor *runner = find_runner(builder, node, working);
    if (runner != node->running || working != node->working)
        node_end_work(builder, node);
    if (runner != node->running && node->running) {
        node->last_runner = node->running;
        node->running = NULL;
        if (node->result->is_pooled)
            link_join_overlaps(builder, node);
    }
    for (uint32_t i = 0; i < node->bank_count; i++)
        read_bank(builder, node, &node->banks[i], &edges);
    find_blindness(node);
    if (node->is_sampled)
        take_sampled_wake(builder, node, &edges);
    take_ends(builder, node, &edges);
    if (node->logs) {
        take_task_events(builder, node, &edges, runner);
        take_events(builder, node, runner ? runner : node->last_runner);
    }
    for (size_t i = 0; i < edges.count; i++)
        take_edge(builder, node, &edges.items[i]);
    if (runner && runner != node->running)
        actor_resume(builder, runner);
    if (node->logs && !node->is_busy && node->span_value >= SPAN_FIRST_STATE)
        take_state(builder, node);
    node->running = runner;
    node->working = working;
    if (is_stopping)
        ending_stop_node(builder, node);
    node->has_hole =
        node->has_any_detail && !node->has_stopped && node->span_end != NEVER &&
        (node->is_blind || node->result->is_shared != node->is_split || lacks_task_events(node));
    node->next_time = find_next_time(node);
    node->is_advancing = false;
}
