/* Paraver's events are bare pairs of a type and a value. This holds a thread's pairs until all are
 * known, since they may be unsorted, and then makes phases, marks and counters of them. */
#ifndef HOST_FORMATS_IMPORT_PARAVER_EVENTS_H
#define HOST_FORMATS_IMPORT_PARAVER_EVENTS_H

#include "host/formats/import/builder.h"
#include "host/formats/import/paraver/labels.h"

struct thread_pairs {
    struct buffer stored; /* for each: the time since the one before, its type's index, its value */
    int64_t time;
    bool is_unsorted;
};

struct event_type;

struct prv_events {
    struct trace_builder *builder;
    struct labels *labels;
    bool is_own; /* VPMT wrote the file */
    ARRAY(struct event_type) types;
    ARRAY(uint32_t) entered; /* the types that have had a phase on this thread */
};

void prv_events_add(struct prv_events *events, struct thread_pairs *pairs, int64_t time,
                    uint64_t type, uint64_t value);

/* Adds a thread's events to the builder, and frees its pairs. What is still open closes at
 * `end`. */
void prv_events_finish(struct prv_events *events, struct thread_pairs *pairs, uint32_t node,
                       uint32_t application, int64_t end);
void prv_events_free(struct prv_events *events);

/* What a value of that type is called, as a number in the run's texts. */
uint32_t prv_events_name(struct prv_events *events, uint64_t type, uint64_t value);

#endif
