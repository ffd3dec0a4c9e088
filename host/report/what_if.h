/* What the replays add to a report: advice, the run with ideal links, and --what-if. */
#ifndef HOST_REPORT_WHAT_IF_H
#define HOST_REPORT_WHAT_IF_H

#include "base/json.h"
#include "host/report/report.h"

/* Works out what the options ask for. */
bool what_if_replay(struct report *report, const struct report_options *asked,
                    const struct warnings *warnings, struct error *error);

/* The lines of the summary. */
void what_if_print_advice(const struct report *report, struct prose *prose);

/* Nothing, unless --what-if was given. */
void what_if_print(const struct report *report, struct prose *prose);

void what_if_write_json(const struct report *report, struct json *json);

#endif
