/* Why a simulation stopped, and the state that each node was in. What that means is for the verdict
 * on the nodes' logs to say. */
#ifndef SIM_OUTCOME_H
#define SIM_OUTCOME_H

#include <stdint.h>

enum sim_stop {
    SIM_AT_REST, /* nothing more could happen */
    SIM_UNTIL,
    SIM_INTERRUPTED,
    SIM_EXITED /* a booted program told the host that it was done */
};

enum sim_status { SIM_FINISHED, SIM_HALTED, SIM_WAITING, SIM_RUNNING, SIM_UNBOOTED };

/* The calls that one of a C program's processes had under way, innermost first. */
struct sim_stack {
    const struct sim_stack *next;
    uint32_t task;   /* its number in the monitor's table */
    const char *gap; /* why its further callers are not known; NULL if it has none */
    uint32_t count, addresses[];
};

struct sim_state {
    enum sim_status status;
    const char *reason;             /* of a halt, or NULL */
    const char *program;            /* the path of a compiled C program, or NULL */
    uint32_t address;               /* in it, or 0 */
    const struct sim_stack *stacks; /* first that of the process with that address */
};

struct sim_outcome {
    enum sim_stop stop;
    int64_t end_ns;                 /* when the logs were frozen */
    const struct sim_state *states; /* by node; they last as long as the simulator */
};

#endif
