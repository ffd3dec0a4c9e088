/* Conditions under which a report exits with a failure, for a user's CI. */
#ifndef HOST_REPORT_GATES_H
#define HOST_REPORT_GATES_H

#include "host/report/report.h"

struct gates {
    bool has_least_efficiency;
    double least_percent;
    struct names words; /* each is a kind of finding, or names a group of them */
};

/* Into gates that start as zeros. `percent` may be NULL. Call gates_free() whatever the result. */
bool gates_parse(struct gates *gates, const char *percent, const struct option_list *kinds,
                 const struct report_options *asked, struct error *error);
void gates_free(struct gates *gates);

/* Says which gates fail. What cannot be told does not pass, and an incomplete run passes none. */
bool gates_pass(const struct gates *gates, const struct report *report,
                const struct command *command);

#endif
