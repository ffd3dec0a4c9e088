/* Runs the transputer's C monitor on the host, on a processor that a test describes. */
#ifndef TESTS_SUPPORT_TRANSPUTER_H
#define TESTS_SUPPORT_TRANSPUTER_H

#include "host/collect/sources/raw_regions.h"

/* The bits below it are the link words, in the order of a link log's lanes. */
#define TRANSPUTER_RUNNING 0x100U
#define TRANSPUTER_EVENT 0x200U
#define TRANSPUTER_HIGH_TIMER 0x400U
#define TRANSPUTER_LOW_TIMER 0x800U
#define TRANSPUTER_HIGH_WORK 0x1000U /* which holds the sample up until it ends */
#define TRANSPUTER_READY 0x2000U     /* a process is about to run, and none is interrupted */

/* The top byte of a state says where in the code the running process is. */
#define TRANSPUTER_AT(place) ((uint32_t)(place) << 24)
#define TRANSPUTER_PLACE_OF(state) ((state) >> 24)
#define TRANSPUTER_CODE 0x80002000U

#define TRANSPUTER_SAMPLER 0x80001800U /* the monitor's workspace */

struct transputer {
    uint32_t id, size, stop_mode, period, halt_after_ms; /* the monitor's parameters */
    uint32_t first_clock;
    /* Asked at each sample, with the ticks since the monitor began. */
    uint32_t (*state_at)(void *context, uint64_t ticks);
    void *context;
};

/* Runs until the monitor halts, and adds the node's memory to `raw`. */
void transputer_run(const struct transputer *node, struct raw_regions *raw);

#endif
