/* Names the addresses that simulated nodes leave, since their memory is read without programs. */
#ifndef HOST_CMD_SIM_PLACES_H
#define HOST_CMD_SIM_PLACES_H

#include "sim/network.h"

/* Writes lines into the regions, and gives each board its places. False if memory runs out. */
bool places_name_all(const struct network *network, const struct sim_outcome *outcome,
                     const struct warnings *warnings);

#endif
