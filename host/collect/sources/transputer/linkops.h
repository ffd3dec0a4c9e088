/* An adapter on the network that speaks <vpmt/linkops.h>. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_LINKOPS_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_LINKOPS_H

#include "host/collect/sources/line.h"
#include "host/collect/sources/transputer/adapter.h"

/* Each gives NULL on failure. `reply_timeout` is the ns that the adapter itself may take to reply.
 * `address` is HOST, HOST:PORT or the same with [IPV6]. `name` must outlive the adapter. */
struct adapter *linkops_connect(const char *name, const char *address, int64_t reply_timeout,
                                struct error *error);

/* Takes the line over, also on failure. */
struct adapter *linkops_open(struct byte_line *line, int64_t reply_timeout, struct error *error);

#endif
