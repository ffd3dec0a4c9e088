/* Turns each location's records into spans, events, and sends and receives to be matched. */
#ifndef HOST_FORMATS_IMPORT_OTF2_EVENTS_H
#define HOST_FORMATS_IMPORT_OTF2_EVENTS_H

#include "host/formats/import/matcher.h"
#include "host/formats/import/otf2/definitions.h"

/* Records that are not shown as they were written. The user gets a count of each kind. */
enum anomaly {
    ANOMALY_KIND,
    ANOMALY_TIME,
    ANOMALY_LEAVE,
    ANOMALY_PEER,
    ANOMALY_REQUEST,
    ANOMALY_UNMATCHED,
    ANOMALY_FRACTION,
    ANOMALY_COUNT,
};

struct frame {
    uint32_t id;
    struct region region;
    int64_t start;
    size_t first_ending;
};

/* The location that is being read. */
struct thread {
    const struct location *location;
    uint64_t records_used;
    int64_t now; /* RUN_UNKNOWN before its first record */
    bool is_unmeasured;
    int64_t collective_start;
    size_t first_side;
    ARRAY(struct frame) stack;
    ARRAY(size_t) ending;              /* sends and receives that end with an open region */
    struct id_map requests;            /* to indices in `sides` */
    ARRAY(int64_t) collective_starts;  /* when each non-blocking collective began */
    struct id_map collective_requests; /* to indices in those */
    struct id_map collectives;         /* how many so far, by communicator */
};

struct listener {
    struct definitions *definitions;
    struct trace_builder *builder;
    struct thread thread;
    side_list sides;
    uint64_t anomalies[ANOMALY_COUNT];
};

/* The callbacks' context is a listener. */
void events_listen(OTF2_EvtReaderCallbacks *callbacks);

void events_begin_location(struct listener *listener, const struct location *location);
void events_end_location(struct listener *listener, uint64_t records, bool is_whole);

#endif
