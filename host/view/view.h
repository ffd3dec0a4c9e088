/* The viewer's whole state. Keys and panels change it; a frame is drawn from it alone. */
#ifndef HOST_VIEW_VIEW_H
#define HOST_VIEW_VIEW_H

#include "host/view/app/errand.h"
#include "host/view/draw/tooltip.h"
#include "host/view/graph/curve.h"
#include "host/view/graph/graph_state.h"
#include "host/view/network/network.h"
#include "host/view/pages/pages_state.h"
#include "host/view/pointer.h"
#include "host/view/selection.h"
#include "host/view/timeline/timeline.h"
#include "host/view/widgets/prompt_state.h"

/* At speed 1, the view's range takes this long to play. */
#define VIEW_PLAY_SECONDS 20.0

#define VIEW_LEAST_SCALE 0.5
#define VIEW_MOST_SCALE 4.0

struct counter_search {
    struct job job;
    bool has_begun, has_found;
};

/* One run, and what has been worked out from it. */
struct replay {
    const char *title;
    const struct trace *trace;
    const struct run *run;
    bool has_counters; /* false until view_look_for_counters() has found one */
    struct counter_search counter_search;
    bool has_halts;
    struct map map;
    struct moment moment;
    struct timeline_run timeline;
    struct graph_cache curves;
    struct pages pages;
};

struct playback {
    bool is_reversed;
    bool has_loop_start; /* A is set, and B is still to come */
    int64_t loop_start;
};

struct view {
    struct replay replay;
    const struct theme *theme;
    const struct view *partner; /* the run beside this one, or NULL */
    bool is_on_right;           /* of its partner */
    struct app_request request;

    int64_t playhead;
    struct range range;    /* the stretch of time that graphs show */
    struct range marked;   /* dragged out by the user; empty if none is */
    int64_t hovered_time;  /* under the pointer, or RUN_UNKNOWN */
    int64_t window_length; /* efficiency is measured over this much, up to the playhead */
    struct selection selection;
    struct zoom zoom;

    bool is_playing, loops;
    double speed;
    double carry; /* the part of a nanosecond that playback still owes */

    struct playback playback;
    struct graph_state graph;
    struct page_choices choices;

    double scale; /* of everything, on top of the display's own */
    bool shows_help, is_fullscreen, wants_to_quit;

    struct timeline timeline;
    struct prompt prompt;
    struct tooltip tooltip;

    struct box screen; /* as last drawn */
    struct point pointer;
    struct pointer_event press;  /* the latest */
    bool is_dragging;            /* the pointer has moved away since then */
    const struct panel *hovered; /* under the pointer, or NULL */
    const struct panel *grabbed; /* gets the pointer until the button is let go, or NULL */
};

/* Paused at time 0. The trace and the title must outlive the view. Call view_free() whatever the
 * result. */
bool view_init(struct view *view, const struct trace *trace, const char *title,
               struct error *error);
void view_free(struct view *view);

/* With a partner, this lasts until both runs have ended. */
struct range view_whole_run(const struct view *view);

bool view_is_zoomed(const struct view *view, struct range range);
bool view_has_marked(const struct view *view);

/* "last 20 ms", or "first 20 ms" until a whole efficiency window has passed. */
struct phrase view_window_text(const struct view *view);

/* The nodes and links at the playhead, or at the run's end if that is sooner. */
struct moment *view_moment(struct view *view);

/* Both read all the run's events, once. A gradual view draws on meanwhile, and until its events are
 * there the first is false. */
bool view_read_events(struct view *view);
void view_look_for_counters(struct view *view);

/* Both stop at the ends of the run, and turn the page if the playhead leaves `range`. */
void view_seek(struct view *view, int64_t time);
void view_skip(struct view *view, double seconds_of_playback);

void view_toggle_playing(struct view *view);
void view_set_speed(struct view *view, double speed);

/* Nanoseconds of the run that play in a second. */
double view_pace(const struct view *view);

/* Lets real time pass. */
void view_advance(struct view *view, double seconds);

#endif
