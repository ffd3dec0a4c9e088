/* --wait: polls the nodes, without disturbing the run, until it is time to collect. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_WATCH_H
#define HOST_COLLECT_SOURCES_SERIAL_WATCH_H

#include "host/collect/sources/serial/remote_net.h"

/* Returns once a reached node has frozen, halted, reset or fallen silent, or all have finished, or
 * the exchange has stopped. */
void watch_network(struct remote_net *remote);

#endif
