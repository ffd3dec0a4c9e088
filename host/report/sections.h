/* The tables that a report can add, each behind a flag of its own. */
#ifndef HOST_REPORT_SECTIONS_H
#define HOST_REPORT_SECTIONS_H

#include "host/report/report.h"
#include "host/report/table.h"

enum section_id {
    SECTION_NODES,
    SECTION_RANKS,
    SECTION_TASKS,
    SECTION_STACKS,
    SECTION_PROFILE,
    SECTION_BLAME,
    SECTION_PATH,
    SECTION_LINKS,
    SECTION_BUSES,
    SECTION_PEAKS,
    SECTION_STATES,
    SECTION_POINTS,
    SECTION_PROBLEMS,
    SECTION_CHECKS,
    SECTION_UNMATCHED,
    SECTION_MATRIX,
    SECTION_HISTOGRAM,
    SECTION_COUNT
};

struct section {
    const char *name;  /* its flag, and its key in JSON */
    const char *title; /* and the flag's help */
    const struct column *columns;
    void (*fill)(struct table *table, const struct report *report);
    bool (*applies)(const struct run *run); /* if not, --all leaves it out; NULL for always */
};

extern const struct section sections[SECTION_COUNT];

/* Call table_free() whatever the result. */
bool section_fill(struct table *table, enum section_id id, const struct report *report,
                  struct error *error);

#endif
