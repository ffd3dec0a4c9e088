#include "host/view/app/playback.h"

#include "base/units.h"
#include "host/view/widgets/prompt.h"

#define FASTEST 64.0
#define SLOWEST (1.0 / (1 << 20))
#define FRAME_SECONDS (1.0 / 60)

static bool loops_marked(const struct view *view)
{
    return view->playback.loops && view_has_marked(view);
}

static struct range played_range(const struct view *view)
{
    return loops_marked(view) ? view->marked : view_whole_run(view);
}

static int64_t end_of_play(const struct view *view)
{
    return view->playback.is_reversed ? played_range(view).from : played_range(view).to;
}

static void rewind_if_over(struct view *view)
{
    const struct range range = played_range(view);
    if (view->playhead == end_of_play(view) || !range_holds(range, view->playhead))
        view_seek(view, view->playback.is_reversed ? range.to : range.from);
}

static void move_within(struct view *view, struct range range, double step)
{
    view_seek(view, step >= (double)(range.to - view->playhead) ? range.to
                    : step <= (double)(range.from - view->playhead)
                        ? range.from
                        : view->playhead + (int64_t)step);
}

void playback_advance(struct view *view, double seconds)
{
    if (!view->playback.is_playing)
        return;
    if (view->playback.loops)
        rewind_if_over(view);
    const double step = view->playback.carry + seconds * view_pace(view);
    move_within(view, played_range(view), view->playback.is_reversed ? -step : step);
    view->playback.carry = step - floor(step);
    view->playback.is_playing = view->playhead != end_of_play(view) ||
                                (view->playback.loops && view_whole_run(view).to > 0);
}

void playback_set_speed(struct view *view, double speed)
{
    view->playback.speed = CLAMP(speed, SLOWEST, FASTEST);
}

static void toggle_playing(struct key_press press)
{
    press.view->playback.is_playing ^= true;
    if (press.view->playback.is_playing)
        rewind_if_over(press.view);
}

/* By that many seconds of playback. */
static void skip(struct key_press press)
{
    const double step = press.amount * view_pace(press.view);
    move_within(press.view, view_whole_run(press.view), copysign(MAX(fabs(step), 1), step));
}

static void pause_and_skip(struct key_press press)
{
    press.view->playback.is_playing = false;
    skip(press);
}

static void go_to_end(struct key_press press)
{
    view_seek(press.view, press.amount < 0 ? 0 : view_whole_run(press.view).to);
}

static bool accept_time(struct view *view, const char *answer, struct error *error)
{
    int64_t time;
    if (!parse_time(answer, &time, error))
        return false;
    if (!range_holds(view_whole_run(view), time))
        return fail(error, "the run lasts from 0 to %s", format_time(view_whole_run(view).to).text);
    view->playback.is_playing = false;
    view_seek(view, time);
    return true;
}

static void ask_for_time(struct key_press press)
{
    static const struct question question = {"Go to a time", "Such as 250us, 1.5s or 3min", NULL,
                                             accept_time};
    prompt_open(press.view, &question, "");
}

/* A factor of 0 gives the normal speed. */
static void scale_speed(struct key_press press)
{
    playback_set_speed(press.view,
                       press.amount > 0 ? press.view->playback.speed * press.amount : 1);
}

static void reverse(struct key_press press)
{
    struct playback *playback = &press.view->playback;
    playback->is_reversed ^= true;
    if (!playback->is_playing && playback->is_reversed)
        toggle_playing(press);
}

static void toggle_loop(struct key_press press)
{
    press.view->playback.loops ^= true;
}

/* Sets A; then marks A to B and loops there; then clears that. */
static void set_loop(struct key_press press)
{
    struct view *view = press.view;
    struct playback *playback = &view->playback;
    const int64_t a = playback->loop_start, b = view->playhead;
    if (playback->has_loop_start) {
        playback->has_loop_start = false;
        if (a != b) {
            view->marked = (struct range){MIN(a, b), MAX(a, b)};
            view->playback.loops = true;
        }
    } else if (loops_marked(view)) {
        view->marked = (struct range){0, 0};
        view->playback.loops = false;
    } else {
        playback->has_loop_start = true;
        playback->loop_start = view->playhead;
    }
}

const struct binding playback_keys[] = {
    {"", .help = "Playback"},
    {"Space", toggle_playing, 0, "Play or pause"},
    {"Left", skip, -1, "Seek by a second of playback"},
    {"Right", skip, 1, NULL},
    {"Shift+Left", skip, -0.1, "Seek by a tenth of that"},
    {"Shift+Right", skip, 0.1, NULL},
    {",", pause_and_skip, -FRAME_SECONDS, "Step one frame"},
    {".", pause_and_skip, FRAME_SECONDS, NULL},
    {"Home", go_to_end, -1, "Go to the start or the end"},
    {"End", go_to_end, 1, NULL},
    {"g", ask_for_time, 0, "Go to a typed time"},
    {"[", scale_speed, 1 / 1.1, "A little slower or faster"},
    {"]", scale_speed, 1.1, NULL},
    {"{", scale_speed, 0.5, "Halve or double the speed"},
    {"}", scale_speed, 2, NULL},
    {"Backspace", scale_speed, 0, "Normal speed"},
    {"r", reverse, 0, "Play backwards, or forwards again"},
    {"L", toggle_loop, 0, "Loop the marked range or the run"},
    {"l", set_loop, 0, "Set a loop's start, then its end; clear it"},
    {0},
};
