#include "host/analysis/graph/build.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/bus.h"
#include "host/analysis/graph/choices.h"
#include "host/analysis/graph/ending.h"
#include "host/analysis/graph/farms.h"
#include "host/analysis/graph/moment.h"
#include "host/trace/bus_cursor.h"
#include "host/trace/time_queue.h"

#include <stdlib.h>
#include <string.h>

#define MOST_DEPTH 256     /* of nodes that bring each other forward */
#define TRANSFERS_AHEAD 32 /* that are known before the nodes reach them */

struct sweep {
    struct builder builder; /* first, so that the one is the other */
    time_queue queue;       /* of the nodes; an entry may be earlier than its node's next moment */
    size_t holes;           /* nodes that lack detail now */
    int64_t whole_since;
};

static void end_detail(struct sweep *sweep, int64_t time)
{
    struct interval *detail = &sweep->builder.graph->detail;
    if (time - sweep->whole_since > detail->end - detail->start)
        *detail = (struct interval){sweep->whole_since, time};
}

static void advance(struct sweep *sweep, struct node *node)
{
    const bool had_hole = node->has_hole;
    moment_advance(&sweep->builder, node);
    if (node->has_hole && !had_hole && sweep->holes++ == 0)
        end_detail(sweep, node->time);
    if (!node->has_hole && had_hole && --sweep->holes == 0)
        sweep->whole_since = node->time;
}

/* What happens just as a window ends belongs to the next, unless the run ends there. */
static bool is_in_window(const struct event_graph *graph, int64_t time)
{
    return time < graph->window.end || (time == graph->window.end && time == graph->run->duration);
}

static bool has_moment(const struct event_graph *graph, const struct node *node)
{
    return is_in_window(graph, node->next_time) &&
           (node->next_time != NEVER || node->time != NEVER);
}

static bool bring_forward(struct builder *builder, struct node *node, int64_t limit)
{
    if (node->is_advancing || node->next_time > limit || !has_moment(builder->graph, node) ||
        builder->depth == MOST_DEPTH || builder->failed)
        return false;
    builder->depth++;
    advance((struct sweep *)builder, node);
    builder->depth--;
    return true;
}

/* Takes the nodes through all their moments before that time. */
static void advance_until(struct sweep *sweep, int64_t time)
{
    struct builder *builder = &sweep->builder;
    while (sweep->queue.count > 0 && sweep->queue.items->time <= time && !builder->failed) {
        const struct due first = sweep->queue.items[0];
        struct node *node = &builder->nodes[first.what];
        if (node->next_time == first.time && has_moment(builder->graph, node))
            advance(sweep, node);
        if (has_moment(builder->graph, node))
            time_queue_replace_first(&sweep->queue,
                                     (struct due){node->next_time, first.what, first.what});
        else
            time_queue_remove_first(&sweep->queue);
    }
}

/* False if there are no more. */
static bool read_transfers(struct builder *builder, struct bus_cursor *buses)
{
    struct due_transfer *items = builder->transfers.items, due = {0};
    if (builder->next_transfer == TRANSFERS_AHEAD) {
        builder->transfers.count -= TRANSFERS_AHEAD;
        builder->next_transfer = 0;
        memmove(items, items + TRANSFERS_AHEAD, builder->transfers.count * sizeof *items);
    }
    while (builder->transfers.count < builder->next_transfer + TRANSFERS_AHEAD &&
           !builder->failed && bus_cursor_next(buses, &due.transfer))
        builder_check_memory(builder, array_push(&builder->transfers, due));
    builder_check_memory(builder, !buses->failed);
    return builder->next_transfer < builder->transfers.count && !builder->failed;
}

static void run_sweep(struct sweep *sweep)
{
    struct builder *builder = &sweep->builder;
    struct event_graph *graph = builder->graph;
    for (size_t i = 0; i < graph->run->buses.count; i++)
        builder_add_resource(builder, (struct resource){1, .is_free = true});
    if (graph->run->buses.count == 0) /* so that 0 is never a chooser's */
        builder_add_resource(builder, (struct resource){0});
    builder_add_step(builder, (struct new_step){graph->window.start, .kind = STEP_UNSEEN});
    for (uint32_t id = 0; !builder->failed && id < graph->run->nodes.count; id++) {
        moment_open(builder, id);
        builder_check_memory(
            builder, time_queue_add(&sweep->queue, (struct due){graph->window.start, id, id}));
    }
    struct bus_cursor buses;
    bus_cursor_open(&buses, graph->trace, graph->window.start, graph->window.end);
    for (; read_transfers(builder, &buses); builder->next_transfer++) {
        advance_until(
            sweep, bus_transfer_middle(&builder->transfers.items[builder->next_transfer].transfer));
        if (!builder->failed)
            bus_join_calls(builder, builder->next_transfer);
    }
    bus_cursor_close(&buses);
    advance_until(sweep, NEVER);
    if (sweep->holes == 0)
        end_detail(sweep, graph->window.end);
    if (!builder->failed) {
        ending_close(builder);
        bus_sum_unmatched(builder);
        choices_judge(builder);
        farms_judge(builder);
    }
}

bool event_graph_build(struct event_graph *graph, const struct trace *trace, int64_t from,
                       int64_t to, struct error *error)
{
    const struct run *run = trace_run(trace);
    const size_t task_count = run->nodes.count + run->lists.tasks.count;
    *graph = (struct event_graph){trace,
                                  run,
                                  {from, to},
                                  {from, from},
                                  .tasks = calloc(task_count, sizeof *graph->tasks),
                                  .task_count = (uint32_t)task_count,
                                  .nodes = calloc(run->nodes.count, sizeof *graph->nodes)};
    struct sweep sweep = {{graph, error, .nodes = calloc(run->nodes.count, sizeof(struct node)),
                           .actors = calloc(task_count, sizeof(struct actor)),
                           .bring_forward = bring_forward},
                          .whole_since = from};
    struct builder *builder = &sweep.builder;
    builder_check_memory(builder,
                         graph->tasks && graph->nodes && builder->nodes && builder->actors);
    if (task_count > GRAPH_MOST_TASKS)
        builder->failed =
            !fail(error, "the run has over 67 million tasks; choose some nodes with vpmt-convert");
    if (!builder->failed)
        run_sweep(&sweep);
    for (size_t id = 0; builder->nodes && id < run->nodes.count; id++)
        moment_close(&builder->nodes[id]);
    free(sweep.queue.items);
    free(builder->nodes);
    free(builder->actors);
    free(builder->messages.entries);
    free(builder->collectives.entries);
    free(builder->object_uses.items);
    free(builder->transfers.items);
    id_map_free(&builder->peers);
    id_map_free(&builder->objects);
    return !builder->failed;
}

void event_graph_free(struct event_graph *graph)
{
    spool_free(&graph->spool);
    free(graph->tasks);
    free(graph->resources.items);
    id_map_free(&graph->phases);
    free(graph->nodes);
    free(graph->wires.items);
    *graph = (struct event_graph){0};
}
