/* Efficiency and counters over time: the curves of the graph page and the strip, and their keys. */
#ifndef HOST_VIEW_GRAPH_GRAPH_H
#define HOST_VIEW_GRAPH_GRAPH_H

#include "host/view/graph/counters.h"
#include "host/view/graph/stack.h"
#include "host/view/widgets/panel.h"

/* More nodes than this show as their mean. */
enum { GRAPH_MOST_LINES = 6 };

struct graph {
    struct view *view;
    struct scale scale;          /* empty to fit the curves */
    struct phrase counter;       /* the name of the one to plot, or empty */
    bool found_no_counter;       /* when last asked for one */
    struct box time_axis;        /* another panel's, to line up with; may be empty */
    struct range range_at_press; /* the view's range when the strip was pressed */

    bool has_halts, has_counters;
    struct job counter_search;
    struct curve whole_mean, range_mean, lines[GRAPH_MOST_LINES];
    struct counters counters;
    struct stack stack;
    struct curve *waiting[2 + GRAPH_MOST_LINES]; /* have had this frame's share of work */
    size_t waiting_count;
};

struct graph_parts {
    struct box title, buttons, summary, source, reason, legend, levels, plot, counts, ruler, key;
};

extern const struct page graph_page;
extern const struct panel strip_panel;
extern const struct binding graph_keys[];

struct graph_parts graph_parts_of(struct graph *graph, struct box page);

/* The network's mean over the whole run, or over the view's range. */
const struct curve *graph_whole_mean(struct graph *graph);
const struct curve *graph_range_mean(struct graph *graph);

/* A line for each selected node or, for a group, one for their mean. */
bool graph_is_group(const struct graph *graph);
size_t graph_line_count(const struct graph *graph);
const struct curve *graph_line(struct graph *graph, size_t line);

/* One node is selected, and it has several tasks. */
bool graph_can_split(const struct graph *graph);

/* Updates `stack`, and gives how many layers it has: none unless the graph is split. */
size_t graph_layers(struct graph *graph, struct stack_layer layers[STACK_LAYERS]);

/* Whether any node logs one. False until the search has ended. */
bool graph_has_counters(struct graph *graph);

/* Of the selected nodes, or of all if none is. */
const struct counters *graph_counters(struct graph *graph);

/* Fails, naming the counters that there are, if no node logged this one. */
bool graph_choose_counter(struct graph *graph, const char *name, struct error *error);

bool graph_is_fitted(const struct graph *graph);
struct scale graph_scale(struct graph *graph);

/* A factor above 1 zooms in. `about` stays where it is. */
void graph_zoom_about(struct graph *graph, double about, double factor);

#endif
