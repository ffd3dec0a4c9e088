/* The words for the bottleneck and for each change, in the report and in the viewer. */
#ifndef HOST_ANALYSIS_REPLAY_ADVICE_TEXT_H
#define HOST_ANALYSIS_REPLAY_ADVICE_TEXT_H

#include "host/analysis/replay/advice.h"

/* Appends which node is the bottleneck and what tuning it would gain, or that none is.
 * False, with nothing appended, if there is no critical path. */
bool advice_word_bottleneck(struct buffer *text, const struct advice *advice,
                            const struct time_use *use);

/* "node:a=2x would save 2 ms (10.0%); then the limit is b" */
void advice_word_change(struct buffer *text, const char *change, const struct outcome *outcome,
                        const struct time_use *use);

/* Appends why the figures may be out, as sentences that each follow a space. */
void advice_word_limits(struct buffer *text, const struct time_use *use, unsigned doubts);

/* "12.0% of the waiting is for or by nodes whose ...", as a whole sentence. */
void advice_word_unaligned(struct buffer *text, const struct blame *blame);

/* Whether a change is too small to be worth a line of its own beside the bottleneck's. */
static inline bool advice_is_told_already(const struct advice *advice,
                                          const struct advised *advised)
{
    return !advice->bottleneck.is_clear && advised->node != NET_NONE;
}

#endif
