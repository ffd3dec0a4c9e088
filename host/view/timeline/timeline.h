/* What the timeline remembers: of the user's wishes, and of one run. */
#ifndef HOST_VIEW_TIMELINE_TIMELINE_H
#define HOST_VIEW_TIMELINE_TIMELINE_H

#include "host/analysis/time/efficiency.h"
#include "host/view/event_index.h"
#include "host/view/job.h"
#include "host/view/timeline/band.h"
#include "host/view/timeline/rows.h"

enum timeline_visibility { TIMELINE_IF_ROOM, TIMELINE_SHOWN, TIMELINE_HIDDEN };

/* What a press took hold of. */
enum grip { GRIP_NONE, GRIP_EDGE, GRIP_RULER, GRIP_SCROLLBAR, GRIP_ROWS, GRIP_MARKED_END };

/* Starts as zeros. */
struct timeline {
    enum timeline_visibility visibility;
    double height; /* as dragged; 0 if it never was */
    bool sorts_by_efficiency, hides_messages;
    enum grip grip;
    int64_t anchor; /* the end of the marked range that a drag leaves alone */
};

/* Something that can be pointed at. */
struct item {
    enum { ITEM_NONE, ITEM_SPAN, ITEM_EVENT } kind;
    struct lane lane;
    int64_t time;                /* in the span */
    const struct event_ref *ref; /* or NULL */
};

struct statistics {
    struct range range;
    struct efficiency efficiency;
    struct usage *usages; /* by node */
    size_t sent;
    size_t logged_nodes; /* those whose event log covers the whole range */
};

struct gathering {
    struct job job;
    const struct trace *trace;
    struct event_index events;
    bool has_room;
};

enum { TIMELINE_BANDS = 256 };

struct timeline_run {
    struct rows rows;
    double scroll;     /* in rows */
    double page;       /* the rows that fit */
    uint32_t followed; /* the selected node that was last brought into sight */
    struct item pinned;

    enum { INDEX_UNREAD, INDEX_READING, INDEX_READY, INDEX_TOO_LARGE } events_state;
    struct event_index events; /* empty until they are read */
    struct gathering gathering;
    struct statistics statistics;
    struct band *bands;
};

/* Call timeline_run_free() whatever the result. */
bool timeline_run_init(struct timeline_run *timeline, const struct run *run, struct error *error);
void timeline_run_free(struct timeline_run *timeline);

/* Reads the events when first asked, so that a hidden timeline costs nothing. If gradual, that may
 * take several frames, and it is false until then. */
bool timeline_read_events(struct timeline_run *timeline, const struct trace *trace,
                          bool is_gradual);

/* Costs nothing if the range is the one asked for last. It counts the events that have been read.
 */
const struct statistics *timeline_statistics(struct timeline_run *timeline,
                                             const struct trace *trace, struct range range);

#endif
