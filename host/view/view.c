#include "host/view/view.h"

#include "base/names.h"
#include "host/view/window_length.h"

#include <stdlib.h>

bool view_init(struct view *view, const struct trace *trace, const char *title, struct error *error)
{
    const struct run *run = trace_run(trace);
    *view = (struct view){
        .title = title,
        .trace = trace,
        .run = run,
        .theme = &theme_dark,
        .playback.speed = 1,
        .range = {0, run->duration},
        .hovered_time = RUN_UNKNOWN,
    };
    if (run->nodes.count == 0)
        return fail(error, "%s has no nodes, so there is nothing to show; collect it again", title);
    view->window_length = window_length_choose(trace);
    return verdict_make(&view->verdict, trace, error) && moment_init(&view->moment, trace, error) &&
           selection_init(&view->selection, run->nodes.count, error);
}

void view_free(struct view *view)
{
    job_finish(&view->index_job);
    event_index_free(&view->index);
    task_cache_free(&view->task_cache);
    verdict_free(&view->verdict);
    moment_free(&view->moment);
    selection_free(&view->selection);
}

struct range view_whole_run(const struct view *view)
{
    const int64_t other = view->partner ? view->partner->run->duration : 0;
    return (struct range){0, MAX(view->run->duration, other)};
}

bool view_is_zoomed(const struct view *view, struct range range)
{
    return range.to - range.from < view_whole_run(view).to;
}

bool view_has_marked(const struct view *view)
{
    return view->marked.from < view->marked.to;
}

void view_seek(struct view *view, int64_t time)
{
    view->playhead = CLAMP(time, 0, view_whole_run(view).to);
    view->playback.carry = 0;
    const int64_t length = view->range.to - view->range.from;
    if (!range_holds(view->range, view->playhead)) {
        const int64_t lead = view->playhead > view->range.to ? length / 10 : length - length / 10;
        view->range.from = CLAMP(view->playhead - lead, 0, view_whole_run(view).to - length);
        view->range.to = view->range.from + length;
    }
}

double view_pace(const struct view *view)
{
    return (double)(view->range.to - view->range.from) / VIEW_PLAY_SECONDS * view->playback.speed;
}

static int64_t moment_time(const struct view *view)
{
    return MIN(view->playhead, view->run->duration);
}

struct phrase view_window_text(const struct view *view)
{
    return phrase("%s %s", moment_time(view) < view->window_length ? "first" : "last",
                  axis_length_text(view->window_length).text);
}

const struct moment *view_moment(struct view *view)
{
    moment_move(&view->moment, moment_time(view), view->window_length);
    return &view->moment;
}

void view_select(struct view *view, struct node_set set)
{
    selection_clear(&view->selection);
    for (size_t i = 0; i < set.count; i++)
        selection_add(&view->selection, node_set_at(set, i));
    view->reveals_selection = true;
}

bool view_points_at(const struct view *view, struct box box)
{
    return view->hovered == view->drawing && !view->is_dragging && !view->prompt.question &&
           box_holds(box, view->pointer);
}

bool view_run_once(struct view *view, struct job *job, void (*work)(void *context), void *context)
{
    if (!job->has_begun)
        job_run(job, work, context, view->is_gradual);
    view->is_unfinished |= job_is_running(job, view->is_gradual);
    return !job->is_running;
}

static void build_index(void *context)
{
    struct view *view = context;
    struct error error;
    view->is_indexed = event_index_build(&view->index, view->trace, &error);
    if (!view->is_indexed)
        event_index_free(&view->index);
}

bool view_read_events(struct view *view)
{
    const bool is_done = view_run_once(view, &view->index_job, build_index, view);
    view->events = is_done && view->is_indexed ? &view->index : NULL;
    return is_done;
}

struct task_index *view_tasks(struct view *view, uint32_t node)
{
    struct task_index *index = task_cache_find(&view->task_cache, view->trace, node);
    return index && view_run_once(view, &index->job, task_index_build, index) && index->is_built
               ? index
               : NULL;
}

void view_copy_time(const struct view *from, struct view *to)
{
    const struct range whole = view_whole_run(to);
    to->playback = from->playback;
    to->playhead = MIN(from->playhead, whole.to);
    to->range = from->range.to <= whole.to ? from->range : whole;
    to->marked = from->marked.to <= whole.to ? from->marked : (struct range){0, 0};
}

void view_copy_selection(const struct view *from, struct view *to)
{
    const struct run *run = to->run;
    struct names names = {0};
    ARRAY(uint32_t) nodes = {0}; /* by the name's number, less one */
    selection_clear(&to->selection);
    for (uint32_t node = 0; from->selection.count > 0 && node < run->nodes.count; node++)
        if (names_add(&names, run->nodes.items[node].name) > nodes.count &&
            !array_push(&nodes, node))
            break;
    for (size_t i = 0; i < from->selection.count; i++) {
        const char *name = from->run->nodes.items[from->selection.nodes[i]].name;
        const uint32_t number = names_find(&names, name);
        if (number > 0 && number <= nodes.count)
            selection_add(&to->selection, nodes.items[number - 1]);
    }
    names_free(&names);
    free(nodes.items);
}
