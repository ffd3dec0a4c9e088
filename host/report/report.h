/* Everything that a report says about a run, worked out once and printed in any form. */
#ifndef HOST_REPORT_REPORT_H
#define HOST_REPORT_REPORT_H

#include "base/command.h"
#include "host/analysis/diagnosis.h"
#include "host/analysis/messages/matrix.h"
#include "host/analysis/replay/advice.h"
#include "host/analysis/time/efficiency.h"
#include "host/analysis/time/functions.h"
#include "host/analysis/time/peak.h"
#include "host/analysis/time/ranks.h"
#include "host/formats/import.h"
#include "host/report/verdict.h"

#include <stdio.h>

/* What the user asks of each run. */
struct report_options {
    struct filter filter; /* its window is that of the whole report */
    struct option_list node_patterns, task_patterns;
    bool by_node, by_task;     /* how the profile is divided */
    const char *expected_path; /* or NULL */
    struct option_list include_folders;
    struct rules rules;
    int64_t memory; /* see rules_apply() */
    struct read_options reading;
    struct option_list changes; /* to try together */
    const char *save_path;      /* for the run that they predict, or NULL */
    bool wants_advice, wants_ideal_run;
};

struct report {
    const char *path;
    const struct report_options *asked;
    struct trace *trace;
    const struct run *run;
    int64_t from, to; /* the figures are for this window */
    struct filter filter;
    bool *chosen_tasks; /* by the run's tasks; NULL for all */
    struct usage *usages;
    struct efficiency efficiency;
    struct rank_uses ranks;
    struct run_traffic traffic;
    struct verdict verdict; /* of the whole run, whatever the window */
    bool has_events;
    struct diagnosis diagnosis;
    struct functions functions; /* of the chosen nodes and tasks */
    struct matrix pairs;        /* of the whole run */
    size_t untold_pairs;        /* expected, and perhaps silent */

    /* From replays, as far as the options ask for them: */
    double serialisation_efficiency, transfer_efficiency; /* or NaN */
    struct advice advice;
    struct buffer changes; /* in words; empty if there are none */
    struct outcome what_if;
};

/* The window is cut to the run. The options must outlive the report.
 * Call report_free() whatever the result. */
bool report_open(struct report *report, const char *path, const struct report_options *asked,
                 const struct warnings *warnings, struct error *error);
void report_free(struct report *report);

/* The findings and then the problems; NULL after the last. */
const struct finding *report_finding(const struct report *report, size_t index);

/* NULL for what is not a node. */
const char *report_name(const struct report *report, uint32_t node);

bool report_is_whole_run(const struct report *report);

/* As peak_find(), for the report's window. */
bool report_find_peak(const struct report *report, uint32_t node, struct peak *peak);

void report_print_caveats(const struct report *report, bool shows_all, struct prose *prose);

/* The efficiency, and where the time went, in a few lines each. */
void report_print_efficiency(const struct report *report, struct prose *prose);
void report_print_summary(const struct report *report, struct prose *prose);

/* The nodes: all of them if they fit in that many lines, or else the busiest and the idlest. */
bool report_print_bars(const struct report *report, size_t most_rows, FILE *stream,
                       struct error *error);

bool report_print_json(const struct report *report, FILE *stream, struct error *error);

#define LEAST_SHARE 0.0005 /* less would print as 0.0% */

#endif
