/* For whom each member of a collective waited. */
#ifndef HOST_ANALYSIS_TIME_COLLECTIVES_H
#define HOST_ANALYSIS_TIME_COLLECTIVES_H

#include "host/trace/trace.h"

/* One node's call. The calls of one collective agree in channel and serial. */
struct joining {
    uint32_t node, channel, serial;
    int64_t start, end;
    size_t awaited; /* the index of the last to begin before this one ended, which may be itself */
};

typedef ARRAY(struct joining) joinings;

/* Those that returned. False if memory ran out; free the items either way. */
bool collectives_list(joinings *list, const struct trace *trace);

#endif
