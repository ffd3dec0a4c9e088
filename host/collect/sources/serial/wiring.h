/* What the user should know about the network that was found. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_WIRING_H
#define HOST_COLLECT_SOURCES_SERIAL_WIRING_H

#include "host/collect/sources/serial/network.h"

/* Warns of ids that two nodes share, and of wires that differ from the description. */
void wiring_check(const struct network *network);

/* Tells the harvest why each node that never answered is missing. `reason`, unless it is NULL,
 * goes for them all. */
bool wiring_explain_absent(const struct network *network, const char *reason, struct error *error);

#endif
