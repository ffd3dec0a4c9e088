/* The simulated network: compiles a network's programs and runs them with the real monitor.
 * Times are true nanoseconds from the instant at which all the programs start. */
#ifndef SIM_NATIVE_SIM_H
#define SIM_NATIVE_SIM_H

#include "base/buffer.h"
#include "sim/native/options.h"
#include "sim/network.h"

struct sim;

/* NULL on failure. The net must outlive the simulator. */
struct sim *sim_create(const struct net *net, const struct sim_options *options,
                       struct error *error);

/* Call once. A process runs one simulator at a time, though it may hold several. */
bool sim_run(struct sim *sim, struct sim_outcome *outcome, struct error *error);

/* The hardware, whose boards have the logs after the run. */
const struct network *sim_network(const struct sim *sim);

void sim_free(struct sim *sim);

#endif
