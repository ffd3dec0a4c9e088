/* The matrix page: a row for each sender, and a column for each receiver. */
#include "base/units.h"
#include "host/view/draw/paragraph.h"
#include "host/view/pages/matrix_bins.h"
#include "host/view/pages/pages.h"
#include "host/view/widgets/button.h"

#define BUTTONS_HEIGHT 24.0
#define LINE 16.0
#define LEAST_CELL 2.0
#define MOST_CELL 96.0
#define LEAST_SPACED_CELL 8.0
#define LEAST_SHADE 0.2

enum { LEGEND_STEPS = 16, MOST_MEASURED_NAMES = 64 };

static bool shows_bytes(const struct matrix_page *page)
{
    return !page->view->options.counts_messages && page->matrix.events != EVENTS_NONE;
}

static struct buttons buttons_of(const struct matrix_page *page)
{
    const struct page_options *options = &page->view->options;
    const bool has_tag = options->filter.has_tag, has_sizes = options->filter.has_sizes;
    return (struct buttons){{
        {"b", 80, shows_bytes(page) ? "Bytes" : "Messages", .tip = "Colour by bytes or messages"},
        {"n", 72, "Selected", "Count only the selected nodes", .is_on = options->only_selected},
        {"#", 40, "Tag", "Count only one tag", .is_on = has_tag},
        {"B", 44, "Size", "Count only some sizes", .is_on = has_sizes},
        {"x", options->only_selected || has_tag || has_sizes ? 30 : 0, "\u00d7",
         .tip = "Clear the filters"},
    }};
}

static const char *caveat_of(const struct matrix_page *page)
{
    const struct filter *filter = &page->query.counted.filter;
    if (!query_is_done(&page->query))
        return "";
    if (page->matrix.events == EVENTS_PARTIAL)
        return "Incomplete event log: may be too low.";
    if (page->matrix.events == EVENTS_WHOLE)
        return "";
    return filter->has_tag || filter->has_sizes ? "Link log only: tag and size need --events."
                                                : "Link log only: no bytes; may be too low.";
}

/* NULL if there is a matrix to draw. */
static const char *placeholder_of(const struct matrix_page *page)
{
    const struct filter *filter = &page->query.counted.filter;
    if (!query_is_done(&page->query))
        return QUERY_WAIT_TEXT;
    if (page->lacks_memory)
        return "Out of memory.";
    if (filter->from == filter->to)
        return QUERY_ENDED_TEXT;
    if (page->matrix.cells.count > 0)
        return NULL;
    return filter->nodes || filter->has_tag || filter->has_sizes
               ? "No message passes these filters; x clears them."
               : "No message between nodes is on record in this time.";
}

static uint32_t shade(const struct theme *theme, double part)
{
    return colour_mix(theme->background, theme->accent, LEAST_SHADE + (1 - LEAST_SHADE) * part);
}

static const char *name_at(const struct matrix_page *page, size_t line)
{
    return page->view->run->nodes.items[matrix_bins_nodes(page, line).nodes[0]].name;
}

static double widest_name(const struct matrix_page *page, const struct canvas *canvas,
                          struct style style)
{
    const size_t stride = page->axis.count / MOST_MEASURED_NAMES + 1;
    double widest = 0;
    for (size_t i = 0; i < page->axis.count; i += stride) {
        const uint32_t node = page->axis.items[page->axis.count - 1 - i];
        widest = fmax(widest, label_width(canvas, style, page->view->run->nodes.items[node].name));
    }
    return widest;
}

static struct box cell_box(const struct matrix_page *page, size_t row, size_t column)
{
    const double width = page->plot.width / (double)page->side;
    const double height = page->plot.height / (double)page->side;
    return (struct box){page->plot.x + width * (double)column, page->plot.y + height * (double)row,
                        width, height};
}

/* Where not all names fit, every few are named, and a tick says which. */
static void draw_names(const struct matrix_page *page, struct canvas *canvas, double width)
{
    const struct theme *theme = page->view->theme;
    const struct box plot = page->plot, first = cell_box(page, 0, 0);
    const size_t rows = (size_t)ceil((first.height < TEXT_SMALL ? 22 : TEXT_SMALL) / first.height);
    const size_t columns = (size_t)ceil((width + 6) / first.width);
    for (size_t i = 0; i < page->side; i++) {
        const struct point at = box_centre(cell_box(page, i, i));
        if (i % rows == 0) {
            label_draw(canvas, (struct box){plot.x - width - 6, at.y - LINE / 2, width, LINE},
                       STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT), name_at(page, i));
            canvas_fill(canvas, (struct box){plot.x - 3, at.y - 0.5, 3, 1}, theme->hatch);
        }
        if (i % columns == 0 && at.x + width / 2 <= plot.x + plot.width + 8) {
            label_draw(canvas, (struct box){at.x - width / 2, plot.y - LINE - 5, width, LINE},
                       STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_CENTRE), name_at(page, i));
            canvas_fill(canvas, (struct box){at.x - 0.5, plot.y - 3, 1, 3}, theme->hatch);
        }
    }
}

static void draw_cells(const struct matrix_page *page, struct canvas *canvas)
{
    const struct theme *theme = page->view->theme;
    const struct box first = cell_box(page, 0, 0);
    const double gap = MIN(first.width, first.height) >= LEAST_SPACED_CELL ? 0.5 : 0;
    const bool is_bytes = shows_bytes(page);
    const double most = fmax(is_bytes ? page->most.bytes : page->most.messages, 1);
    if (gap == 0)
        canvas_fill(canvas, page->plot, theme->background);
    for (size_t i = 0; i < page->side * page->side; i++) {
        const struct matrix_bin *bin = &page->bins[i];
        const double part = fmax(is_bytes ? bin->bytes : bin->messages, 0) / most;
        if (bin->pairs > 0 || gap > 0)
            canvas_fill(canvas, box_inset(cell_box(page, i / page->side, i % page->side), gap, gap),
                        bin->pairs > 0 ? shade(theme, part) : theme->background);
    }
}

static int64_t whole(double amount)
{
    return amount < (double)INT64_MAX ? (int64_t)amount : INT64_MAX;
}

static void draw_legend(const struct matrix_page *page, struct canvas *canvas, struct box box)
{
    const struct style right = STYLE(TEXT_SMALL, page->view->theme->muted, .align = ALIGN_RIGHT);
    const double step = box.width < 400 ? 3 : 6;
    label_flow(canvas, &box, right, 5,
               shows_bytes(page) ? format_size(whole(page->most.bytes)).text
                                 : format_count(whole(page->most.messages)).text);
    for (int i = LEGEND_STEPS; i-- > 0;)
        canvas_fill(canvas, box_inset(box_cut_right(&box, step), 0, 4),
                    shade(page->view->theme, i / (LEGEND_STEPS - 1.0)));
    box_cut_right(&box, 5);
    label_flow(canvas, &box, right, 8, "0");
    const struct style left = STYLE(TEXT_SMALL, page->view->theme->muted);
    const struct phrase binned =
        phrase("%s nodes a row", format_count((int64_t)page->nodes_per_bin).text);
    const struct phrase both = phrase("Rows send to columns; %s", binned.text);
    label_draw(canvas, box, left,
               page->nodes_per_bin == 1                           ? "Rows send to columns"
               : label_width(canvas, left, both.text) < box.width ? both.text
                                                                  : binned.text);
}

static size_t line_at(const struct matrix_page *page, double part)
{
    return MIN((size_t)(part * (double)page->side), page->side - 1);
}

/* The point must lie in the plot. */
static size_t bin_at(const struct matrix_page *page, struct point at)
{
    return line_at(page, (at.y - page->plot.y) / page->plot.height) * page->side +
           line_at(page, (at.x - page->plot.x) / page->plot.width);
}

static struct phrase line_text(const struct view *view, struct node_set list)
{
    const struct run_node *nodes = view->run->nodes.items;
    return list.count == 1 ? phrase("%s", nodes[list.nodes[0]].name)
                           : phrase("%s \u2026 %s", nodes[list.nodes[0]].name,
                                    nodes[list.nodes[list.count - 1]].name);
}

static void add_tooltip(struct matrix_page *page, struct canvas *canvas, size_t index)
{
    const size_t row = index / page->side, column = index % page->side;
    const struct node_set from = matrix_bins_nodes(page, row), to = matrix_bins_nodes(page, column);
    const struct matrix_bin *bin = &page->bins[index];
    struct tooltip *tooltip = &page->view->tooltip;
    canvas_outline(canvas, box_inset(cell_box(page, row, column), -1, -1), 0, 1.5,
                   page->view->theme->text);
    const struct phrase sender = line_text(page->view, from), receiver = line_text(page->view, to);
    tooltip_add(tooltip, phrase("%s \u2192 %s", sender.text, receiver.text).text, "");
    tooltip_add(tooltip, "messages sent", format_count(whole(bin->messages)).text);
    if (bin->received != bin->messages)
        tooltip_add(tooltip, "messages received", format_count(whole(bin->received)).text);
    if (bin->pairs > 0)
        tooltip_add(tooltip, "bytes sent",
                    isnan(bin->bytes) ? "unknown" : format_count(whole(bin->bytes)).text);
    if (page->nodes_per_bin > 1) {
        tooltip_add(tooltip, "pairs that talked", format_count((int64_t)bin->pairs).text);
        return;
    }
    page->pair[0] = from.nodes[0];
    page->pair[1] = to.nodes[0];
    page->view->highlighted = (struct node_set){page->pair, 2};
}

static void draw_matrix(struct matrix_page *page, struct canvas *canvas, struct box box)
{
    const double names = MIN(widest_name(page, canvas, STYLE(TEXT_SMALL, 0)) + 2, box.width / 4);
    struct box plot = box;
    box_cut_left(&plot, names + 6);
    box_cut_top(&plot, LINE + 7);
    box_cut_bottom(&plot, LINE + 5);
    const size_t most_side = (size_t)(MIN(plot.width, plot.height) / LEAST_CELL);
    if (most_side == 0)
        return;
    page->lacks_memory = !matrix_bins_gather(page, most_side);
    if (page->lacks_memory)
        return;
    plot.width = MIN(plot.width, MOST_CELL * (double)page->side);
    plot.height = MIN(plot.height, plot.width);
    page->plot = plot;
    draw_cells(page, canvas);
    draw_names(page, canvas, names);
    draw_legend(page, canvas, (struct box){box.x, plot.y + plot.height + 5, box.width, LINE});
    if (page->side > 0 && view_points_at(page->view, plot))
        add_tooltip(page, canvas, bin_at(page, page->view->pointer));
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    struct matrix_page *page = state;
    struct view *view = page->view;
    matrix_bins_refresh(page);
    page->plot = (struct box){0};
    buttons_draw(view, canvas, buttons_of(page), box_cut_top(&box, BUTTONS_HEIGHT));
    query_draw_scope(&page->query, view, canvas, &box);
    paragraph_flow(canvas, &box, STYLE(TEXT_SMALL + 1, view->theme->sending), caveat_of(page));
    const char *placeholder = placeholder_of(page);
    if (placeholder)
        query_draw_placeholder(view, canvas, box, placeholder);
    else
        draw_matrix(page, canvas, box);
}

/* Selects the bin's pair of nodes or, if it has several, those that exchanged messages. */
static void select_bin(const struct matrix_page *page, size_t index)
{
    const size_t row = index / page->side, column = index % page->side;
    if (page->nodes_per_bin == 1) {
        const uint32_t pair[] = {page->axis.items[row], page->axis.items[column]};
        view_select(page->view, (struct node_set){pair, 2});
        return;
    }
    view_select(page->view, (struct node_set){0});
    for (size_t i = 0; i < page->matrix.cells.count; i++) {
        const struct matrix_cell *cell = &page->matrix.cells.items[i];
        if (page->axis_index[cell->from] / page->nodes_per_bin == row &&
            page->axis_index[cell->to] / page->nodes_per_bin == column) {
            selection_add(&page->view->selection, cell->from);
            selection_add(&page->view->selection, cell->to);
        }
    }
}

static void on_pointer(void *state, struct box box, struct pointer_event event)
{
    const struct matrix_page *page = state;
    buttons_on_pointer(page->view, buttons_of(page), box_cut_top(&box, BUTTONS_HEIGHT), event);
    if (event.action == POINTER_PRESS && box_holds(page->plot, event.at))
        select_bin(page, bin_at(page, event.at));
}

const struct page matrix_page = {.name = "Matrix",
                                 .tab_width = 66,
                                 .state_size = sizeof(struct matrix_page),
                                 .free = matrix_bins_free,
                                 .draw = draw,
                                 .on_pointer = on_pointer};
