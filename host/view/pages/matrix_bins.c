#include "host/view/pages/matrix_bins.h"

#include <stdlib.h>

static void clear(struct matrix_page *page)
{
    matrix_free(&page->matrix);
    free(page->axis.items);
    free(page->axis_index);
    free(page->bins);
    *page = (struct matrix_page){.view = page->view, .query = page->query};
}

void matrix_bins_free(void *state)
{
    struct matrix_page *page = state;
    query_free(&page->query);
    clear(page);
}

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
    struct matrix_page *page = context;
    const struct query *query = &page->query;
    struct error error;
    page->lacks_memory = !matrix_count(&page->matrix, page->view->trace, &query->filter, &error) ||
                         !choose_axis(page, page->view->run->nodes.count, &query->filter);
}

void matrix_bins_refresh(struct matrix_page *page)
{
    struct view *view = page->view;
    struct scope scope = scope_of_nodes(view);
    struct filter filter = view->options.filter;
    filter.from = scope.filter.from;
    filter.to = scope.filter.to;
    filter.nodes = scope.filter.nodes;
    scope.filter = filter;
    if (!query_is_due(&page->query, view, scope))
        return;
    clear(page);
    query_run(&page->query, view, count, page);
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

struct node_set matrix_bins_nodes(const struct matrix_page *page, size_t line)
{
    const size_t first = line * page->nodes_per_bin;
    return (struct node_set){page->axis.items + first,
                             MIN(page->nodes_per_bin, page->axis.count - first)};
}
