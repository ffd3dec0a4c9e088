/* The uses of a run's links, as lanes_read() would list them for the whole run. They are read as
 * they are needed, so memory does not grow with the run's length. */
#ifndef HOST_ANALYSIS_HANGS_LINK_USES_H
#define HOST_ANALYSIS_HANGS_LINK_USES_H

#include "host/trace/lanes.h"

/* How one link track of a node ends. All is 0 if the node has no such track. */
struct bank_end {
    struct interval detail;            /* the track has every change in here */
    bool has_overview;                 /* so some uses are not counted */
    size_t ended[TRACK_LANES];         /* how many of each lane's uses ended within the log */
    struct interval last[TRACK_LANES]; /* of those; from 0 to 0 if there is none */
};

struct link_uses {
    const struct trace *trace;
    struct bank_end *banks; /* by bank, and then by node */
};

/* False if memory runs out; call link_uses_free() either way. */
bool link_uses_read(struct link_uses *uses, const struct trace *trace);
void link_uses_free(struct link_uses *uses);

/* Of the bank that has that link. */
const struct bank_end *link_uses_bank(const struct link_uses *uses, uint32_t node, uint32_t link);

/* Goes through the uses of one lane. */
struct use_cursor {
    struct detail_cursor reader;
    uint32_t lane;         /* in its track */
    struct interval use;   /* the present one */
    struct interval ahead; /* the first span of the next; from 0 to 0 if there is none */
};

struct use_cursor link_uses_seek(const struct link_uses *uses, uint32_t node, uint32_t lane);

/* Moves on to the first use that ends after `time`, or gives NULL. Times must not go back. */
const struct interval *link_use_after(struct use_cursor *cursor, int64_t time);

#endif
