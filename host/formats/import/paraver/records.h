/* Turns the records of a .prv into spans, events and messages. */
#ifndef HOST_FORMATS_IMPORT_PARAVER_RECORDS_H
#define HOST_FORMATS_IMPORT_PARAVER_RECORDS_H

#include "host/formats/import/paraver/events.h"
#include "host/formats/import/paraver/header.h"

enum lifetime { LIFETIME_UNKNOWN, LIFETIME_BEGUN, LIFETIME_ENDED };

struct thread {
    int64_t state_start, state_end; /* of its last state */
    uint64_t running_in, overview_busy;
    int64_t call_time; /* of its last point-to-point call */
    uint64_t call, call_line;
    enum lifetime lifetime;
    int64_t lifetime_event,
        latest_end; /* of the event that set `lifetime`; the latest end of any state */
    struct thread_pairs pairs;
};

/* What is wrong with a record that does not stop the load. */
enum flaw {
    FLAW_BACKWARD_STATE,
    FLAW_BACKWARD_CALL,
    FLAW_EARLY_ARRIVAL,
    FLAW_NEGATIVE_SIZE,
    FLAW_HUGE_VALUE,
    FLAW_GLOBAL,
    FLAW_COUNT,
};

struct prv {
    const char *path;
    size_t line;
    struct trace_builder *builder;
    struct header header;
    struct labels labels;
    struct prv_events events;
    struct thread *threads;
    ARRAY(uint64_t) fields;              /* of this line */
    uint32_t common_states[128];         /* span values, once known */
    int64_t latest;                      /* of all times so far */
    bool ends_in_blank_line, is_excerpt; /* so far; made by Paraver's cutter */
    struct {
        size_t count, first_line;
    } flaws[FLAW_COUNT];
};

/* Takes the record in `fields`. */
bool prv_take_record(struct prv *prv, struct error *error);

/* Whether those fields make a whole record, which reaches the header's end. */
bool prv_is_final_record(const struct prv *prv);

void prv_note_flaws(const struct prv *prv);

#endif
