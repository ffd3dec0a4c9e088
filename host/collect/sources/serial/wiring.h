/* What the user should know about the network that was found. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_WIRING_H
#define HOST_COLLECT_SOURCES_SERIAL_WIRING_H

#include "host/collect/sources/serial/remote_net.h"

/* Warns of ids that two nodes share, and of wires that differ from the description. */
void wiring_check(const struct remote_net *remote);

/* Tells the raw regions why each node that never answered is missing. `reason`, unless it is NULL,
 * goes for them all. */
bool wiring_explain_absent(const struct remote_net *remote, const char *reason,
                           struct error *error);

#endif
