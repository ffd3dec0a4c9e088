/* For how long the lines carried bytes, from totals alone. All are in nanoseconds. */
#ifndef HOST_ANALYSIS_TIME_LINE_USE_H
#define HOST_ANALYSIS_TIME_LINE_USE_H

#include "host/trace/lanes.h"

/* Of the busiest bus. */
double line_use_of_bus(const struct trace *trace, struct interval time);

/* At least, of the busiest wire in the whole run. A buffer hides that from the sender's log. */
double line_use_of_wire(const struct run *run);

/* At most, of all wires and buses together in the whole run. Infinite if it is not known. */
double line_use_of_all(const struct run *run);

/* Likewise, for what one node sent and received. */
double line_use_of_node(const struct run *run, uint32_t node);

#endif
