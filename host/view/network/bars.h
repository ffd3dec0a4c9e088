/* Where each bus is drawn: a bar across or down the map, with a stub to each of its nodes. */
#ifndef HOST_VIEW_NETWORK_BARS_H
#define HOST_VIEW_NETWORK_BARS_H

#include "host/trace/model/run.h"
#include "host/view/draw/geometry.h"

/* Lengths are in the units of the run's positions. */
struct bar {
    struct point start, end; /* the host's cable joins it at the start; its name follows the end */
};

/* It bends only if it has to pass other nodes. */
struct stub {
    struct point bend, foot;
};

struct bars {
    struct bar *items;  /* by bus */
    struct stub *stubs; /* by the run's bus end */
};

/* `positions` are the nodes', of which the closest are `spacing` apart. False if memory runs out;
 * call bars_free() either way. */
bool bars_place(struct bars *bars, const struct run *run, const struct point *positions,
                double spacing);
void bars_free(struct bars *bars);

#endif
