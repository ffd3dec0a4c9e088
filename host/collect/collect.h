/* The stages after the sources: decoding the regions, aligning the clocks, and writing the trace.
 */
#ifndef HOST_COLLECT_COLLECT_H
#define HOST_COLLECT_COLLECT_H

#include "base/progress.h"
#include "host/collect/sources/raw_regions.h"
#include "host/trace/trace.h"

#include <stdio.h>

/* Describes the run, and writes the .vpmt file unless `stream` is NULL. A damaged or absent region
 * costs only its node, with a warning, but it is an error if there is none at all. `progress` may
 * be NULL. Call run_free() whatever the result. */
bool collect_trace(struct run *run, struct raw_regions *raw, FILE *stream,
                   struct progress *progress, struct error *error);

/* The same for a trace that never leaves memory. NULL on failure. */
struct trace *collect_in_memory(struct raw_regions *raw, struct error *error);

#endif
