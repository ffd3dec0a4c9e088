/* A run on transputers: boot, serve the program, save, then serve linkops. */
#ifndef HOST_CMD_SIM_TRANSPUTERS_H
#define HOST_CMD_SIM_TRANSPUTERS_H

#include "host/cmd/sim/request.h"

/* A program that fails, or does not load, fails the run, but only after all of those steps. */
bool run_transputers(const struct request *request, const struct net *net, struct error *error);

#endif
