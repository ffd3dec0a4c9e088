/* What the verdict's text is made of. */
#ifndef HOST_ANALYSIS_VERDICT_PARAGRAPHS_H
#define HOST_ANALYSIS_VERDICT_PARAGRAPHS_H

#include "host/analysis/findings/findings.h"

struct verdict_paragraph {
    const char *label; /* such as "deadlock"; empty if it goes on from the one before */
    char *text;
    const struct finding *finding; /* that it tells of, or NULL */
    ARRAY(uint32_t) nodes;         /* of the tasks that share a stack, if it tells of those */
};

typedef ARRAY(struct verdict_paragraph) verdict_paragraphs;

#endif
