/* Clicks, drags and the wheel in the timeline. */
#include "host/view/timeline/shapes.h"
#include "host/view/widgets/time_axis.h"

#define ROWS_PER_NOTCH 3.0
#define END_REACH 5.0

static double distance_to(const struct scene *scene, int64_t time, struct point at)
{
    return fabs(scene_x(scene, time) - at.x);
}

enum grip mouse_grip_at(const struct scene *scene, struct point at)
{
    const struct range marked = scene->view->marked;
    if (box_holds(box_inset(scene->edge, 0, -5), at))
        return GRIP_EDGE;
    if (box_holds(scene->scrollbar, at))
        return GRIP_SCROLLBAR;
    if (!box_holds(scene->ruler, at) && !box_holds(scene->plot, at))
        return GRIP_NONE;
    if (view_has_marked(scene->view) &&
        MIN(distance_to(scene, marked.from, at), distance_to(scene, marked.to, at)) <= END_REACH)
        return GRIP_MARKED_END;
    return box_holds(scene->ruler, at) ? GRIP_RULER : GRIP_ROWS;
}

/* The row is under the pointer, so it must not be scrolled to. */
static void select_node(const struct scene *scene, uint32_t node, bool adds)
{
    struct selection *selection = &scene->view->selection;
    if (adds)
        selection_toggle(selection, node);
    else
        selection_set(selection, node);
    scene->state->followed = selection_latest(selection);
}

/* The time at `x`, rounded to about a pixel. */
static int64_t round_time(const struct scene *scene, double x)
{
    const struct range range = scene->view->range;
    const int64_t time = scene_time(scene, x);
    const double pixel = (double)(range.to - range.from) / MAX(scene->plot.width, 1);
    const int64_t step = llround(axis_round_step(MAX(pixel / 2, 1)));
    const int64_t rounded = time - time % step + (time % step > step / 2 ? step : 0);
    return time == range.to ? time : CLAMP(rounded, range.from, range.to);
}

static void press_name(const struct scene *scene, struct pointer_event event)
{
    const size_t row = scene_row_at(scene, event.at.y);
    if (row == scene->end_row)
        return;
    const struct row item = scene->state->rows.items[row];
    if (item.track == TRACK_PROCESSOR && (box_holds(scene_expander(scene, row), event.at) ||
                                          (event.is_double && !event.has_control)))
        rows_toggle(&scene->state->rows, &item.node, 1);
    else
        select_node(scene, item.node, event.has_control);
}

/* How many rows scroll when the thumb moves that far. */
static double rows_for(const struct scene *scene, double distance)
{
    return distance * ((double)scene->state->rows.count - scene->state->page) /
           MAX(scene->scrollbar.height - scene_thumb(scene).height, 1);
}

static void press(const struct scene *scene, struct pointer_event event)
{
    struct timeline *timeline = scene->state;
    const struct range marked = scene->view->marked;
    const struct box thumb = scene_thumb(scene);
    timeline->grip = mouse_grip_at(scene, event.at);
    timeline->anchor = round_time(scene, event.at.x);
    if (timeline->grip == GRIP_MARKED_END)
        timeline->anchor =
            distance_to(scene, marked.from, event.at) < distance_to(scene, marked.to, event.at)
                ? marked.to
                : marked.from;
    else if (timeline->grip == GRIP_SCROLLBAR && !box_holds(thumb, event.at))
        timeline->scroll = rows_for(scene, event.at.y - thumb.height / 2 - scene->scrollbar.y);
    else if (timeline->grip == GRIP_EDGE && event.is_double)
        timeline->settings.height = 0;
    else if (box_holds(scene->names, event.at))
        press_name(scene, event);
}

static void drag(const struct scene *scene, struct box box, struct pointer_event event)
{
    struct view *view = scene->view;
    struct timeline *timeline = scene->state;
    const int64_t time = round_time(scene, event.at.x);
    if (timeline->grip == GRIP_SCROLLBAR) {
        timeline->scroll += rows_for(scene, event.moved.y);
    } else if (timeline->grip == GRIP_EDGE && view->is_dragging) {
        timeline->settings.visibility = TIMELINE_SHOWN;
        timeline->settings.height =
            MAX(box.y + box.height - event.at.y + scene->edge.height / 2, 1);
    } else if (timeline->grip >= GRIP_ROWS && view->is_dragging) {
        view->marked = (struct range){MIN(timeline->anchor, time), MAX(timeline->anchor, time)};
        scene->state->pinned.kind = ITEM_NONE;
    }
}

static void click(const struct scene *scene, struct pointer_event event)
{
    const struct item item = shapes_pick(scene, event.at);
    scene->state->pinned = item;
    if (item.kind != ITEM_NONE)
        select_node(scene, item.lane.node, event.has_control);
    else if (box_holds(scene->plot, event.at))
        scene->view->marked = (struct range){0, 0};
}

void mouse_handle(void *state, struct box box, struct pointer_event event)
{
    struct timeline *timeline = state;
    struct view *view = timeline->view;
    const struct scene scene = scene_of(timeline, box);
    const struct box axis = {scene.plot.x, scene.ruler.y, scene.plot.width,
                             scene.ruler.height + scene.plot.height};
    if (event.action == POINTER_WHEEL && !box_holds(axis, event.at)) {
        timeline->scroll -= event.wheel.y * ROWS_PER_NOTCH;
        return;
    }
    if (time_axis_on_pointer(view, axis, event)) {
        timeline->grip = GRIP_NONE;
        if (view->grabbed && event.action == POINTER_MOVE)
            timeline->scroll -= event.moved.y / scene.row_height;
        return;
    }
    if (event.action == POINTER_PRESS)
        press(&scene, event);
    if (view->grabbed && timeline->grip == GRIP_RULER)
        view_seek(view, scene_time(&scene, event.at.x));
    else if (view->grabbed && event.action == POINTER_MOVE)
        drag(&scene, box, event);
    else if (event.action == POINTER_RELEASE && timeline->grip >= GRIP_ROWS && !view->is_dragging)
        click(&scene, event);
    if (event.action == POINTER_RELEASE)
        timeline->grip = GRIP_NONE;
    buttons_on_pointer(view, scene_buttons(timeline), scene.buttons, event);
}
