/* What all parts of the viewer share about one run: time, the selection and the pointer. */
#ifndef HOST_VIEW_VIEW_H
#define HOST_VIEW_VIEW_H

#include "host/analysis/verdict.h"
#include "host/trace/filter.h"
#include "host/view/draw/tooltip.h"
#include "host/view/event_index.h"
#include "host/view/job.h"
#include "host/view/moment.h"
#include "host/view/pointer.h"
#include "host/view/selection.h"
#include "host/view/tasks.h"

/* At speed 1, the view's range takes this long to play. */
#define VIEW_PLAY_SECONDS 20.0

enum { PROMPT_MOST_CHOICES = 10 };

/* See widgets/prompt.h. */
struct prompt {
    const struct question *question; /* NULL while it is closed */
    struct phrase text, error;
    struct phrase choices[PROMPT_MOST_CHOICES];
    size_t choice_count; /* offered; only the first few are kept */
    int picked;          /* with Up and Down, or -1 */
};

struct playback {
    bool is_playing, is_reversed, loops;
    double speed;
    double carry;        /* the fraction of a nanosecond left over from the last frame */
    bool has_loop_start; /* A is set, and B is still to come */
    int64_t loop_start;
};

/* What the pages count. */
struct page_options {
    const struct rules *rules; /* not owned; may be NULL */
    bool counts_messages;      /* rather than bytes */
    bool counts_time;          /* rather than stretches */
    bool only_selected;
    bool splits_by_task;  /* the graph of one node */
    struct filter filter; /* only its tag and sizes */
};

struct view {
    const char *title;
    const struct trace *trace;
    const struct run *run; /* NULL while none is open */
    struct verdict verdict;
    const struct view *partner; /* the run beside this one, or NULL */
    bool is_on_right;           /* of its partner */
    const struct theme *theme;
    const struct page *page; /* the one that the card shows */
    struct page_options options;

    int64_t playhead;
    struct playback playback;
    struct range range;    /* what the time axes show */
    struct range marked;   /* dragged out by the user; empty if none is */
    int64_t hovered_time;  /* under the pointer, or RUN_UNKNOWN */
    int64_t window_length; /* efficiency is measured over this much, up to the playhead */

    struct selection selection;
    bool reveals_selection;      /* asks the network to bring it into view */
    struct node_set highlighted; /* the nodes that a page has under the pointer, in this frame */

    struct point pointer;
    struct pointer_event press;  /* the latest */
    bool is_dragging;            /* the pointer has moved away since then */
    const struct panel *hovered; /* under the pointer, or NULL */
    const struct panel *grabbed; /* gets the pointer until the button is released, or NULL */
    const struct panel *drawing; /* the one that is being drawn */
    const char *clicked_key;     /* a click on a button asks for this key to be pressed */
    struct tooltip tooltip;
    struct prompt prompt;

    bool is_gradual;    /* slow work may take several frames, as in a window */
    bool is_unfinished; /* some is left; whoever set `is_gradual` clears this before each frame */
    bool is_indexed;    /* `index` is complete; its job sets this */

    struct moment moment;             /* see view_moment() */
    const struct event_index *events; /* see view_read_events() */
    struct event_index index;
    struct job index_job;
    struct task_cache task_cache; /* see view_tasks() */
};

/* Paused at time 0. The trace and the title must outlive the view, which must not move. Call
 * view_free() whatever the result. */
bool view_init(struct view *view, const struct trace *trace, const char *title,
               struct error *error);
void view_free(struct view *view);

/* With a partner, this lasts until both runs have ended. */
struct range view_whole_run(const struct view *view);

bool view_is_zoomed(const struct view *view, struct range range);
bool view_has_marked(const struct view *view);

/* Stops at the ends of the run. `range` follows if the playhead leaves it. */
void view_seek(struct view *view, int64_t time);

/* Nanoseconds of the run that play in a second. */
double view_pace(const struct view *view);

/* "last 20 ms", or "first 20 ms" until a whole efficiency window has passed. */
struct phrase view_window_text(const struct view *view);

/* The nodes at the playhead, or at the run's end if that is sooner. */
const struct moment *view_moment(struct view *view);

/* Selects these nodes alone, and brings them into view. */
void view_select(struct view *view, struct node_set set);

/* Playback, the playhead and the ranges, as far as they fit the other run. */
void view_copy_time(const struct view *from, struct view *to);

/* By name and in order. Names that `to` lacks are left out. */
void view_copy_selection(const struct view *from, struct view *to);

/* While drawing: whether the pointer rests on this part of the panel. */
bool view_points_at(const struct view *view, struct box box);

/* Starts the job at the first call. False while it runs, which it does only in a gradual view. */
bool view_run_once(struct view *view, struct job *job, void (*work)(void *context), void *context);

/* Indexes the events in that way. Then `events` is set, unless they do not fit in memory. */
bool view_read_events(struct view *view);

/* Indexes a node's tasks in that way. NULL until then, or if they do not fit in memory. Ask again
 * in each frame. */
struct task_index *view_tasks(struct view *view, uint32_t node);

#endif
