/* The verdict in words: a headline, the findings, the stuck tasks by stack, and the nodes that no
 * finding accounts for. */
#ifndef HOST_ANALYSIS_VERDICT_TEXT_H
#define HOST_ANALYSIS_VERDICT_TEXT_H

#include "host/analysis/verdict.h"
#include "host/analysis/verdict_paragraphs.h"

/* So that the verdict fits on a screen, what comes after so many lines is only summed up. */
enum { VERDICT_ROOMY_LINES = 7 };

struct verdict_text {
    struct buffer headline; /* "Deadlock after 39.29 ms (simulated): 6 nodes blocked." */
    verdict_paragraphs paragraphs;
};

/* Unless it `shows_all`, it gives the first few findings and counts the rest. It fails only for
 * lack of memory. Call verdict_text_free() whatever the result. */
bool verdict_text_make(struct verdict_text *text, const struct verdict *verdict, bool shows_all,
                       struct error *error);
void verdict_text_free(struct verdict_text *text);

#endif
