/* The timeline, a row of spans and events for each node: its state, and what it gives the app. */
#ifndef HOST_VIEW_TIMELINE_TIMELINE_H
#define HOST_VIEW_TIMELINE_TIMELINE_H

#include "host/analysis/time/efficiency.h"
#include "host/view/timeline/band.h"
#include "host/view/timeline/rows.h"
#include "host/view/widgets/panel.h"

enum { TIMELINE_BANDS = 256 };

enum timeline_visibility { TIMELINE_IF_ROOM, TIMELINE_SHOWN, TIMELINE_HIDDEN };

/* What is being dragged. */
enum grip { GRIP_NONE, GRIP_EDGE, GRIP_RULER, GRIP_SCROLLBAR, GRIP_ROWS, GRIP_MARKED_END };

/* What the user has chosen, whatever the run. */
struct timeline_settings {
    enum timeline_visibility visibility;
    double height; /* as dragged; 0 if it never was */
    bool sorts_by_efficiency, hides_messages;
};

/* Something that can be pointed at. */
struct item {
    enum { ITEM_NONE, ITEM_SPAN, ITEM_EVENT } kind;
    struct lane lane;
    int64_t time;                /* in the span */
    const struct event_ref *ref; /* or NULL */
};

/* Of the marked range. */
struct statistics {
    struct range range;
    const struct event_index *events; /* those that were counted, or NULL */
    struct efficiency efficiency;
    struct usage *usages; /* by node */
    size_t sent;
    size_t logged_nodes; /* those whose event log covers the whole range */
};

struct timeline {
    struct view *view;
    struct timeline_settings settings;
    bool has_room;         /* to be shown unasked, at the last layout */
    bool has_right_margin; /* to line up with the graph's counter axis */
    struct rows rows;
    double scroll;     /* in rows */
    double page;       /* the rows that fit */
    uint32_t followed; /* the selected node that was last scrolled to */
    struct item pinned;
    enum grip grip;
    int64_t anchor; /* the end of the marked range that a drag leaves alone */
    struct statistics statistics;
    struct band bands[TIMELINE_BANDS];
};

extern const struct panel timeline_panel;
extern const struct binding timeline_keys[];

/* Call timeline_free() whatever the result. */
bool timeline_init(struct timeline *timeline, struct view *view, struct error *error);
void timeline_free(struct timeline *timeline);

/* Whether the timeline has left too little, `rest`, for the network and the card together. */
bool timeline_displaces_card(const struct timeline *timeline, struct box rest);

#endif
