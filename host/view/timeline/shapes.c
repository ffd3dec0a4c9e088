#include "host/view/timeline/shapes.h"

/* Events just outside the range are visited too, as an arrow or a long call may cross into it. */
enum { SLACK = 8 };

#define AREA_FOR_ARROW 1800.0
#define SYMBOL_GAP 8.0
#define BADGE 14.0
#define REACH 4.0

static struct point point_on(const struct scene *scene, uint32_t node, int64_t time)
{
    const struct box lane = scene_lane_box(scene, (struct lane){node, TRACK_PROCESSOR, 0});
    return (struct point){scene_x(scene, time), box_centre(lane).y};
}

static bool shows_both_ends(const struct scene *scene, const struct message *message)
{
    return message_is_complete(message) && scene_shows_node(scene, message->from) &&
           scene_shows_node(scene, message->to);
}

static struct shape stub_of(const struct scene *scene, const struct event_ref *ref, uint32_t peer)
{
    const struct rows *rows = &scene->state->rows;
    const bool is_below =
        peer < scene->run->nodes.count && rows->nodes[peer].row > rows->nodes[ref->node].row;
    const struct point here = point_on(scene, ref->node, ref->time);
    const struct point there = {here.x + (ref->kind == REF_SEND ? 4 : -4),
                                here.y + (is_below ? 0.6 : -0.6) * scene->row_height};
    return ref->kind == REF_SEND ? (struct shape){ref, here, there, true}
                                 : (struct shape){ref, there, here, true};
}

struct shape shape_of(const struct scene *scene, const struct event_ref *ref)
{
    struct shape shape = {.ref = ref, .from = point_on(scene, ref->node, ref->time)};
    shape.to = shape.from;
    if (ref->kind == REF_PHASE) {
        shape.from.y = shape.to.y = box_centre(scene_phase_box(scene, ref->node)).y;
        shape.to.x = scene_x(scene, ref_event(scene->events, ref)->end);
    } else if (ref->kind == REF_UNANSWERED) {
        /* Its badge lies just before it, clear of the symbol for how the node ended. */
        if (ref->time <= scene->view->range.to)
            shape.from.x = MIN(shape.from.x, scene->plot.x + scene->plot.width - BADGE) - BADGE;
        shape.to.x = scene_x(scene, ref_call(scene->events, ref)->end);
    } else if (ref->kind != REF_MARK) {
        const struct message *message = ref_message(scene->events, ref);
        if (!shows_both_ends(scene, message))
            return stub_of(scene, ref, ref->kind == REF_SEND ? message->to : message->from);
        shape.from = point_on(scene, message->from, message->send.start);
        shape.to = point_on(scene, message->to, message->receive.end);
    }
    return shape;
}

struct visitor {
    const struct scene *scene;
    void (*visit)(void *context, struct shape shape);
    void *context;
};

static void visit_if_visible(const struct visitor *visitor, const struct event_ref *ref)
{
    const struct shape shape = shape_of(visitor->scene, ref);
    const struct box plot = visitor->scene->plot;
    if (MAX(shape.from.x, shape.to.x) >= plot.x &&
        MIN(shape.from.x, shape.to.x) <= plot.x + plot.width)
        visitor->visit(visitor->context, shape);
}

/* Of the events that start within `gap` of each other, visits the first, and a phase's last too. */
static void visit_thinned(const struct visitor *visitor, uint32_t node, enum ref_kind kind,
                          double gap)
{
    const struct scene *scene = visitor->scene;
    const struct range range = scene->view->range;
    const int64_t step =
        (int64_t)((double)(range.to - range.from) * gap / MAX(scene->plot.width, 1));
    const struct ref_slice slice = events_around(scene->events, node, kind, range, SLACK);
    for (size_t i = slice.first; i < slice.end;) {
        const struct event_ref *ref = &scene->events->list.items[i];
        const struct range near = {ref->time, ref->time + MIN(step, INT64_MAX - ref->time)};
        const size_t last = events_within(scene->events, node, kind, near).end - 1;
        visit_if_visible(visitor, ref);
        if (last > i && kind == REF_PHASE)
            visit_if_visible(visitor, &scene->events->list.items[last]);
        i = last + 1;
    }
}

/* An arrow is indexed at both ends. The sender draws it, unless it began before the range. */
static bool owns_arrow(const struct scene *scene, const struct event_ref *ref)
{
    const struct message *message = ref_message(scene->events, ref);
    return !shows_both_ends(scene, message) ||
           (ref->kind == REF_SEND) == (message->send.start >= scene->view->range.from);
}

static void visit_arrows(const struct visitor *visitor, uint32_t node, enum ref_kind kind,
                         size_t stride)
{
    const struct scene *scene = visitor->scene;
    const struct ref_slice slice =
        events_around(scene->events, node, kind, scene->view->range, SLACK);
    for (size_t i = (slice.first + stride - 1) / stride * stride; i < slice.end; i += stride)
        if (owns_arrow(scene, &scene->events->list.items[i]))
            visit_if_visible(visitor, &scene->events->list.items[i]);
}

/* The stride is odd, so that a node that serves two or four neighbours in turn shows each. */
static size_t arrow_stride(const struct scene *scene)
{
    const struct event_ref *refs = scene->events->list.items;
    size_t ends = 0;
    struct range used = {scene->view->range.to, scene->view->range.from};
    for (size_t i = scene->first_row; i < scene->end_row; i++) {
        const struct row row = scene->state->rows.items[i];
        for (enum ref_kind kind = REF_SEND; row.track == TRACK_PROCESSOR && kind <= REF_RECEIVE;
             kind++) {
            const struct ref_slice slice =
                events_within(scene->events, row.node, kind, scene->view->range);
            ends += slice.end - slice.first;
            if (slice.first < slice.end)
                used = (struct range){MIN(used.from, refs[slice.first].time),
                                      MAX(used.to, refs[slice.end - 1].time)};
        }
    }
    const double width = MAX(scene_stretch(scene, scene->plot, used).width, scene->plot.width / 8);
    const double room = MAX(width * scene->plot.height / AREA_FOR_ARROW, 1);
    const double crowding = (double)ends / 2 / room;
    /* Thins hard once crowded: the arrows are then only a hint, and must not hide the spans. */
    return crowding <= 1 ? 1 : (size_t)(crowding * 4) | 1;
}

size_t shapes_visit(const struct scene *scene, void (*visit)(void *context, struct shape shape),
                    void *context)
{
    static const enum ref_kind layers[] = {REF_PHASE, REF_SEND, REF_RECEIVE, REF_MARK,
                                           REF_UNANSWERED};
    const struct visitor visitor = {scene, visit, context};
    const bool shows_arrows = !scene->state->settings.hides_messages;
    const size_t stride = shows_arrows ? arrow_stride(scene) : 1;
    for (size_t layer = 0; layer < COUNT_OF(layers); layer++)
        for (size_t i = scene->first_row; i < scene->end_row; i++) {
            const struct row row = scene->state->rows.items[i];
            const enum ref_kind kind = layers[layer];
            if (row.track != TRACK_PROCESSOR)
                continue;
            if (kind != REF_SEND && kind != REF_RECEIVE)
                visit_thinned(&visitor, row.node, kind, kind == REF_PHASE ? 1 : SYMBOL_GAP);
            else if (shows_arrows)
                visit_arrows(&visitor, row.node, kind, stride);
        }
    return stride;
}

struct picker {
    const struct scene *scene;
    struct point at;
    const struct event_ref *phase, *nearest;
    double distance;
};

static void consider(void *context, struct shape shape)
{
    struct picker *picker = context;
    const enum ref_kind kind = shape.ref->kind;
    if (kind == REF_PHASE) {
        if (picker->at.x >= shape.from.x && picker->at.x < shape.to.x &&
            box_holds(box_inset(scene_phase_box(picker->scene, shape.ref->node), 0, -1),
                      picker->at))
            picker->phase = shape.ref;
        return;
    }
    /* A symbol is wider than a line, and lies on top. */
    const double distance = point_distance_to_segment(picker->at, shape.from, shape.to) -
                            (kind == REF_MARK || kind == REF_UNANSWERED ? 2 : 0);
    if (distance <= picker->distance) {
        picker->distance = distance;
        picker->nearest = shape.ref;
    }
}

struct item shapes_pick(const struct scene *scene, struct point at)
{
    const size_t row = scene_row_at(scene, at.y);
    if (!box_holds(scene->plot, at) || row == scene->end_row ||
        scene_time(scene, at.x) > scene->run->duration)
        return (struct item){.kind = ITEM_NONE};
    struct picker picker = {.scene = scene, .at = at, .distance = REACH};
    shapes_visit(scene, consider, &picker);
    const struct event_ref *ref = picker.nearest ? picker.nearest : picker.phase;
    if (ref)
        return (struct item){ITEM_EVENT, {.node = ref->node}, ref->time, ref};
    const bool is_second = at.y >= box_centre(scene_row(scene, scene->plot, row)).y;
    return (struct item){ITEM_SPAN, scene_lane(scene, row, is_second), scene_time(scene, at.x),
                         NULL};
}
