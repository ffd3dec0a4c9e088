/* Whether the analyses that hold a run in memory would fit, found without holding it. */
#ifndef HOST_TRACE_FOOTPRINT_H
#define HOST_TRACE_FOOTPRINT_H

#include "host/trace/trace.h"

/* Estimates the bytes for pairing all the messages, and for the waiting in the window.
 * It reads no further once they pass `limit`. */
bool footprint_fits(const struct trace *trace, int64_t from, int64_t to, int64_t limit);

#endif
