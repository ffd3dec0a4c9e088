/* What a caller asks of a run of C programs. */
#ifndef SIM_NATIVE_OPTIONS_H
#define SIM_NATIVE_OPTIONS_H

#include "base/error.h"
#include "base/progress.h"

#include <signal.h>
#include <stdio.h>
#include <vpmt/monitor.h>

/* The exact record, for tests: a node's state from `ns` on, at each change. `lanes` are
 * VPMT_OUTPUT(n) and VPMT_INPUT(n). Before the first call a node is idle, with no bits. */
struct sim_observer {
    void (*changed)(void *context, uint32_t node, int64_t ns, bool running, vpmt_lanes lanes);
    void *context;
};

/* Likewise for its use of the bus on a link, which begins as VPMT_BUS_UNUSED. */
struct sim_bus_observer {
    void (*changed)(void *context, uint32_t node, int64_t ns, uint32_t link, enum vpmt_bus_use use);
    void *context;
};

/* Any of these may be 0. */
struct sim_options {
    int64_t until_ns; /* 0 for no limit */
    uint64_t seed;
    const char *headers; /* the folder that holds vpmt/node.h; by default include/ beside bin/ */
    FILE *output, *messages; /* for the programs' stdout and stderr; NULL drops the lines */
    const volatile sig_atomic_t *interrupted; /* the run ends once this is set */
    struct sim_observer observer;
    struct sim_bus_observer bus_observer;
    const struct warnings *warnings;
    struct progress *progress;
};

#endif
