/* Examines simulated transputers once their run has ended, as the collector does real ones. */
#ifndef HOST_CMD_SIM_POSTMORTEMS_H
#define HOST_CMD_SIM_POSTMORTEMS_H

#include "host/collect/postmortem/maps.h"
#include "sim/transputer/machine.h"

/* Gives places to each board that has a log. Call it after machine_conclude(). `failure` is the
 * status that goes with HOST_TOLD_FAILURE. False if memory runs out. */
bool postmortems_add(const struct machine *machine, struct maps *maps, enum host_state host,
                     int32_t failure);

#endif
