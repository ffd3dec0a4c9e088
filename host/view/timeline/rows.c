#include "host/view/timeline/rows.h"

#include <stdlib.h>

size_t rows_count_links(const struct rows *rows, uint32_t node, uint32_t links)
{
    return (size_t)__builtin_popcount(run_links_in_use(rows->run, node) & links) +
           (size_t)__builtin_popcount(link_index_used(&rows->run->links, node, LINK_BUS) & links);
}

static void list_links(struct rows *rows, uint32_t node)
{
    for_each_link (link, run_links_in_use(rows->run, node)) {
        rows->items[rows->count++] = (struct row){node, (uint16_t)link_track(link), (uint16_t)link};
        if (run_bus_on(rows->run, node, link))
            rows->items[rows->count++] =
                (struct row){node, (uint16_t)bus_track(link), (uint16_t)link};
    }
}

static void list_rows(struct rows *rows)
{
    rows->count = 0;
    for (size_t i = 0; i < rows->run->nodes.count; i++) {
        const uint32_t id = rows->order[i].node;
        struct row_node *node = &rows->nodes[id];
        node->row = (uint32_t)rows->count;
        rows->items[rows->count++] = (struct row){id, TRACK_PROCESSOR, 0};
        if (node->is_open)
            list_links(rows, id);
    }
}

bool rows_init(struct rows *rows, const struct run *run, struct error *error)
{
    const size_t count = run->nodes.count;
    const size_t most_rows = count + 2 * (run->wires.count + run->bus_ends.count) + 1;
    *rows = (struct rows){.run = run,
                          .items = calloc(most_rows, sizeof *rows->items),
                          .nodes = calloc(count, sizeof *rows->nodes),
                          .order = calloc(count, sizeof *rows->order)};
    if (!rows->items || !rows->nodes || !rows->order)
        return fail_memory(error);
    for (uint32_t node = 0; node < count; node++)
        rows->order[node].node = node;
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
    return run_links_in_use(rows->run, node) != 0;
}

void rows_toggle(struct rows *rows, const uint32_t *nodes, size_t count)
{
    const bool opens = count > 0 && !rows->nodes[nodes[0]].is_open;
    for (size_t i = 0; i < count; i++)
        rows->nodes[nodes[i]].is_open = opens;
    list_rows(rows);
}

static int by_rank(const void *first, const void *second)
{
    const struct ranked_node *a = first, *b = second;
    return a->rank != b->rank ? ORDER(b->rank, a->rank) : ORDER(a->node, b->node);
}

void rows_sort(struct rows *rows, const struct trace *trace, struct range range)
{
    if (range_equals(range, rows->sorted_over))
        return;
    rows->sorted_over = range;
    for (uint32_t node = 0; node < rows->run->nodes.count; node++) {
        const double efficiency = usage_efficiency(trace_usage(trace, node, range.from, range.to));
        rows->order[node] = (struct ranked_node){node, isnan(efficiency) ? -1 : (float)efficiency};
    }
    array_qsort(rows->order, rows->run->nodes.count, sizeof *rows->order, by_rank);
    list_rows(rows);
}
