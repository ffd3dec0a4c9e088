/* A profile in words: the function that holds the run up, and how far the figures can be trusted.
 */
#ifndef HOST_REPORT_PROFILE_TEXT_H
#define HOST_REPORT_PROFILE_TEXT_H

#include "host/report/report.h"

/* Each appends sentences, with a space after each, and may append none. */
void profile_word_lead(struct buffer *text, const struct report *report);
void profile_word_limits(struct buffer *text, const struct report *report);

/* How many of the chosen nodes ran and have no profile. */
size_t profile_count_lacking(const struct report *report);

/* The lead and the first few functions, if the run has a profile. */
void profile_print_summary(const struct report *report, struct prose *prose);

#endif
