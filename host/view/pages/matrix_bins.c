#include "host/view/pages/matrix_bins.h"

#include "host/view/pages/scope.h"

#include <stdlib.h>

/* With a filter, the axis holds only its nodes and those that they talked to. */
static bool choose_axis(struct matrix_page *page, size_t node_count, const struct filter *filter)
{
    page->axis_index = calloc(node_count, sizeof *page->axis_index);
    if (!page->axis_index)
        return false;
    for (size_t i = 0; i < page->matrix.cells.count; i++) {
        const struct matrix_cell *cell = &page->matrix.cells.items[i];
        page->axis_index[cell->from] = page->axis_index[cell->to] = NET_NONE;
    }
    for (uint32_t node = 0; node < node_count; node++) {
        if (page->axis_index[node] != NET_NONE && !filter_takes_node(filter, node))
            continue;
        page->axis_index[node] = (uint32_t)page->axis.count;
        if (!array_push(&page->axis, node))
            return false;
    }
    return true;
}

static void count(void *context)
{
    const struct counting *counting = context;
    struct matrix_page *page = &counting->pages->matrix;
    struct error error;
    page->lacks_memory =
        !counting->messages ||
        !matrix_count(&page->matrix, counting->trace, counting->messages, &counting->filter,
                      &error) ||
        !choose_axis(page, trace_run(counting->trace)->nodes.count, &counting->filter);
}

void matrix_bins_refresh(struct view *view)
{
    struct matrix_page *page = &view->replay.pages.matrix;
    struct scope scope = scope_of_nodes(view);
    struct filter filter = view->choices.filter;
    filter.from = scope.filter.from;
    filter.to = scope.filter.to;
    filter.nodes = scope.filter.nodes;
    scope.filter = filter;
    scope.needs_messages = true;
    if (!scope_is_due(view, &page->query, scope))
        return;
    matrix_page_clear(page);
    scope_count(view, &page->query, count);
}

bool matrix_bins_gather(struct matrix_page *page, size_t most_side)
{
    const size_t nodes_per_bin = (page->axis.count + most_side - 1) / most_side;
    if (page->bins && nodes_per_bin == page->nodes_per_bin)
        return true;
    free(page->bins);
    page->nodes_per_bin = nodes_per_bin;
    page->side = (page->axis.count + nodes_per_bin - 1) / nodes_per_bin;
    page->bins = calloc(page->side * page->side, sizeof *page->bins);
    page->most = (struct matrix_bin){0};
    for (size_t i = 0; page->bins && i < page->matrix.cells.count; i++) {
        const struct matrix_cell *cell = &page->matrix.cells.items[i];
        struct matrix_bin *bin =
            &page->bins[page->axis_index[cell->from] / nodes_per_bin * page->side +
                        page->axis_index[cell->to] / nodes_per_bin];
        bin->pairs++;
        bin->messages += (double)cell->sent.messages;
        bin->received += (double)cell->received.messages;
        bin->bytes += cell->sent.bytes == RUN_UNKNOWN ? NAN : (double)cell->sent.bytes;
        page->most.messages = fmax(page->most.messages, bin->messages);
        page->most.bytes = fmax(page->most.bytes, bin->bytes);
    }
    return page->bins;
}

struct node_list matrix_bins_nodes(const struct matrix_page *page, size_t line)
{
    const size_t first = line * page->nodes_per_bin;
    return (struct node_list){page->axis.items + first,
                              MIN(page->nodes_per_bin, page->axis.count - first)};
}
