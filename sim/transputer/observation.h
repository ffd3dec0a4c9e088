/* What observing a transputer gives beside its monitor's logs. Times are ticks of that monitor. */
#ifndef SIM_TRANSPUTER_OBSERVATION_H
#define SIM_TRANSPUTER_OBSERVATION_H

#include "base/array.h"

#include <stdint.h>

#define OBSERVED_PAGE_BYTES 4096U

struct observed_place {
    uint64_t time;
    uint32_t address;
};

struct observation {
    /* By page of memory and byte: the cycles of the instruction that ends there. A page in which
     * nothing has run is NULL. */
    uint64_t **cycles;
    ARRAY(struct observed_place) places; /* one for each `place_gap` cycles of work */
    int64_t place_gap, until_place;
    ARRAY(uint64_t) wakes; /* the latest times at which a timer woke the idle processor */
    uint64_t wakes_from;   /* since when those are all there */
    bool failed;           /* memory ran out */
};

#endif
