/* The state in which the end of the run finds a node. */
#ifndef SIM_NATIVE_ENDING_H
#define SIM_NATIVE_ENDING_H

#include "sim/native/node.h"

/* While its stacks are still there, and before the freeze. False if memory runs out. */
bool ending_describe(struct sim_state *state, struct node *node);

/* After the freeze, tells the monitor of a running node where it was. `monitor` may be NULL. */
void ending_tell_monitor(const struct sim_state *state, vpmt_monitor *monitor);

#endif
