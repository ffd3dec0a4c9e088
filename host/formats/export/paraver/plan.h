/* A trace's events in Paraver's terms: typed values in order of time, and complete messages. */
#ifndef HOST_FORMATS_EXPORT_PARAVER_PLAN_H
#define HOST_FORMATS_EXPORT_PARAVER_PLAN_H

#include "host/trace/messages.h"

struct point {
    int64_t time, value;
    size_t order;
    uint32_t node, type;
};

/* The event type of a link track or a bus track. Its values are the lanes' bits, and these. */
uint32_t prv_links_type(enum track track);
enum { LINKS_UNKNOWN = 1 << TRACK_LANES, LINKS_OVERVIEW };

struct prv_plan {
    const struct trace *trace;
    ARRAY(struct point) points;
    struct messages messages; /* in order of the send's end */
    struct names phases;      /* a name's number is its value */
    struct names marks;
    struct names counters; /* a name's number leads to its type */
    uint32_t phase_lanes;
    size_t lone_calls; /* which became marks */
    size_t overviews;  /* states of that kind, once the records are written */
};

/* Call prv_plan_free() whatever the result. */
bool prv_plan_make(struct prv_plan *plan, const struct trace *trace, struct error *error);
void prv_plan_free(struct prv_plan *plan);

/* The .prv's text. */
bool prv_plan_write_records(struct prv_plan *plan, FILE *stream, struct error *error);

#endif
