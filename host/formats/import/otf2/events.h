/* Turns one location's events after another into spans, events and letters. */
#ifndef HOST_FORMATS_IMPORT_OTF2_EVENTS_H
#define HOST_FORMATS_IMPORT_OTF2_EVENTS_H

#include "host/formats/import/matcher.h"
#include "host/formats/import/otf2/definitions.h"

/* What the user is told of, because it is not shown as it was written. */
enum oddity {
    ODD_KIND,
    ODD_TIME,
    ODD_LEAVE,
    ODD_PEER,
    ODD_REQUEST,
    ODD_LONE,
    ODD_FRACTION,
    ODDITY_COUNT,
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
    size_t first_letter;
    ARRAY(struct frame) stack;
    ARRAY(size_t) ending;        /* letters that end with an open region */
    struct id_table requests;    /* to letters */
    ARRAY(int64_t) postings;     /* when each non-blocking collective began */
    struct id_table joinings;    /* their requests, to postings */
    struct id_table collectives; /* how many so far, by communicator */
};

struct listener {
    struct definitions *definitions;
    struct draft *draft;
    struct thread thread;
    mail letters;
    uint64_t oddities[ODDITY_COUNT];
};

/* The callbacks' context is a listener. */
void events_listen(OTF2_EvtReaderCallbacks *callbacks);

void events_begin_location(struct listener *listener, const struct location *location);
void events_end_location(struct listener *listener, uint64_t records, bool is_whole);

#endif
