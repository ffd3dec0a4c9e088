/* Compares the network that was found with the description, and explains absent nodes. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_WIRING_H
#define HOST_COLLECT_SOURCES_SERIAL_WIRING_H

#include "host/collect/sources/serial/remote_net.h"

/* Warns of ids that two nodes share, and of wires and buses that differ from the description. */
void wiring_check(const struct remote_net *remote);

/* Records why each node that never answered is missing. `reason`, if given, is used for all. */
void wiring_explain_absent(const struct remote_net *remote, const char *reason);

#endif
