/* Has the members of each bus compare their clocks with one of them, the reference. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_BUS_CLOCKS_H
#define HOST_COLLECT_SOURCES_SERIAL_BUS_CLOCKS_H

#include "host/collect/sources/serial/remote_net.h"

/* For VPMT_SYNC_BEFORE, those that run and are not watched yet; for VPMT_SYNC_AFTER, those that
 * are still to be read. False if a member fell silent, or the exchange stopped. */
bool bus_clocks_compare(struct remote_net *remote, enum vpmt_sync_phase phase);

#endif
