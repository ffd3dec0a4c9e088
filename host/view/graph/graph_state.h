/* What the user has chosen for the graph and the strip, and the curves that they keep. */
#ifndef HOST_VIEW_GRAPH_GRAPH_STATE_H
#define HOST_VIEW_GRAPH_GRAPH_STATE_H

#include "host/view/graph/counters.h"

/* More nodes than this show as their mean. */
enum { GRAPH_MOST_LINES = 6 };

struct graph_state {
    size_t page;             /* of the card */
    struct scale scale;      /* empty to fit the curves */
    struct phrase counter;   /* the name of the one to plot, or empty */
    bool found_no_counter;   /* when last asked for one */
    struct range strip_held; /* the view's range when the strip was pressed */

    /* A window can draw again, so it lets a large network's mean arrive over several frames. */
    bool is_gradual;
    bool is_unfinished; /* whoever set `is_gradual` clears this before each frame */
};

struct graph_cache {
    struct curve whole_mean, range_mean, lines[GRAPH_MOST_LINES];
    struct counters counters;
    struct curve *waiting[2 + GRAPH_MOST_LINES]; /* for the next frame, having had their share */
    size_t waiting_count;
};

#endif
