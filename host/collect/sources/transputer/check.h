/* Tests an adapter and the wiring behind it. This resets the network. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_CHECK_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_CHECK_H

#include "host/collect/sources/options.h"
#include "host/collect/sources/transputer/adapter.h"

/* Appends a line for each thing that is wrong or untested, and one that sums up.
 * False if the check itself could not be completed. */
bool check_network(struct adapter *adapter, const struct net *net,
                   const struct source_options *options, struct buffer *report, size_t *faults,
                   struct error *error);

#endif
