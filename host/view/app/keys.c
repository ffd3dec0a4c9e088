/* What each key does. */
#include "host/view/app/keys.h"

#include "base/units.h"
#include "host/view/app/card.h"
#include "host/view/app/layout.h"
#include "host/view/app/playback.h"
#include "host/view/graph/graph.h"
#include "host/view/network/keys.h"
#include "host/view/pages/pages.h"
#include "host/view/timeline/panel.h"
#include "host/view/widgets/prompt.h"
#include "host/view/widgets/time_axis.h"

#define ACTION(name) static void name(struct view *view, __attribute__((unused)) double amount)

#define FRAME_SECONDS (1.0 / 60)

ACTION(toggle_playing)
{
    view_toggle_playing(view);
}

ACTION(step)
{
    view->is_playing = false;
    view_skip(view, amount * FRAME_SECONDS);
}

ACTION(go_to_end)
{
    view_seek(view, amount < 0 ? 0 : view_whole_run(view).to);
}

static bool accept_time(struct view *view, const char *answer, struct error *error)
{
    int64_t time;
    if (!parse_time(answer, &time, error))
        return false;
    if (time < 0 || time > view_whole_run(view).to)
        return fail(error, "the run lasts from 0 to %s", format_time(view_whole_run(view).to).text);
    view->is_playing = false;
    view_seek(view, time);
    return true;
}

ACTION(ask_for_time)
{
    static const struct question question = {"Go to a time", "Such as 250us, 1.5s or 3min", NULL,
                                             accept_time};
    prompt_open(view, &question, "");
}

ACTION(zoom_time)
{
    const int64_t about = view->hovered_time != RUN_UNKNOWN ? view->hovered_time : view->playhead;
    time_axis_zoom(view, CLAMP(about, view->range.from, view->range.to), amount);
}

ACTION(fit_time)
{
    const bool shows_marked =
        view->range.from == view->marked.from && view->range.to == view->marked.to;
    time_axis_show(view,
                   view_has_marked(view) && !shows_marked ? view->marked : view_whole_run(view));
}

ACTION(change_speed)
{
    view_set_speed(view, view->speed * amount);
}

ACTION(toggle_loop)
{
    view->loops = !view->loops;
}

ACTION(change_scale)
{
    view->scale = CLAMP(view->scale + amount, VIEW_LEAST_SCALE, VIEW_MOST_SCALE);
}

ACTION(toggle_fullscreen)
{
    view->is_fullscreen = !view->is_fullscreen;
}

ACTION(toggle_help)
{
    view->shows_help = !view->shows_help;
}

ACTION(dismiss)
{
    if (view->shows_help)
        view->shows_help = false;
    else if (view->replay.timeline.pinned.kind != ITEM_NONE)
        view->replay.timeline.pinned.kind = ITEM_NONE;
    else if (view_has_marked(view))
        view->marked = (struct range){0, 0};
    else
        selection_clear(&view->selection);
}

ACTION(ask_app)
{
    view->request.kind = (enum request_kind)amount;
}

ACTION(quit)
{
    view->wants_to_quit = true;
}

ACTION(toggle_timeline)
{
    const bool is_shown = screen_panel_box(view, view->screen, &timeline_panel).height > 0;
    view->timeline.visibility = is_shown ? TIMELINE_HIDDEN : TIMELINE_SHOWN;
}

const struct binding key_bindings[] = {
    KEY_GROUP("Playback"),
    {"Space", toggle_playing, 0, "Play or pause"},
    {"Left", view_skip, -1, "Seek by a second of playback"},
    {"Right", view_skip, 1, NULL},
    {"Shift+Left", view_skip, -0.1, "Seek by a tenth of that"},
    {"Shift+Right", view_skip, 0.1, NULL},
    {",", step, -1, "Step one frame"},
    {".", step, 1, NULL},
    {"Home", go_to_end, -1, "Go to the start or the end"},
    {"End", go_to_end, 1, NULL},
    {"g", ask_for_time, 0, "Go to a typed time"},
    {"[", change_speed, 1 / 1.1, "A little slower or faster"},
    {"]", change_speed, 1.1, NULL},
    {"{", change_speed, 0.5, "Halve or double the speed"},
    {"}", change_speed, 2, NULL},
    {"Backspace", view_set_speed, 1, "Normal speed"},
    {"r", playback_reverse, 0, "Play backwards, or forwards again"},
    {"L", toggle_loop, 0, "Loop the marked range or the run"},
    {"l", playback_set_loop, 0, "Set a loop's start, then its end; clear it"},
    KEY_GROUP("Time axis"),
    {"w", zoom_time, 1.5, "Zoom the time axis in or out"},
    {"s", zoom_time, 1 / 1.5, NULL},
    {"a", time_axis_pan, -0.2, "Pan it"},
    {"d", time_axis_pan, 0.2, NULL},
    {"f", fit_time, 0, "Fit the marked range, or the whole run"},
    KEY_GROUP("Graph"),
    {"Up", graph_zoom, 2, "Zoom the % axis in or out"},
    {"Down", graph_zoom, 0.5, NULL},
    {"0", graph_zoom, 0, "Fit the % axis to the curves"},
    {"c", graph_next_counter, 0, "Plot the next counter, or none"},
    KEY_GROUP("Pages"),
    {"1", card_turn_to, PAGE_GRAPH, "Graph, findings, matrix, histogram"},
    {"2", card_turn_to, PAGE_FINDINGS, NULL},
    {"3", card_turn_to, PAGE_MATRIX, NULL},
    {"4", card_turn_to, PAGE_HISTOGRAM, NULL},
    {"b", pages_switch_measure, 0, "By bytes or messages; by count or time"},
    {"n", pages_toggle_selected, 0, "Count only the selected nodes"},
    {"#", pages_ask_for_tag, 0, "Filter the matrix by tag or size"},
    {"B", pages_ask_for_sizes, 0, NULL},
    {"x", pages_clear_filters, 0, "Clear the filters"},
    KEY_GROUP("Network"),
    {"+", network_zoom, 1.5, "Zoom the network in or out"},
    {"=", network_zoom, 1.5, NULL},
    {"-", network_zoom, 1 / 1.5, NULL},
    {"z", network_fit, 0, "Show the whole network"},
    {"(", network_change_window, -1, "A shorter or longer efficiency window"},
    {")", network_change_window, 1, NULL},
    {"/", network_search, 0, "Find nodes by name"},
    {"Ctrl+F", network_search, 0, NULL},
    {"Ctrl+A", network_select_all, 0, "Select every node"},
    KEY_GROUP("Timeline"),
    {"t", toggle_timeline, 0, "Show or hide the timeline"},
    {"PageUp", timeline_scroll, -1, "Scroll its rows"},
    {"PageDown", timeline_scroll, 1, NULL},
    {"o", timeline_toggle_order, 0, "Order them by id, or busiest first"},
    {"e", timeline_toggle_links, 0, "Open the selected rows to their links"},
    {"m", timeline_toggle_messages, 0, "Show or hide the messages"},
    {"<", timeline_go_to_change, -1, "The node's previous or next change"},
    {">", timeline_go_to_change, 1, NULL},
    KEY_GROUP("General"),
    {"Escape", dismiss, 0, "Close this list; clear the range or the selection"},
    {"Ctrl+O", ask_app, REQUEST_BROWSE, "Open a run"},
    {"Ctrl+Shift+O", ask_app, REQUEST_BROWSE_BESIDE, "Open a run beside this one"},
    {"Ctrl+W", ask_app, REQUEST_CLOSE, "Close the run under the pointer"},
    {"Ctrl+S", ask_app, REQUEST_SAVE_PICTURE, "Save a picture"},
    {"Ctrl+T", ask_app, REQUEST_SWITCH_THEME, "Light or dark"},
    {"Ctrl+M", ask_app, REQUEST_SWITCH_RAMP, "Colour by viridis or cividis"},
    {"Ctrl+-", change_scale, -0.25, "Make everything smaller or larger"},
    {"Ctrl++", change_scale, 0.25, NULL},
    {"Ctrl+=", change_scale, 0.25, NULL},
    {"F11", toggle_fullscreen, 0, "Full screen"},
    {"?", toggle_help, 0, "List the keys"},
    {"Ctrl+Q", quit, 0, "Quit"},
    {0},
};
