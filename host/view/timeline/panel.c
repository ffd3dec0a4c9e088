/* Draws the timeline's panel: the names, the ruler, the plot and the footer. */
#include "base/units.h"
#include "host/view/timeline/details.h"
#include "host/view/timeline/paint.h"
#include "host/view/timeline/shapes.h"
#include "host/view/timeline/task_row.h"
#include "host/view/widgets/time_axis.h"

/* What the panels before it leave of a window about 800 units tall. */
#define ROOMY_HEIGHT 600.0
#define LEAST_HEIGHT 140.0
#define LEAST_ABOVE 150.0
#define LINE 17.0

static struct box claim(void *state, struct box *rest)
{
    struct timeline *timeline = state;
    const struct timeline_settings *settings = &timeline->settings;
    timeline->has_room = rest->height >= ROOMY_HEIGHT;
    if (settings->visibility == TIMELINE_HIDDEN ||
        (settings->visibility == TIMELINE_IF_ROOM && !timeline->has_room))
        return (struct box){0};
    const double usual = MIN(MAX(rest->height * 0.4, 236), scene_full_height(&timeline->rows));
    const double wanted = settings->height > 0 ? settings->height : usual;
    return box_cut_bottom(rest, round(MAX(MIN(wanted, rest->height - LEAST_ABOVE), LEAST_HEIGHT)));
}

static bool is_pointed_at(const struct view *view, struct box box)
{
    return view->hovered == &timeline_panel && !view->is_dragging && box_holds(box, view->pointer);
}

static void draw_name(const struct scene *scene, struct canvas *canvas, size_t index)
{
    struct view *view = scene->view;
    const struct theme *theme = view->theme;
    const struct rows *rows = &scene->state->rows;
    const struct row row = rows->items[index];
    const struct box expander = scene_expander(scene, index),
                     whole = scene_row(scene, scene->names, index);
    struct box box = whole;
    box_cut_left(&box, expander.width);
    box_cut_right(&box, 8);
    if (row.track == TRACK_OF_TASK) {
        const struct lane lane = scene_lane(scene, index, false);
        task_row_draw_name(view, canvas, box, lane);
        if (is_pointed_at(view, whole) && box_holds(scene->names, view->pointer))
            task_row_describe_task(&view->tooltip, view, lane);
        return;
    }
    if (row.track != TRACK_PROCESSOR) {
        const struct style style = STYLE(TEXT_SMALL, theme->muted);
        const struct phrase far = details_far_name(scene->run, row.node, row.link);
        box_cut_left(&box, row.track < TRACK_BUSES ? 8 : 20);
        label_draw(canvas, box, style,
                   row.track < TRACK_BUSES
                       ? phrase("link %u \u2194 %.200s", row.link, far.text).text
                       : "its line");
        return;
    }
    if (rows_can_open(rows, row.node))
        canvas_arrowhead(canvas, box_centre(expander),
                         rows->nodes[row.node].is_open ? (struct point){0, 1}
                                                       : (struct point){1, 0},
                         7, is_pointed_at(view, expander) ? theme->text : theme->muted);
    const char *name = scene->run->nodes.items[row.node].name;
    const struct quantity efficiency = format_percent(
        usage_efficiency(trace_usage(view->trace, row.node, view->range.from, view->range.to)));
    const struct style style =
        STYLE(TEXT_SMALL + 1, view->selection.has[row.node] ? theme->accent : theme->text);
    label_flow(canvas, &box, STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT), 4,
               efficiency.text);
    label_draw(canvas, box, style, name);
    if (is_pointed_at(view, whole) && box_holds(scene->names, view->pointer) &&
        label_width(canvas, style, name) > box.width)
        tooltip_add(&view->tooltip, name, "");
}

static void draw_names(const struct scene *scene, struct canvas *canvas)
{
    const struct view *view = scene->view;
    struct box both = scene->names;
    both.width += scene->plot.width;
    const struct pixel_box clip = canvas_clip(canvas, both);
    for (size_t i = scene->first_row; i < scene->end_row; i++) {
        const struct box row = scene_row(scene, both, i);
        if (view->selection.has[scene->state->rows.items[i].node])
            canvas_fill(canvas, row, colour_fade(view->theme->accent, 0.18));
        else if (is_pointed_at(view, row) && box_holds(both, view->pointer))
            canvas_fill(canvas, row, view->theme->hover);
        draw_name(scene, canvas, i);
    }
    canvas->clip = clip;
}

static void draw_ruler(const struct scene *scene, struct canvas *canvas)
{
    const struct view *view = scene->view;
    const struct theme *theme = view->theme;
    const int64_t ends[] = {view->marked.from, view->marked.to};
    const double foot = scene->ruler.y + scene->ruler.height;
    struct box corner = box_inset(scene->corner, 8, 0);
    label_flow(canvas, &corner, STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT), 4,
               "efficiency");
    box_cut_left(&corner, 12);
    label_draw(canvas, corner, STYLE(TEXT_SMALL, theme->muted), "node");
    axis_draw_time(canvas, theme, view->range, scene->ruler, scene->plot);
    for (size_t i = 0; ends[0] < ends[1] && i < COUNT_OF(ends); i++)
        if (range_holds(view->range, ends[i]))
            canvas_round(canvas, box_around((struct point){scene_x(scene, ends[i]), foot}, 7, 10),
                         3, theme->accent);
    if (range_holds(view->range, view->playhead))
        canvas_arrowhead(canvas, (struct point){scene_x(scene, view->playhead), foot - 1},
                         (struct point){0, 1}, 8, theme->text);
}

static void draw_grips(const struct scene *scene, struct canvas *canvas)
{
    const struct view *view = scene->view;
    const struct theme *theme = view->theme;
    const enum grip grip = view->hovered != &timeline_panel ? GRIP_NONE
                           : view->grabbed                  ? scene->state->grip
                                                            : mouse_grip_at(scene, view->pointer);
    canvas_round(canvas, box_around(box_centre(scene->edge), 44, 4), 2,
                 grip == GRIP_EDGE ? theme->accent : theme->wire);
    canvas_round(canvas, box_inset(scene_thumb(scene), 4, 0), 3,
                 grip == GRIP_SCROLLBAR ? theme->accent : theme->hatch);
}

/* Flows the lines across the box, and on to a second row if it has one. */
static void draw_details(const struct tooltip *lines, struct canvas *canvas,
                         const struct theme *theme, struct box box)
{
    const struct style value = STYLE(TEXT_SMALL + 1, theme->text);
    struct box row = box_cut_top(&box, LINE);
    for (size_t i = 0; i < lines->count; i++) {
        const struct style name =
            STYLE(value.size, i == 0 ? theme->accent : theme->muted, .is_bold = i == 0);
        if (box.height > 0 && label_width(canvas, name, lines->names[i].text) + 5 +
                                      label_width(canvas, value, lines->values[i].text) >
                                  row.width)
            row = box_cut_top(&box, LINE);
        label_flow(canvas, &row, name, 5, lines->names[i].text);
        label_flow(canvas, &row, value, 14, lines->values[i].text);
    }
}

/* Returns the room that it leaves. */
static struct box draw_footer(const struct scene *scene, struct canvas *canvas, size_t stride)
{
    struct view *view = scene->view;
    struct tooltip lines;
    lines.count = 0;
    details_of_item(&lines, scene->state, scene->state->pinned);
    if (lines.count == 0 && view_has_marked(view))
        details_of_marked(&lines, scene->state);
    draw_details(&lines, canvas, view->theme, scene->footer);
    if (lines.count > 0)
        return (struct box){0};
    struct box rest = scene->footer, row = box_cut_bottom(&rest, LINE);
    const struct style style = STYLE(TEXT_SMALL, view->theme->muted, .align = ALIGN_RIGHT);
    if (view->index_job.is_running)
        label_flow(canvas, &row, style, 16, "Reading the events\u2026");
    else if (!view->events)
        label_flow(canvas, &row, style, 16, "The events do not fit in memory");
    else if (stride > 1)
        label_flow(
            canvas, &row, style, 16,
            phrase("1 message in %s is drawn; zoom in for all", format_count((int64_t)stride).text)
                .text);
    else if (scene->events->list.count == 0)
        label_flow(canvas, &row, style, 16, "This run logged no messages");
    label_draw(canvas, row, STYLE(TEXT_SMALL, style.colour),
               "Wheel to zoom  \u00b7  click for details  \u00b7  drag to measure");
    return rest;
}

static void draw_hover(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    struct view *view = scene->view;
    const struct item item = shapes_pick(scene, view->pointer);
    paint_emphasis(painter, item, view->theme->text);
    details_of_item(&view->tooltip, scene->state, item);
    if (item.kind != ITEM_SPAN)
        return;
    const struct span span = details_span(view, item);
    const struct range pixel = {scene_time(scene, view->pointer.x),
                                scene_time(scene, view->pointer.x + 1 / painter->canvas->scale)};
    if (span.end - span.start >= pixel.to - pixel.from)
        return;
    const bool is_task = item.lane.track == TRACK_OF_TASK;
    tooltip_add(
        &view->tooltip,
        is_task || item.lane.track == TRACK_PROCESSOR ? "running, this pixel"
                                                      : "in use, this pixel",
        is_task ? task_row_share(view, item.lane, pixel).text
                : format_percent(usage_efficiency(lane_usage(view->trace, item.lane, pixel))).text);
}

static void draw(void *state, struct canvas *canvas, struct box box)
{
    const struct scene scene = scene_of(state, box);
    struct view *view = scene.view;
    struct painter painter = {.scene = &scene, .canvas = canvas, .theme = view->theme};
    canvas_round(canvas, scene.card, 10, view->theme->card);
    draw_names(&scene, canvas);
    draw_ruler(&scene, canvas);

    const struct pixel_box clip = canvas_clip(canvas, scene.plot);
    paint_spans(&painter);
    const size_t stride = paint_events(&painter);
    time_axis_draw_cursors(view, canvas, scene.plot);
    if (is_pointed_at(view, scene.plot))
        draw_hover(&painter);
    paint_emphasis(&painter, scene.state->pinned, view->theme->accent);
    canvas->clip = clip;

    const struct box spare = draw_footer(&scene, canvas, stride);
    if (!swatches_draw(&painter.used, canvas, view->theme, scene.legend, spare) &&
        is_pointed_at(view, scene.legend))
        tooltip_add(&view->tooltip, "Point at anything below for its name", "");
    buttons_draw(view, canvas, scene_buttons(scene.state), scene.buttons);
    draw_grips(&scene, canvas);
}

const struct panel timeline_panel = {.claim = claim, .draw = draw, .on_pointer = mouse_handle};
