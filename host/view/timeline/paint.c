#include "host/view/timeline/paint.h"

#include "base/parallel.h"
#include "host/view/timeline/details.h"
#include "host/view/timeline/shapes.h"
#include "host/view/timeline/task_row.h"
#include "host/view/widgets/node_symbol.h"

#define LEAST_NAMED_WIDTH 32.0
#define LEAST_NAMED_HEIGHT 12.0

static void paint_name(const struct painter *painter, struct box box, struct swatch swatch)
{
    if (box.width >= LEAST_NAMED_WIDTH && box.height >= LEAST_NAMED_HEIGHT)
        label_draw(painter->canvas, box_inset(box, 3, 0),
                   STYLE(TEXT_SMALL - 1, theme_ink(painter->theme, swatch.colour)), swatch.name);
}

static void paint_columns(struct painter *painter, struct box box, struct column column)
{
    const struct theme *theme = painter->theme;
    const struct run *run = painter->scene->run;
    if (column.value == SPAN_UNKNOWN) {
        paint_swatch(
            painter, box,
            (struct swatch){PATTERN_UNKNOWN, column.colour, condition_name(CONDITION_UNKNOWN)});
    } else if (column.value == SPAN_OVERVIEW) {
        swatches_add(&painter->used,
                     (struct swatch){PATTERN_OVERVIEW, theme_running(theme, 0.5), "overview only"});
        swatch_draw(painter->canvas, theme, box,
                    (struct swatch){PATTERN_OVERVIEW, column.colour, ""});
    } else {
        canvas_fill(painter->canvas, box, column.colour);
        if (column.value < SPAN_FIRST_STATE)
            return;
        const size_t state = column.value - SPAN_FIRST_STATE;
        const struct swatch swatch = {PATTERN_STATE, band_state_colour(theme, run, state),
                                      run->states.items[state].name};
        swatches_add(&painter->used, swatch);
        paint_name(painter, box, swatch);
    }
}

static struct band *band_of(const struct scene *scene, size_t row, bool is_second)
{
    return &scene->state->bands[(2 * row + is_second) % TIMELINE_BANDS];
}

static struct band_source source_of(const struct painter *painter, size_t row, bool is_second)
{
    const struct scene *scene = painter->scene;
    const struct lane lane = scene_lane(scene, row, is_second);
    const double width = scene_lane_box(scene, lane).width * painter->canvas->scale;
    return (struct band_source){scene->view->trace, painter->theme, lane, scene->view->range,
                                (size_t)lround(width)};
}

static void update_row(void *context, size_t index)
{
    const struct painter *painter = context;
    const size_t row = painter->scene->first_row + index;
    const enum track track = painter->scene->state->rows.items[row].track;
    if (track == TRACK_OF_TASK)
        return;
    band_update(band_of(painter->scene, row, false), source_of(painter, row, false));
    if (track != TRACK_PROCESSOR)
        band_update(band_of(painter->scene, row, true), source_of(painter, row, true));
}

/* A pan or a zoom outdates every band, so they update in parallel, unless rows would share one. */
static void update_bands(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const size_t count = scene->end_row - scene->first_row;
    if (count < 2 || 2 * count > TIMELINE_BANDS)
        return;
    size_t row = scene->first_row;
    while (row + 1 < scene->end_row && scene->state->rows.items[row].track == TRACK_OF_TASK)
        row++;
    const struct band_source source = source_of(painter, row, false);
    if (source.lane.track != TRACK_OF_TASK && !band_has_source(band_of(scene, row, false), &source))
        parallel_for(count, update_row, painter);
}

static void paint_lane(struct painter *painter, size_t row, bool is_second, int64_t until)
{
    const struct scene *scene = painter->scene;
    const struct box box = scene_lane_box(scene, scene_lane(scene, row, is_second));
    const double scale = painter->canvas->scale, left = round(box.x * scale);
    struct band *band = band_of(scene, row, is_second);
    band_update(band, source_of(painter, row, is_second));
    const struct column *columns = band->columns.items;
    const double width = scene_stretch(scene, box, (struct range){0, until}).width;
    const size_t count = MIN(band->columns.count, (size_t)lround(width * scale));
    for (size_t x = 0, end = 0; x < count; x = end) {
        while (end < count && columns[end].colour == columns[x].colour &&
               columns[end].value == columns[x].value)
            end++;
        paint_columns(
            painter,
            (struct box){(left + (double)x) / scale, box.y, (double)(end - x) / scale, box.height},
            columns[x]);
    }
}

static void note_lane(struct painter *painter, struct lane lane)
{
    static const char *const names[2][2] = {{"output", "input"},
                                            {"waiting for the bus", "holding the bus"}};
    swatches_add(&painter->used,
                 (struct swatch){PATTERN_LINK, band_lane_colour(painter->theme, lane),
                                 names[lane.track >= TRACK_BUSES][lane_is_input(lane.number)]});
}

/* A stripe along the node's own row, so that it shows while the row is closed. The row's spare band
 * keeps the columns. */
static void paint_bus_waits(struct painter *painter, size_t row)
{
    const struct scene *scene = painter->scene;
    const uint32_t node = scene->state->rows.items[row].node;
    const double scale = painter->canvas->scale;
    struct band *band = band_of(scene, row, true);
    for_each_link (link, link_index_used(&scene->run->links, node, LINK_BUS)) {
        struct box box = scene_lane_box(scene, scene_lane(scene, row, false));
        box = box_cut_bottom(&box, ceil(box.height / 4));
        struct band_source source = source_of(painter, row, false);
        source.lane = (struct lane){node, bus_track(link), LANE_AWAITS_LINE(link) % TRACK_LANES};
        band_update(band, source);
        note_lane(painter, source.lane);
        for (size_t x = 0; x < band->columns.count; x++) {
            const struct column column = band->columns.items[x];
            if (column.value != SPAN_UNKNOWN && column.colour != painter->theme->border)
                canvas_fill(painter->canvas,
                            (struct box){(round(box.x * scale) + (double)x) / scale, box.y,
                                         1 / scale, box.height},
                            column.colour);
        }
    }
}

static void paint_stop(struct painter *painter, uint32_t node)
{
    const struct scene *scene = painter->scene;
    const int64_t stop = node_stop_time(scene->run, node);
    const struct reading reading = {0, node_condition(scene->run, node, scene->run->duration)};
    const struct theme *theme = painter->theme;
    const struct box box =
        scene_stretch(scene, scene_lane_box(scene, (struct lane){node, TRACK_PROCESSOR, 0}),
                      (struct range){stop, scene->run->duration});
    const bool is_finished = reading.condition == CONDITION_FINISHED;
    if (reading.condition == CONDITION_LIVE || stop > scene->view->range.to ||
        (is_finished && box.width < 1))
        return;
    paint_swatch(painter, box,
                 (struct swatch){PATTERN_STOPPED,
                                 reading.condition == CONDITION_BLOCKED
                                     ? theme->blocked
                                     : symbol_colour(theme, reading),
                                 condition_name(reading.condition)});
    /* A halt or a block is marked even at the very end of the run. */
    const double size = 14, x = MIN(box.x, scene->plot.x + scene->plot.width - size);
    if (!is_finished || box.width >= size)
        symbol_node(painter->canvas, theme,
                    (struct box){x, box_centre(box).y - size / 2, size, size}, reading, NULL);
}

static void paint_lost_events(struct painter *painter, uint32_t node)
{
    const struct scene *scene = painter->scene;
    const struct run_node *record = &scene->run->nodes.items[node];
    const struct range gaps[] = {{0, record->events_from},
                                 {record->events_to, scene->run->duration}};
    for (size_t i = 0; scene_has_lost_events(scene->run, node) && i < COUNT_OF(gaps); i++) {
        const struct box box = scene_stretch(scene, scene_phase_box(scene, node), gaps[i]);
        if (box.width > 0)
            paint_swatch(
                painter, box,
                (struct swatch){PATTERN_LOST_EVENTS, painter->theme->hatch, "events not kept"});
    }
}

void paint_spans(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const struct theme *theme = painter->theme;
    swatches_add(&painter->used, (struct swatch){PATTERN_PLAIN, theme_running(theme, 0), "idle"});
    swatches_add(&painter->used,
                 (struct swatch){PATTERN_PLAIN, theme_running(theme, 1), "running"});
    update_bands(painter);
    for (size_t i = scene->first_row; i < scene->end_row; i++) {
        const struct row row = scene->state->rows.items[i];
        if (row.track == TRACK_PROCESSOR) {
            paint_lane(painter, i, false, node_stop_time(scene->run, row.node));
            paint_bus_waits(painter, i);
            paint_lost_events(painter, row.node);
        } else if (row.track == TRACK_OF_TASK) {
            task_row_paint(painter, scene_lane(scene, i, false));
        } else {
            for (int is_second = 0; is_second < 2; is_second++) {
                note_lane(painter, scene_lane(scene, i, is_second));
                paint_lane(painter, i, is_second, scene->run->duration);
            }
        }
    }
}

/* Zoomed far in, an end may lie too far off for pixel arithmetic. */
static struct point clipped_end(struct point end, struct point other, struct box plot)
{
    const double x = CLAMP(end.x, plot.x - 20, plot.x + plot.width + 20);
    if (x == end.x || other.x == end.x)
        return end;
    return (struct point){x, end.y + (other.y - end.y) * (x - end.x) / (other.x - end.x)};
}

static void paint_arrow(const struct painter *painter, struct shape shape, double thickness,
                        uint32_t colour)
{
    const struct point from = clipped_end(shape.from, shape.to, painter->scene->plot);
    const struct point to = clipped_end(shape.to, shape.from, painter->scene->plot);
    const struct point along = point_direction(from, to);
    const double size = thickness * 2 + (shape.is_stub ? 3 : 4.5);
    const struct point head = point_step(to, along, -size / 2);
    const uint32_t casing = colour_fade(painter->theme->card, 0.7);
    canvas_line(painter->canvas, from, head, thickness + 1.6, casing);
    canvas_arrowhead(painter->canvas, head, along, size + 2.5, casing);
    canvas_line(painter->canvas, from, head, thickness, colour);
    canvas_arrowhead(painter->canvas, head, along, size, colour);
}

/* The box round a shape that lies along a row, cut to the plot. */
static struct box box_of(const struct scene *scene, struct shape shape)
{
    const struct box plot = scene->plot;
    const double left = MAX(shape.from.x, plot.x), right = MIN(shape.to.x, plot.x + plot.width);
    const double height =
        shape.ref->kind == REF_PHASE ? scene_phase_box(scene, shape.ref->node).height : 12;
    return (struct box){left, shape.from.y - height / 2, right - left, height};
}

static void paint_phase(struct painter *painter, struct shape shape)
{
    const struct scene *scene = painter->scene;
    const uint32_t name = ref_event(scene->events, shape.ref)->name;
    const size_t number = scene->run->states.count + scene->events->phase_numbers[name] - 1;
    const struct swatch swatch = {PATTERN_PHASE, band_category_colour(painter->theme, number),
                                  names_text(&scene->run->texts, name)};
    const struct box box = box_of(scene, shape);
    paint_swatch(painter, box, swatch);
    paint_name(painter, box, swatch);
}

static void paint_shape(void *context, struct shape shape)
{
    struct painter *painter = context;
    const struct theme *theme = painter->theme;
    if (shape.ref->kind == REF_PHASE)
        paint_phase(painter, shape);
    else if (shape.ref->kind == REF_MARK)
        paint_swatch(painter, box_of(painter->scene, shape),
                     (struct swatch){PATTERN_MARK, theme->text, "mark"});
    else if (shape.ref->kind == REF_UNANSWERED)
        paint_swatch(painter, box_of(painter->scene, shape),
                     (struct swatch){PATTERN_UNANSWERED, theme->halted, "unanswered call"});
    else
        paint_arrow(painter, shape, 1, theme->text);
}

size_t paint_events(struct painter *painter)
{
    const struct scene *scene = painter->scene;
    const size_t stride = shapes_visit(scene, paint_shape, painter);
    for (size_t i = scene->first_row; i < scene->end_row; i++)
        if (scene->state->rows.items[i].track == TRACK_PROCESSOR)
            paint_stop(painter, scene->state->rows.items[i].node);
    return stride;
}

static void paint_frame(const struct painter *painter, struct box box, uint32_t colour)
{
    canvas_outline(painter->canvas, box_inset(box, -2, -2), 2, 3, painter->theme->card);
    canvas_outline(painter->canvas, box_inset(box, -2, -2), 2, 2, colour);
}

void paint_emphasis(struct painter *painter, struct item item, uint32_t colour)
{
    const struct scene *scene = painter->scene;
    if (item.kind == ITEM_SPAN) {
        const struct span span = details_span(scene->view, item);
        const struct box box = scene_stretch(scene, scene_lane_box(scene, item.lane),
                                             (struct range){span.start, span.end});
        if (box.width > 0 && (item.lane.track == TRACK_PROCESSOR ||
                              scene->state->rows.nodes[item.lane.node].is_open))
            paint_frame(painter, box, colour);
    } else if (item.kind == ITEM_EVENT && scene_shows_node(scene, item.ref->node)) {
        const struct shape shape = shape_of(scene, item.ref);
        const struct box box = box_of(scene, shape);
        if (item.ref->kind == REF_SEND || item.ref->kind == REF_RECEIVE)
            paint_arrow(painter, shape, 2.2, colour);
        else if (box.width >= 0)
            paint_frame(painter, box_inset(box, item.ref->kind == REF_MARK ? -5 : 0, 0), colour);
    }
}
