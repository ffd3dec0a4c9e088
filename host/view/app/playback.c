#include "host/view/app/playback.h"

static bool loops_marked(const struct view *view)
{
    return view->loops && view_has_marked(view);
}

static struct range played_range(const struct view *view)
{
    return loops_marked(view) ? view->marked : view_whole_run(view);
}

static int64_t finish_of(const struct view *view)
{
    return view->playback.is_reversed ? played_range(view).from : played_range(view).to;
}

static void rewind_if_over(struct view *view)
{
    const struct range range = played_range(view);
    if (view->playhead == finish_of(view) || view->playhead < range.from ||
        view->playhead > range.to)
        view_seek(view, view->playback.is_reversed ? range.to : range.from);
}

double view_pace(const struct view *view)
{
    return (double)(view->range.to - view->range.from) / VIEW_PLAY_SECONDS * view->speed;
}

static void move_within(struct view *view, struct range range, double step)
{
    view_seek(view, step >= (double)(range.to - view->playhead) ? range.to
                    : step <= (double)(range.from - view->playhead)
                        ? range.from
                        : view->playhead + (int64_t)step);
}

void view_skip(struct view *view, double seconds_of_playback)
{
    const double step = seconds_of_playback * view_pace(view);
    move_within(view, view_whole_run(view), copysign(MAX(fabs(step), 1), step));
}

void view_toggle_playing(struct view *view)
{
    view->is_playing = !view->is_playing;
    if (view->is_playing)
        rewind_if_over(view);
}

void view_advance(struct view *view, double seconds)
{
    if (!view->is_playing)
        return;
    if (view->loops)
        rewind_if_over(view);
    const double step = view->carry + seconds * view_pace(view);
    move_within(view, played_range(view), view->playback.is_reversed ? -step : step);
    view->carry = step - floor(step);
    view->is_playing =
        view->playhead != finish_of(view) || (view->loops && view_whole_run(view).to > 0);
}

void playback_reverse(struct view *view, double unused)
{
    (void)unused;
    view->playback.is_reversed = !view->playback.is_reversed;
    if (!view->is_playing && view->playback.is_reversed)
        view_toggle_playing(view);
}

void playback_set_loop(struct view *view, double unused)
{
    (void)unused;
    struct playback *playback = &view->playback;
    const int64_t a = playback->loop_start, b = view->playhead;
    if (playback->has_loop_start) {
        playback->has_loop_start = false;
        if (a != b) {
            view->marked = (struct range){MIN(a, b), MAX(a, b)};
            view->loops = true;
        }
    } else if (loops_marked(view)) {
        view->marked = (struct range){0, 0};
        view->loops = false;
    } else {
        playback->has_loop_start = true;
        playback->loop_start = view->playhead;
    }
}
