/* The timeline's keys. */
#include "host/view/timeline/details.h"

static void toggle_shown(struct key_press press)
{
    struct timeline *timeline = press.state;
    const enum timeline_visibility now = timeline->settings.visibility;
    const bool is_shown = now == TIMELINE_IF_ROOM ? timeline->has_room : now == TIMELINE_SHOWN;
    timeline->settings.visibility = is_shown ? TIMELINE_HIDDEN : TIMELINE_SHOWN;
}

static void scroll_pages(struct key_press press)
{
    struct timeline *timeline = press.state;
    timeline->scroll += press.amount * MAX(floor(timeline->page) - 1, 1);
}

static void toggle_order(struct key_press press)
{
    struct timeline *timeline = press.state;
    timeline->settings.sorts_by_efficiency ^= true;
    timeline->scroll = 0;
}

/* With nothing selected, a key that needs a node selects the top row's. */
static uint32_t target_node(const struct timeline *timeline)
{
    struct selection *selection = &timeline->view->selection;
    const double row = CLAMP(ceil(timeline->scroll), 0, (double)timeline->rows.count - 1);
    if (selection->count == 0)
        selection_set(selection, timeline->rows.items[(size_t)row].node);
    return selection_latest(selection);
}

static void toggle_open(struct key_press press)
{
    struct timeline *timeline = press.state;
    const uint32_t node = target_node(timeline);
    rows_toggle(&timeline->rows, press.view->selection.nodes, press.view->selection.count);
    const double row = timeline->rows.nodes[node].row;
    if (timeline->rows.nodes[node].is_open && timeline->page > 0)
        timeline->scroll =
            MIN(MAX(timeline->scroll,
                    row + 1 + (double)rows_count_below(&timeline->rows, node, UINT32_MAX) -
                        timeline->page),
                row);
}

static void toggle_messages(struct key_press press)
{
    struct timeline *timeline = press.state;
    timeline->settings.hides_messages ^= true;
}

static void go_to_change(struct key_press press)
{
    struct timeline *timeline = press.state;
    const bool goes_back = press.amount < 0;
    const struct lane lane = {target_node(timeline), TRACK_PROCESSOR, 0};
    struct item item = {ITEM_SPAN, lane, press.view->playhead - goes_back, NULL};
    const struct span span = details_span(press.view, item);
    item.time = goes_back ? span.start : span.end;
    press.view->playback.is_playing = false;
    view_seek(press.view, item.time);
    timeline->pinned = item;
}

const struct binding timeline_keys[] = {
    {"", .help = "Timeline"},
    {"t", toggle_shown, 0, "Show or hide the timeline"},
    {"PageUp", scroll_pages, -1, "Scroll its rows"},
    {"PageDown", scroll_pages, 1, NULL},
    {"o", toggle_order, 0, "Order them by id, or busiest first"},
    {"e", toggle_open, 0, "Open the selected rows to their tasks and links"},
    {"m", toggle_messages, 0, "Show or hide the messages"},
    {"<", go_to_change, -1, "The node's previous or next change"},
    {">", go_to_change, 1, NULL},
    {0},
};
