/* The verdict's paragraphs on where the stuck tasks are, by stack. */
#ifndef HOST_ANALYSIS_VERDICT_STACKS_H
#define HOST_ANALYSIS_VERDICT_STACKS_H

#include "host/analysis/verdict.h"
#include "host/analysis/verdict_paragraphs.h"

/* It adds the groups only if they say more than the paragraphs so far, and not if those list every
 * task. False if memory runs out. */
bool verdict_add_stacks(verdict_paragraphs *paragraphs, const struct verdict *verdict,
                        bool lists_every_task);

#endif
