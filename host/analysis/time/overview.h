/* The part of a window that lacks detail, cut into slices. The exact totals of each show that it is
 * like the detail, or which nodes held it up, or neither. */
#ifndef HOST_ANALYSIS_TIME_OVERVIEW_H
#define HOST_ANALYSIS_TIME_OVERVIEW_H

#include "host/analysis/time/blame.h"
#include "host/analysis/time/habits.h"

enum slice_kind {
    SLICE_LIKE_DETAIL,
    SLICE_IN_TURNS, /* no two nodes worked at once */
    SLICE_HELD_UP,  /* by its busiest node */
    SLICE_UNEXPLAINED,
};

struct slice_load {
    float own_work;   /* not counting what the node must have done while it waited on a link */
    float least_work; /* nor what it does only to pass the time */
    float most_work;  /* if all its unknown time was work too */
    float on_links;   /* no more of its time can have gone to transfers */
    float other_idle; /* nor to sleep */
    float transfers, sleep; /* as its habits suggest */
};

struct slice {
    struct interval time;
    enum slice_kind kind;
    uint32_t busiest;
    bool is_unknown;          /* most of it is, for a node that has detail elsewhere */
    double mismatch;          /* the most by which a node's load differs from that in the detail */
    double line_use;          /* of the busiest line, as far as is known */
    struct slice_load *loads; /* by node; NULL unless the overview is needed */
};

struct overview {
    bool is_needed; /* if not, there is so little of it that it is taken to be like the detail */
    bool has_unrecorded; /* a node of which nothing is known */
    ARRAY(struct slice) slices;
    double like_time;
    struct overview_node {
        double holding;     /* its work that held up slices which are not like the detail */
        double unexplained; /* its work in the slices that nothing explains */
    } * nodes;

    /* If it is needed, or a node is unrecorded: */
    struct habits habits;
    struct slice whole; /* with the detail. Its time is always set, and its kind never */
    double all_line_use;
    bool has_early_finish; /* of a node that had much work */
};

static inline double slice_length(const struct slice *slice)
{
    return (double)(slice->time.end - slice->time.start);
}

/* Its totals show nothing else, or there are none. */
static inline bool slice_may_be_like_detail(const struct slice *slice)
{
    return slice->kind == SLICE_LIKE_DETAIL || slice->is_unknown;
}

/* When the node stopped, or else the window's end. */
int64_t overview_end_of(const struct event_graph *graph, uint32_t node);

/* Also adds the waiting in the slices to `blame`, as far as the totals show it. False if memory
 * runs out. Call overview_free() either way. */
bool overview_judge(struct overview *overview, struct blame *blame, const struct event_graph *graph,
                    const struct critical_path *path);
void overview_free(struct overview *overview);

#endif
