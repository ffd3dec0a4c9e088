/* Who sent how much to whom. */
#ifndef HOST_ANALYSIS_MESSAGES_MATRIX_H
#define HOST_ANALYSIS_MESSAGES_MATRIX_H

#include "host/trace/coverage.h"
#include "host/trace/filter.h"
#include "host/trace/messages.h"

struct matrix_cell {
    uint32_t from, to;
    struct run_traffic sent, received; /* by calls that returned in the window */
};

struct matrix {
    ARRAY(struct matrix_cell) cells; /* by sender, then receiver; only pairs that talked */
    /* Unless the events are whole, counts may be too low. With none, the link logs are counted:
     * bytes are unknown, and tags and sizes cannot be filtered. */
    enum event_coverage events;
    size_t
        untold_transfers; /* over a bus, and left out: the link logs do not show their receiver */
};

/* Call matrix_free() whatever the result. */
bool matrix_count(struct matrix *matrix, const struct trace *trace, const struct filter *filter,
                  struct error *error);
void matrix_free(struct matrix *matrix);

#endif
