/* What the timeline's keys do. */
#include "host/view/timeline/details.h"
#include "host/view/timeline/panel.h"

void timeline_toggle_order(struct view *view, double amount)
{
    (void)amount;
    view->timeline.sorts_by_efficiency = !view->timeline.sorts_by_efficiency;
    view->replay.timeline.scroll = 0;
}

void timeline_toggle_messages(struct view *view, double amount)
{
    (void)amount;
    view->timeline.hides_messages = !view->timeline.hides_messages;
}

/* With nothing selected, a key that needs a node takes the top row's. */
static uint32_t target_node(struct view *view)
{
    const struct timeline_run *state = &view->replay.timeline;
    const double row = CLAMP(ceil(state->scroll), 0, (double)state->rows.count - 1);
    if (view->selection.count == 0)
        selection_set(&view->selection, state->rows.items[(size_t)row].node);
    return selection_latest(&view->selection);
}

void timeline_toggle_links(struct view *view, double amount)
{
    (void)amount;
    struct timeline_run *state = &view->replay.timeline;
    const uint32_t node = target_node(view);
    rows_toggle(&state->rows, view->selection.nodes, view->selection.count);
    const double row = state->rows.nodes[node].row;
    if (state->rows.nodes[node].is_open && state->page > 0)
        state->scroll = MIN(MAX(state->scroll, row + 1 + NET_LINKS - state->page), row);
}

void timeline_scroll(struct view *view, double pages)
{
    struct timeline_run *state = &view->replay.timeline;
    state->scroll += pages * MAX(floor(state->page) - 1, 1);
}

void timeline_go_to_change(struct view *view, double direction)
{
    struct item item = {ITEM_SPAN,
                        {target_node(view), TRACK_PROCESSOR, 0},
                        direction < 0 ? view->playhead - 1 : view->playhead,
                        NULL};
    const struct span span = details_span(&view->replay, item);
    item.time = direction < 0 ? span.start : span.end;
    view->is_playing = false;
    view_seek(view, item.time);
    view->replay.timeline.pinned = item;
}
