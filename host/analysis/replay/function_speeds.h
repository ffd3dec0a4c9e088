/* Changes to the functions of a profile, as the factors that they give each bin of work. */
#ifndef HOST_ANALYSIS_REPLAY_FUNCTION_SPEEDS_H
#define HOST_ANALYSIS_REPLAY_FUNCTION_SPEEDS_H

#include "host/analysis/time/attribution.h"

/* All is NULL until a function is changed. */
struct function_speeds {
    const struct attribution *attribution;
    double *entries; /* by the profile's entries */
    double *bins;    /* these two follow from that */
    double *nodes;   /* for all of each one's work in the window */
    double *saved;   /* by period: on its critical path */
    double error;    /* of the time saved on the path: two standard deviations of the sampling */
    bool leaves_callees; /* of a changed function, which have much of its time */
};

/* Does nothing if they are open. False if memory runs out; call function_speeds_free() either way.
 */
bool function_speeds_open(struct function_speeds *speeds, const struct run *run,
                          const struct attribution *attribution);
void function_speeds_free(struct function_speeds *speeds);

/* Call it once `entries` has changed. */
void function_speeds_weigh(struct function_speeds *speeds, const struct run *run);

/* The factor for a node's work in a slice of the overview, over that for all its work. */
double function_speeds_in_slice(const struct function_speeds *speeds, uint32_t node,
                                const struct slice *slice);

/* What they save on the slice's critical path, as long as that stays where it is. */
double function_speeds_saving(const struct function_speeds *speeds, const struct slice *slice);

/* Whether the changed functions have about the same share of the slice as of the detail. */
bool function_speeds_are_like_detail(const struct function_speeds *speeds, const struct run *run,
                                     const struct slice *slice);

#endif
