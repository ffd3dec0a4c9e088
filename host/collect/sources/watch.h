/* What --wait does with any source: it looks at the run now and then, and compares the hangs. */
#ifndef HOST_COLLECT_SOURCES_WATCH_H
#define HOST_COLLECT_SOURCES_WATCH_H

#include "host/collect/sources/options.h"

#define WATCH_TITLE "waiting for the run to hang or end"

/* Times are ns on any one clock. Set the first three, and clear the rest. */
struct watch {
    const struct source_options *options;
    int rest_ratio; /* the rests last at least so many times as long as the looks */
    int64_t began;
    struct hang hang; /* that the last look found */
    int64_t owed;     /* rest that was put off */
};

/* A look holds regions that only the verdict will see. It borrows the description of `raw`. */
void watch_begin_look(struct raw_regions *look, const struct raw_regions *raw);
void watch_end_look(struct raw_regions *look, const struct raw_regions *raw);

/* Whether this look and the last one name the same hang, with the same date. Nodes that are read
 * one after another as they run can seem to wait for each other, but then the date moves on. */
bool watch_sees_same_hang(struct watch *watch, struct raw_regions *look);

/* When to look again, after a look that lasted from `start` to `end`. */
int64_t watch_next_look(struct watch *watch, int64_t start, int64_t end);

#endif
