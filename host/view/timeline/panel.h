/* The timeline, as the rest of the viewer sees it: a row of spans and events for each node. */
#ifndef HOST_VIEW_TIMELINE_PANEL_H
#define HOST_VIEW_TIMELINE_PANEL_H

#include "host/view/widgets/panel.h"

extern const struct panel timeline_panel;

/* Whether the timeline has left too little, `rest`, for the network and the graph together. */
bool timeline_displaces_graph(const struct view *view, struct box rest);

/* For keys.c. The toggles ignore the amount. */
void timeline_toggle_order(struct view *view, double amount);
void timeline_toggle_messages(struct view *view, double amount);
void timeline_toggle_links(struct view *view, double amount);
void timeline_scroll(struct view *view, double pages);

/* To the selected node's next change of state, or its last if `direction` is negative. */
void timeline_go_to_change(struct view *view, double direction);

#endif
