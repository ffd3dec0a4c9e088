#include "host/view/timeline/rows.h"

#include "host/trace/groups.h"
#include "host/trace/tasks.h"

#include <stdlib.h>

uint32_t rows_count_tasks(const struct run *run, uint32_t node)
{
    const uint32_t count = task_count_shown(run, node);
    return count > 1 ? count : 0;
}

size_t rows_count_below(const struct rows *rows, uint32_t node, uint32_t links)
{
    return rows_count_tasks(rows->run, node) +
           (size_t)__builtin_popcount(run_links_in_use(rows->run, node) & links) +
           (size_t)__builtin_popcount(link_index_used(&rows->run->links, node, LINK_BUS) & links);
}

static void list_below(struct rows *rows, uint32_t node)
{
    const uint32_t tasks = rows_count_tasks(rows->run, node);
    for (uint32_t task = 0; task < tasks; task++)
        rows->items[rows->count++] = (struct row){node, TRACK_OF_TASK, .task = (uint16_t)task};
    rows->task_count += tasks;
    for_each_link (link, run_links_in_use(rows->run, node)) {
        rows->items[rows->count++] =
            (struct row){node, (uint16_t)link_track(link), .link = (uint16_t)link};
        if (run_bus_on(rows->run, node, link))
            rows->items[rows->count++] =
                (struct row){node, (uint16_t)bus_track(link), .link = (uint16_t)link};
    }
}

static void list_rows(struct rows *rows)
{
    rows->count = rows->task_count = 0;
    for (size_t i = 0; i < rows->run->nodes.count; i++) {
        const uint32_t id = rows->order[i].node;
        struct row_node *node = &rows->nodes[id];
        node->row = (uint32_t)rows->count;
        rows->items[rows->count++] = (struct row){id, .track = TRACK_PROCESSOR};
        if (node->is_open)
            list_below(rows, id);
    }
}

static int by_rank(const void *first, const void *second)
{
    const struct ranked_node *a = first, *b = second;
    if (a->rank != b->rank)
        return ORDER(b->rank, a->rank);
    return a->first != b->first ? ORDER(a->first, b->first) : ORDER(a->node, b->node);
}

bool rows_init(struct rows *rows, const struct run *run, struct error *error)
{
    const size_t count = run->nodes.count;
    const size_t most_rows =
        count + run->lists.tasks.count + 2 * (run->wires.count + run->bus_ends.count) + 1;
    *rows = (struct rows){.run = run,
                          .items = calloc(most_rows, sizeof *rows->items),
                          .nodes = calloc(count, sizeof *rows->nodes),
                          .order = calloc(count, sizeof *rows->order)};
    uint32_t *firsts = rows->items && rows->nodes && rows->order ? groups_find_firsts(run) : NULL;
    if (!firsts)
        return fail_memory(error);
    for (uint32_t node = 0; node < count; node++)
        rows->order[node] = (struct ranked_node){node, .first = firsts[node]};
    free(firsts);
    if (run->groups.count > 0)
        array_qsort(rows->order, count, sizeof *rows->order, by_rank);
    list_rows(rows);
    return true;
}

void rows_free(struct rows *rows)
{
    free(rows->items);
    free(rows->nodes);
    free(rows->order);
    *rows = (struct rows){0};
}

bool rows_can_open(const struct rows *rows, uint32_t node)
{
    return rows_count_below(rows, node, UINT32_MAX) > 0;
}

void rows_toggle(struct rows *rows, const uint32_t *nodes, size_t count)
{
    const bool opens = count > 0 && !rows->nodes[nodes[0]].is_open;
    for (size_t i = 0; i < count; i++)
        rows->nodes[nodes[i]].is_open = opens;
    list_rows(rows);
}

void rows_open_tasks(struct rows *rows, const bool *is_chosen)
{
    for (uint32_t node = 0; node < rows->run->nodes.count; node++)
        if ((!is_chosen || is_chosen[node]) && rows_count_tasks(rows->run, node) > 0)
            rows->nodes[node].is_open = true;
    list_rows(rows);
}

void rows_sort(struct rows *rows, const struct trace *trace, struct range range)
{
    if (range_equals(range, rows->sorted_over))
        return;
    rows->sorted_over = range;
    for (struct ranked_node *each = rows->order; each < rows->order + rows->run->nodes.count;
         each++) {
        const double efficiency =
            usage_efficiency(trace_usage(trace, each->node, range.from, range.to));
        each->rank = isnan(efficiency) ? -1 : (float)efficiency;
    }
    array_qsort(rows->order, rows->run->nodes.count, sizeof *rows->order, by_rank);
    list_rows(rows);
}
