/* The few changes that would gain most, each of which has been replayed. */
#ifndef HOST_ANALYSIS_REPLAY_ADVICE_H
#define HOST_ANALYSIS_REPLAY_ADVICE_H

#include "host/analysis/replay/outcome.h"

#define ADVICE_LEAST_CLEAR 0.05 /* of the window */

struct advised {
    char *change; /* as --what-if takes it */
    struct outcome outcome;
    uint32_t node; /* if it is a change to that whole node alone; else NET_NONE */
};

/* Why the evidence is too thin to name a node, or to say that there is none. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_NO_DETAIL,
    OBSTACLE_LOADING,
    OBSTACLE_UNALIGNED,
    OBSTACLE_SAMPLING,
    OBSTACLE_UNSEEN_FARM, /* changes to groups and functions are still advised */
};

struct bottleneck {
    uint32_t
        node; /* that gains most by being twice as fast; NET_NONE if none has work that counts */
    double share;                 /* its work's, of the critical path */
    double job_share;             /* of a farm's jobs */
    struct outcome twice, utmost; /* the second is for work that takes no time */
    bool is_clear;                /* tuning it alone is worth while */
    enum obstacle obstacle;
};

struct advice {
    struct bottleneck bottleneck;
    ARRAY(struct advised) changes; /* the best first */
};

/* Call advice_free() whatever the result. */
bool advice_find(struct advice *advice, struct predictor *predictor, struct error *error);
void advice_free(struct advice *advice);

#endif
