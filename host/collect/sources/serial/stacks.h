/* Asks the agents for what a region does not hold: the rest of the stacks in its snapshot, or a
 * simulated node's places. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_STACKS_H
#define HOST_COLLECT_SOURCES_SERIAL_STACKS_H

#include "host/collect/sources/serial/remote_net.h"

/* For the reached peers whose regions are whole. What does not come costs only those frames. */
void stacks_download(struct remote_net *remote);

#endif
