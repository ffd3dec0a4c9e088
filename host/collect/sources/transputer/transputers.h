/* Collects from a network of transputers, through a link adapter. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_TRANSPUTERS_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_TRANSPUTERS_H

#include "host/collect/sources/options.h"
#include "host/collect/sources/transputer/adapter.h"

#define LINKOPS_PREFIX "linkops:"
#define LINK_DEVICE_PREFIX "link:"

bool transputers_is_source(const char *source); /* of either kind */

/* NULL on failure. `source` must outlive the adapter. */
struct adapter *transputers_connect(const char *source, int64_t timeout, struct error *error);

/* `raw` must have a description. */
bool transputers_read_regions(struct raw_regions *raw, struct adapter *adapter,
                              const struct source_options *options, struct error *error);

/* Connects, reads the regions, and closes the adapter. */
bool transputers_collect(struct raw_regions *raw, const char *source,
                         const struct source_options *options, struct error *error);

#endif
