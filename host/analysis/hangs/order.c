#include "host/analysis/hangs/order.h"

#include <stdlib.h>

int compare_times(const void *first, const void *second)
{
    const struct timed *a = first, *b = second;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->index, b->index);
}

/* A client waits to send to the task, which itself waits for no blocked one. */
static bool holds_up_a_sender(const struct wait_graph *graph, uint32_t vertex)
{
    for (size_t i = 0; i < graph->vertices[vertex].edge_count; i++) {
        const uint32_t peer = wait_graph_edge(graph, vertex, i)->to;
        if (wait_graph_is_task(graph, peer) && graph->vertices[peer].edge_count > 0)
            return false;
    }
    for_each_edge_to (edge, graph, vertex)
        if (edge->wait && (edge->wait->kind == WAIT_SEND || edge->wait->gives) &&
            edge->wait->role != ROLE_SERVER)
            return true;
    return false;
}

/* A task that was left waiting must not push a hang out of sight, unless it may have caused it. */
static int64_t rank_of(const struct wait_graph *graph, const struct finding *cause, bool has_effect)
{
    if (cause->id == FINDING_UNKNOWN)
        return INT64_MAX;
    if (finding_is_incident(cause) || (cause->id == FINDING_STORM && !has_effect) ||
        (cause->id == FINDING_LEFT_WAITING &&
         !holds_up_a_sender(graph, wait_graph_vertex(graph, cause->tasks[0]))))
        return INT64_MAX - 1;
    return cause->time == RUN_UNKNOWN ? INT64_MAX - 2 : cause->time;
}

bool order_findings(struct findings *findings, const struct wait_graph *graph)
{
    const size_t count = findings->list.count;
    struct finding *items = findings->list.items;
    struct timed *order = calloc(count + 1, sizeof *order);
    struct finding *unsorted = calloc(count + 1, sizeof *unsorted);
    const bool ok = order && unsorted;
    if (ok) {
        for (size_t i = 0; i < count; i++) {
            const size_t cause = MIN(items[i].cause, i);
            const bool has_effect = cause + 1 < count && items[cause + 1].cause == cause;
            unsorted[i] = items[i];
            order[i] = (struct timed){rank_of(graph, &items[cause], has_effect), i};
        }
        qsort(order, count, sizeof *order, compare_times);
        for (size_t i = 0; i < count; i++) {
            items[i] = unsorted[order[i].index];
            if (items[i].cause != FINDING_NO_CAUSE)
                items[i].cause = i - 1;
        }
    }
    free(order);
    free(unsorted);
    return ok;
}
