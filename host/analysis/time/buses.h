/* The words for a bus's load, and the finding that it is too high. */
#ifndef HOST_ANALYSIS_TIME_BUSES_H
#define HOST_ANALYSIS_TIME_BUSES_H

#include "base/text.h"
#include "host/analysis/findings/findings.h"
#include "host/trace/bus_load.h"

/* Beyond this, the queue for a line grows steeply with any more traffic. */
#define BUS_SATURATED_LOAD 0.8

/* "45.0%", "unknown, at least 30.0%" or "unknown". */
struct phrase buses_word_load(struct bus_load load);

/* Appends "field: load 45.0%, held most by a 30.0% and b 15.0%; senders waited 3 ms for it". */
void buses_word_use(struct buffer *text, const struct trace *trace, const struct net_bus *bus,
                    int64_t from, int64_t to);

/* "bus field", or "buses" if the run has several. */
struct phrase buses_name(const struct run *run);

/* Adds a finding for each. False if memory runs out. */
bool buses_find_saturated(const struct trace *trace, int64_t from, int64_t to,
                          struct findings *findings);

#endif
