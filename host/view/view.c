#include "host/view/view.h"

#include "host/view/window_length.h"

#define FASTEST 64.0
#define SLOWEST (1.0 / (1 << 20))

bool view_init(struct view *view, const struct trace *trace, const char *title, struct error *error)
{
    const struct run *run = trace_run(trace);
    *view = (struct view){
        .replay = {.title = title, .trace = trace, .run = run},
        .theme = &theme_dark,
        .range = {0, run->duration},
        .hovered_time = RUN_UNKNOWN,
        .speed = 1,
        .scale = 1,
    };
    if (run->nodes.count == 0)
        return fail(error, "%s has no nodes, so there is nothing to show; collect it again", title);
    for (size_t i = 0; i < run->nodes.count; i++)
        view->replay.has_halts |= run->nodes.items[i].status == NODE_HALTED;
    view->window_length = window_length_choose(trace);
    return map_init(&view->replay.map, run, error) &&
           moment_init(&view->replay.moment, trace, error) &&
           timeline_run_init(&view->replay.timeline, run, error) &&
           pages_init(&view->replay.pages, trace, error) &&
           selection_init(&view->selection, run->nodes.count, error);
}

void view_free(struct view *view)
{
    job_finish(&view->replay.counter_search.job);
    map_free(&view->replay.map);
    moment_free(&view->replay.moment);
    pages_free(&view->replay.pages); /* first, as they may still be reading the timeline's events */
    timeline_run_free(&view->replay.timeline);
    selection_free(&view->selection);
}

struct range view_whole_run(const struct view *view)
{
    const int64_t other = view->partner ? view->partner->replay.run->duration : 0;
    return (struct range){0, MAX(view->replay.run->duration, other)};
}

bool view_is_zoomed(const struct view *view, struct range range)
{
    return range.to - range.from < view_whole_run(view).to;
}

bool view_has_marked(const struct view *view)
{
    return view->marked.from < view->marked.to;
}

static int64_t moment_time(const struct view *view)
{
    return MIN(view->playhead, view->replay.run->duration);
}

struct phrase view_window_text(const struct view *view)
{
    return phrase("%s %s", moment_time(view) < view->window_length ? "first" : "last",
                  axis_length_text(view->window_length).text);
}

struct moment *view_moment(struct view *view)
{
    moment_move(&view->replay.moment, moment_time(view), view->window_length);
    return &view->replay.moment;
}

bool view_read_events(struct view *view)
{
    const bool is_read =
        timeline_read_events(&view->replay.timeline, view->replay.trace, view->graph.is_gradual);
    view->graph.is_unfinished |= !is_read;
    return is_read;
}

static void search_counters(void *context)
{
    struct replay *replay = context;
    const struct node_set all = {NULL, replay->run->nodes.count};
    replay->counter_search.has_found = counters_next_name(replay->trace, all, 0) != 0;
}

void view_look_for_counters(struct view *view)
{
    struct counter_search *search = &view->replay.counter_search;
    if (!search->has_begun)
        job_run(&search->job, search_counters, &view->replay, view->graph.is_gradual);
    search->has_begun = true;
    if (job_is_running(&search->job, view->graph.is_gradual))
        view->graph.is_unfinished = true;
    else
        view->replay.has_counters = search->has_found;
}

void view_seek(struct view *view, int64_t time)
{
    view->playhead = CLAMP(time, 0, view_whole_run(view).to);
    view->carry = 0;
    const int64_t length = view->range.to - view->range.from;
    if (view->playhead < view->range.from || view->playhead > view->range.to) {
        const int64_t lead = view->playhead > view->range.to ? length / 10 : length - length / 10;
        view->range.from = CLAMP(view->playhead - lead, 0, view_whole_run(view).to - length);
        view->range.to = view->range.from + length;
    }
}

void view_set_speed(struct view *view, double speed)
{
    view->speed = CLAMP(speed, SLOWEST, FASTEST);
}
