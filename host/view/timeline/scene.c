#include "host/view/timeline/scene.h"

#define EDGE 8.0
#define HEADING 30.0
#define RULER 20.0
#define LINE 17.0
#define FRAME (EDGE + HEADING + RULER + 8)
#define LEAST_ROW 17.0
#define MOST_ROW 34.0
#define LEAST_THUMB 24.0
#define ONE_LINE_WIDTH 1200.0

struct buttons scene_buttons(const struct timeline *timeline)
{
    const struct timeline_settings *settings = &timeline->settings;
    return (struct buttons){{
        {"o", 100, "Busiest first", "Order them by id, or busiest first",
         .is_on = settings->sorts_by_efficiency},
        {"m", 84, "Messages", "Show or hide the messages", .is_on = !settings->hides_messages},
        {"t", 28, "\u00d7", .tip = "Show or hide the timeline"},
    }};
}

static size_t count_main_rows(const struct rows *rows)
{
    return rows->run->nodes.count + rows->task_count;
}

double scene_full_height(const struct rows *rows)
{
    return FRAME + 2 * LINE + MOST_ROW * (double)MAX(count_main_rows(rows), 3);
}

static void cut_parts(struct scene *scene, struct box box)
{
    const double footer = box.width < ONE_LINE_WIDTH ? 2 * LINE : LINE;
    const double row_height =
        floor((box.height - FRAME - footer) / (double)count_main_rows(&scene->state->rows));
    scene->row_height = CLAMP(row_height, LEAST_ROW, MOST_ROW);
    scene->edge = box_cut_top(&box, EDGE);
    scene->card = box_inset(box, PANEL_MARGIN, 0);
    box = box_inset(scene->card, 6, 3);
    scene->legend = box_inset(box_cut_top(&box, HEADING), 4, 3);
    scene->buttons = box_cut_right(&scene->legend, buttons_width(scene_buttons(scene->state)));
    scene->footer = box_inset(box_cut_bottom(&box, footer), 4, 0);
    box_cut_bottom(&box, 2);
    scene->scrollbar = box_cut_right(&box, 14);
    box_cut_top(&scene->scrollbar, RULER);
    box_cut_right(&box, scene->state->has_right_margin ? 56 : 0);
    scene->names = box_cut_left(&box, CLAMP(box.width * 0.16, 150, 210));
    scene->corner = box_cut_top(&scene->names, RULER);
    scene->ruler = box_cut_top(&box, RULER);
    scene->plot = box;
}

struct box scene_plot_box(struct timeline *timeline, struct box box)
{
    struct scene scene = {.state = timeline, .run = timeline->view->run};
    cut_parts(&scene, box);
    return scene.plot;
}

static void follow_selection(struct timeline *timeline, uint32_t node)
{
    if (node != timeline->followed && node != NET_NONE) {
        const double row = timeline->rows.nodes[node].row;
        if (row < timeline->scroll || row + 1 > timeline->scroll + timeline->page)
            timeline->scroll = row - floor(timeline->page / 2);
    }
    timeline->followed = node;
}

struct scene scene_of(struct timeline *timeline, struct box box)
{
    static const struct event_index no_events;
    struct view *view = timeline->view;
    view_read_events(view);
    struct scene scene = {view, timeline, view->run,
                          .events = view->events ? view->events : &no_events};
    cut_parts(&scene, box);
    /* Rows must not be reordered during a drag. */
    if (!view->is_dragging)
        rows_sort(&timeline->rows, view->trace,
                  timeline->settings.sorts_by_efficiency ? view->range : (struct range){0, 0});
    timeline->page = scene.plot.height / scene.row_height;
    follow_selection(timeline, selection_latest(&view->selection));
    timeline->scroll = MAX(MIN(timeline->scroll, (double)timeline->rows.count - timeline->page), 0);
    scene.first_row = (size_t)timeline->scroll;
    scene.end_row = MIN((size_t)ceil(timeline->scroll + timeline->page), timeline->rows.count);
    return scene;
}

struct box scene_row(const struct scene *scene, struct box column, size_t row)
{
    const double top =
        (double)row * scene->row_height - round(scene->state->scroll * scene->row_height);
    return (struct box){column.x, scene->plot.y + top, column.width, scene->row_height};
}

size_t scene_row_at(const struct scene *scene, double y)
{
    if (y < scene->plot.y || y >= scene->plot.y + scene->plot.height)
        return scene->end_row;
    const size_t row = (size_t)(scene->state->scroll + (y - scene->plot.y) / scene->row_height);
    return MIN(row, scene->end_row);
}

bool scene_shows_node(const struct scene *scene, uint32_t node)
{
    const struct rows *rows = &scene->state->rows;
    return node < scene->run->nodes.count && rows->nodes[node].row >= scene->first_row &&
           rows->nodes[node].row < scene->end_row;
}

struct lane scene_lane(const struct scene *scene, size_t row, bool is_second)
{
    const struct row item = scene->state->rows.items[row];
    if (item.track == TRACK_PROCESSOR)
        return (struct lane){item.node, TRACK_PROCESSOR, 0};
    if (item.track == TRACK_OF_TASK)
        return (struct lane){item.node, TRACK_OF_TASK, item.task};
    const uint32_t link = item.link % NET_BANK_LINKS;
    return (struct lane){item.node, item.track, is_second ? LANE_INPUT(link) : LANE_OUTPUT(link)};
}

static struct box inside_row(const struct scene *scene, size_t row)
{
    return box_inset(scene_row(scene, scene->plot, row), 0, floor(scene->row_height / 8));
}

bool scene_has_lost_events(const struct run *run, uint32_t node)
{
    const struct run_node *record = &run->nodes.items[node];
    return record->events_to > 0 && (record->events_from > 0 || record->events_to < run->duration);
}

struct box scene_phase_box(const struct scene *scene, uint32_t node)
{
    const struct ref_slice phases =
        events_within(scene->events, node, REF_PHASE, view_whole_run(scene->view));
    struct box box = inside_row(scene, scene->state->rows.nodes[node].row);
    if (phases.first == phases.end)
        return box_cut_bottom(&box, scene_has_lost_events(scene->run, node) ? 3 : 0);
    return box_cut_bottom(&box, box.height < 24 ? 3 : 12);
}

struct box scene_lane_box(const struct scene *scene, struct lane lane)
{
    const struct row_node *node = &scene->state->rows.nodes[lane.node];
    if (lane.track == TRACK_PROCESSOR) {
        struct box box = inside_row(scene, node->row);
        const double phases = scene_phase_box(scene, lane.node).height;
        box_cut_bottom(&box, phases > 0 ? phases + 1 : 0);
        return box;
    }
    if (lane.track == TRACK_OF_TASK)
        return inside_row(scene, node->row + 1 + lane.number);
    const uint32_t lower_links = (1U << link_of_lane(lane)) - 1;
    const size_t row = node->row + 1 +
                       rows_count_below(&scene->state->rows, lane.node, lower_links) +
                       (lane.track >= TRACK_BUSES);
    struct box box = inside_row(scene, row);
    const double height = floor((box.height - 1) / 2);
    return lane_is_input(lane.number) ? box_cut_bottom(&box, height) : box_cut_top(&box, height);
}

struct box scene_expander(const struct scene *scene, size_t row)
{
    struct box box = scene_row(scene, scene->names, row);
    return box_cut_left(&box, 20);
}

struct box scene_thumb(const struct scene *scene)
{
    const struct timeline *state = scene->state;
    return box_thumb(scene->scrollbar, state->scroll, state->page, (double)state->rows.count,
                     LEAST_THUMB);
}

double scene_x(const struct scene *scene, int64_t time)
{
    return axis_x(scene->view->range, scene->plot, time);
}

int64_t scene_time(const struct scene *scene, double x)
{
    return axis_time(scene->view->range, scene->plot, x);
}

struct box scene_stretch(const struct scene *scene, struct box box, struct range range)
{
    const struct range shown = scene->view->range;
    box.x = scene_x(scene, CLAMP(range.from, shown.from, shown.to));
    box.width = scene_x(scene, CLAMP(range.to, shown.from, shown.to)) - box.x;
    return box;
}
