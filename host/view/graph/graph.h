/* What the graph shows, and the keys that change it. */
#ifndef HOST_VIEW_GRAPH_GRAPH_H
#define HOST_VIEW_GRAPH_GRAPH_H

#include "host/view/view.h"

/* The network's mean over the whole run, or over the view's range. */
const struct curve *graph_whole_mean(struct view *view);
const struct curve *graph_range_mean(struct view *view);

/* A line for each selected node or, for a group, one for their mean. */
bool graph_is_group(const struct view *view);
size_t graph_line_count(const struct view *view);
const struct curve *graph_line(struct view *view, size_t line);

/* Of the selected nodes, or of all if none is. */
const struct counters *graph_counters(struct view *view);

bool graph_is_fitted(const struct view *view);
struct scale graph_scale(struct view *view);

/* A factor above 1 zooms in. `about` stays where it is. */
void graph_zoom_about(struct view *view, double about, double factor);

/* For keys. The zoom centres on the value at the playhead, and a factor of 0 fits the curves. */
void graph_zoom(struct view *view, double factor);
void graph_next_counter(struct view *view, double unused);

/* Fails, naming the counters that there are, if no node logged this one. */
bool graph_choose_counter(struct view *view, const char *name, struct error *error);

#endif
