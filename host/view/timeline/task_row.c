#include "host/view/timeline/task_row.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/view/timeline/times.h"

enum { MOST_CALLS = 8 };

/* Of the colour of a task that runs all the time, for one that hardly does. It must not look like
 * one that never runs. */
#define FAINTEST 0.3

/* Another look for a column, beside any colour. */
#define LOOK_UNSPLIT SPAN_OVERVIEW

static const struct run_task *task_of(const struct view *view, struct lane lane)
{
    return run_task_of(view->run, lane.node, lane.number);
}

struct task_time {
    int64_t own, unsplit, known;
};

/* Nothing is known while the index is being built. */
static struct task_time time_within(struct view *view, struct lane lane, struct range range)
{
    const struct task_index *index = view_tasks(view, lane.node);
    if (!index)
        return (struct task_time){0};
    int64_t busy[RUN_MOST_TASKS + 1];
    task_sums_between(&index->sums, range.from, range.to, busy);
    return (struct task_time){busy[lane.number], busy[index->sums.count],
                              trace_usage(view->trace, lane.node, range.from, range.to).known};
}

struct phrase task_row_share(struct view *view, struct lane lane, struct range range)
{
    struct task_time time;
    if (range.from <= 0 && range.to >= view->run->duration &&
        trace_has_task_totals(view->trace, lane.node)) {
        int64_t busy[RUN_MOST_TASKS + 1];
        const int64_t known = trace_task_usage(view->trace, lane.node, 0, range.to, busy);
        time = (struct task_time){busy[lane.number],
                                  busy[view->run->nodes.items[lane.node].tasks.count], known};
    } else {
        time = time_within(view, lane, range);
    }
    return task_share_text(usage_efficiency((struct usage){time.own, time.known}),
                           time.unsplit > 0);
}

void task_row_draw_name(struct view *view, struct canvas *canvas, struct box box, struct lane lane)
{
    const struct theme *theme = view->theme;
    const struct task_index *index = view_tasks(view, lane.node);
    const struct run_task *task = task_of(view, lane);
    box_cut_left(&box, 4);
    const struct box mark = box_cut_sample(&box, 8, 8);
    box_cut_left(&box, 5);
    if (index)
        canvas_round(canvas, mark, task->kind == TASK_INTERRUPT ? 4 : 1,
                     task_colour(theme, index, lane.number));
    label_flow(canvas, &box, STYLE(TEXT_SMALL, theme->muted, .align = ALIGN_RIGHT), 4,
               task_row_share(view, lane, view->range).text);
    label_draw(canvas, box, STYLE(TEXT_SMALL, theme->text), task_label(task).text);
}

/* A colour, LOOK_UNSPLIT or SPAN_UNKNOWN. */
static uint32_t look_of(const struct theme *theme, uint32_t colour, float own, float unsplit)
{
    if (isnan(own))
        return SPAN_UNKNOWN;
    if (unsplit > own)
        return LOOK_UNSPLIT;
    return colour_mix(theme_running(theme, 0), colour,
                      own > 0 ? FAINTEST + (1 - FAINTEST) * own : 0);
}

static void paint_look(struct painter *painter, struct box box, uint32_t look)
{
    const struct theme *theme = painter->theme;
    if (look == SPAN_UNKNOWN)
        paint_swatch(
            painter, box,
            (struct swatch){PATTERN_UNKNOWN, theme->unknown, condition_name(CONDITION_UNKNOWN)});
    else if (look == LOOK_UNSPLIT)
        paint_swatch(painter, box, (struct swatch){PATTERN_UNSPLIT, 0, TASK_UNSPLIT});
    else
        canvas_fill(painter->canvas, box, look);
}

/* A line from the start of the wait that the task was left in, or from when it became ready. */
static void paint_ending(struct painter *painter, struct lane lane, struct box box)
{
    const struct scene *scene = painter->scene;
    const struct run_task *task = task_of(scene->view, lane);
    const int64_t wait = task_open_wait(scene->run, lane.node, lane.number);
    const int64_t length = wait > 0 ? wait : task_open_delay(scene->run, lane.node, lane.number);
    if (length <= 0)
        return;
    const int64_t since = wait > 0 ? task_waiting_since(task) : task->ready_since;
    box = scene_stretch(scene, box, (struct range){since, since + length});
    if (box.width >= 1)
        paint_swatch(painter, box,
                     (struct swatch){PATTERN_STOPPED,
                                     wait > 0 ? painter->theme->blocked : painter->theme->text,
                                     wait > 0 ? "waiting to the end" : "ready to the end"});
}

/* How far a task's row is painted. */
static int64_t end_of(const struct view *view, struct lane lane)
{
    const struct run_task *task = task_of(view, lane);
    const struct run_node *node = &view->run->nodes.items[lane.node];
    if (task->status == TASK_FINISHED && task->kind == TASK_PROCESS && task->since != RUN_UNKNOWN)
        return task->since;
    return run_node_has_stopped(node) ? node_stop_time(view->run, lane.node) : view->run->duration;
}

void task_row_paint(struct painter *painter, struct lane lane)
{
    const struct scene *scene = painter->scene;
    struct view *view = scene->view;
    const struct box box = scene_lane_box(scene, lane);
    const double scale = painter->canvas->scale, left = round(box.x * scale);
    const size_t width = (size_t)lround(box.width * scale);
    struct task_index *index = view_tasks(view, lane.node);
    const float *own = index ? task_index_shares(index, lane.number, view->range, width) : NULL;
    if (!own)
        return;
    const float *unsplit = task_index_shares(index, index->sums.count, view->range, width);
    const uint32_t colour = task_colour(painter->theme, index, lane.number);
    const double lived = scene_stretch(scene, box, (struct range){0, end_of(view, lane)}).width;
    const size_t count = MIN(width, (size_t)lround(lived * scale));
    for (size_t x = 0, end = 0; x < count; x = end) {
        const uint32_t look = look_of(painter->theme, colour, own[x], unsplit[x]);
        while (++end < count && look_of(painter->theme, colour, own[end], unsplit[end]) == look)
            continue;
        paint_look(
            painter,
            (struct box){(left + (double)x) / scale, box.y, (double)(end - x) / scale, box.height},
            look);
    }
    paint_ending(painter, lane, box);
}

static bool has_detail(const struct view *view, struct lane lane, int64_t time)
{
    return moment_span(view->trace, lane.node, TRACK_PROCESSOR, time).value < SPAN_OVERVIEW;
}

/* SPAN_UNKNOWN if the range holds more than one value. */
static uint32_t value_within(struct view *view, struct lane lane, struct range range)
{
    const struct task_time time = time_within(view, lane, range);
    if (time.known < range.to - range.from || !has_detail(view, lane, range.from) ||
        !has_detail(view, lane, range.to - 1))
        return SPAN_UNKNOWN;
    if (time.own == 0 && time.unsplit == 0)
        return SPAN_IDLE;
    return time.own == time.known       ? SPAN_RUNNING
           : time.unsplit == time.known ? SPAN_OVERVIEW
                                        : SPAN_UNKNOWN;
}

/* How far the value holds, from `known` towards `limit`. Other tasks may take millions of turns
 * meanwhile, so this is a binary search. */
static int64_t extend(struct view *view, struct lane lane, uint32_t value, int64_t known,
                      int64_t limit)
{
    while (known != limit) {
        const int64_t middle = limit - (limit - known) / 2;
        if (value_within(view, lane, (struct range){MIN(known, middle), MAX(known, middle)}) ==
            value)
            known = middle;
        else
            limit = limit > known ? middle - 1 : middle + 1;
    }
    return known;
}

struct span task_row_span(struct view *view, struct lane lane, int64_t time)
{
    time = CLAMP(time, 0, MAX(view->run->duration - 1, 0));
    const uint32_t value = value_within(view, lane, (struct range){time, time + 1});
    if (value != SPAN_UNKNOWN)
        return (struct span){extend(view, lane, value, time, 0),
                             extend(view, lane, value, time + 1, view->run->duration),
                             .value = value};
    struct span span = lane_span(view->trace, (struct lane){lane.node, TRACK_PROCESSOR, 0}, time);
    span.value = span.value == SPAN_OVERVIEW ? SPAN_OVERVIEW : SPAN_UNKNOWN;
    return span;
}

static void add_stack(struct tooltip *lines, const struct run *run, struct task_ref ref)
{
    const struct task_place place = place_of_task(run, ref);
    struct folded_stack calls;
    stack_fold(&calls, run, place.stack);
    for (size_t i = 0; i < MIN(calls.count, MOST_CALLS); i++) {
        const struct stack_frame *frame = calls.items[i].frame;
        tooltip_add(lines, phrase("    %s %s", i == 0 ? "in" : "from", frame->function).text,
                    source_text(frame->file, frame->line).text);
    }
    if (calls.count > MOST_CALLS)
        tooltip_add(lines, phrase("    and %zu more", calls.count - MOST_CALLS).text, "");
    else if (place_gap(run, place))
        tooltip_add(lines, "    from unknown callers", "");
}

static void add_ending(struct tooltip *lines, const struct view *view, struct lane lane)
{
    tooltip_add(lines, "at the end", task_ending_text(view->run, lane.node, lane.number).text);
    add_stack(lines, view->run, (struct task_ref){lane.node, lane.number});
}

void task_row_describe(struct tooltip *lines, struct view *view, struct lane lane, int64_t time)
{
    const struct span span = task_row_span(view, lane, time);
    const struct range range = {span.start, span.end};
    const bool is_unsplit = time_within(view, lane, range).unsplit > 0;
    const char *state = is_unsplit                ? "which task ran is not known"
                        : span.value == SPAN_IDLE ? "not running"
                                                  : span_state_name(view->run, span.value);
    tooltip_add(lines,
                phrase("%s on %.200s: %s", task_label(task_of(view, lane)).text,
                       view->run->nodes.items[lane.node].name, state)
                    .text,
                "");
    times_add_range(lines, span.start, span.end);
    if (is_unsplit)
        tooltip_add(lines, "all tasks",
                    format_percent(
                        usage_efficiency(trace_usage(view->trace, lane.node, span.start, span.end)))
                        .text);
    else if (span.value == SPAN_OVERVIEW)
        tooltip_add(lines, "running", task_row_share(view, lane, range).text);
    if (span.end == view->run->duration)
        add_ending(lines, view, lane);
}

static void add_time(struct tooltip *lines, const char *name, int64_t time)
{
    if (time != RUN_UNKNOWN)
        tooltip_add(lines, name, format_time(time).text);
}

void task_row_describe_task(struct tooltip *lines, struct view *view, struct lane lane)
{
    const struct run_task *task = task_of(view, lane);
    tooltip_add(lines, task_label(task).text,
                task->kind == TASK_THREAD ? phrase("thread, priority %u", task->priority).text
                                          : task_kind_name(task->kind));
    tooltip_add(lines, "share, whole run",
                task_row_share(view, lane, (struct range){0, view->run->duration}).text);
    add_time(lines, "running time", task->busy);
    if (task->switches != RUN_UNKNOWN)
        tooltip_add(lines, "switches", format_count(task->switches).text);
    add_time(lines, "longest wait", task_longest_wait(view->run, lane.node, lane.number));
    add_time(lines, "longest delay", task_longest_delay(view->run, lane.node, lane.number));
    add_ending(lines, view, lane);
}
