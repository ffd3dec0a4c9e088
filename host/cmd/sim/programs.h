/* A run of C programs: compile, simulate, save, then serve the serial port. */
#ifndef HOST_CMD_SIM_PROGRAMS_H
#define HOST_CMD_SIM_PROGRAMS_H

#include "host/cmd/sim/request.h"

bool run_programs(const struct request *request, const struct net *net, struct error *error);

#endif
