/* The simulated network: compiles a network's programs and runs them with the real monitor.
 * Times are true nanoseconds from the instant at which all the programs start. */
#ifndef SIM_NATIVE_SIM_H
#define SIM_NATIVE_SIM_H

#include "base/buffer.h"
#include "sim/fate.h"
#include "sim/native/options.h"

struct network;
struct sim;

/* NULL on failure. The net must outlive the simulator. */
struct sim *sim_create(const struct net *net, const struct sim_options *options,
                       struct error *error);

/* Call once. A process runs one simulator at a time, though it may hold several. */
bool sim_run(struct sim *sim, struct sim_outcome *outcome, struct error *error);

/* Leaves the nodes' memory in the folder, as <vpmt/memory.h> says, in place of an earlier run. */
bool sim_save(const struct sim *sim, const char *folder, struct error *error);

/* The hardware, for sim/serial/ to collect from after the run. */
const struct network *sim_network(const struct sim *sim);

void sim_free(struct sim *sim);

#endif
