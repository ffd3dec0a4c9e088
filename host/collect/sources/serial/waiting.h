/* --wait through the agents. It freezes nothing, and takes at most a quarter of the line's time. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_WAITING_H
#define HOST_COLLECT_SOURCES_SERIAL_WAITING_H

#include "host/collect/sources/serial/remote_net.h"

/* Returns once the run hangs, or a node has frozen, halted, reset or fallen silent, or all have
 * finished, or the exchange has stopped. False if no node answered to begin with. */
bool waiting_until_end(struct remote_net *remote);

#endif
