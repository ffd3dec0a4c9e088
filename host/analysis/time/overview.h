/* The part of a window that lacks detail, cut into slices. The exact totals of each show that it is
 * like the detail, or which nodes held it up, or neither. */
#ifndef HOST_ANALYSIS_TIME_OVERVIEW_H
#define HOST_ANALYSIS_TIME_OVERVIEW_H

#include "host/analysis/time/blame.h"
#include "host/analysis/time/critical_path.h"

enum slice_kind {
    SLICE_LIKE_DETAIL,
    SLICE_IN_TURNS, /* no two nodes worked at once */
    SLICE_HELD_UP,  /* by its busiest node */
    SLICE_UNEXPLAINED,
};

struct slice_load {
    float own_work;  /* not counting what the node must have done while it waited on a link */
    float most_work; /* if all its unknown time was work too */
};

struct slice {
    struct interval time;
    enum slice_kind kind;
    uint32_t busiest;
    struct slice_load *loads; /* by node; NULL unless the overview is needed */
};

struct overview {
    bool is_needed; /* if not, there is so little of it that it is taken to be like the detail */
    ARRAY(struct slice) slices;
    double like_time;
    struct overview_node {
        double holding;        /* its work that held up slices which are not like the detail */
        double unexplained;    /* its work in the slices that nothing explains */
        double transfer_share; /* of its time that has detail */
    } * nodes;
};

/* Also adds the waiting in the slices to `blame`, as far as the totals show it. False if memory
 * runs out. Call overview_free() either way. */
bool overview_judge(struct overview *overview, struct blame *blame, const struct event_graph *graph,
                    const struct critical_path *path);
void overview_free(struct overview *overview);

#endif
