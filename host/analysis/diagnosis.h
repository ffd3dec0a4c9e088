/* All that the analyses have to say about a window of a run, for the report and the viewer. */
#ifndef HOST_ANALYSIS_DIAGNOSIS_H
#define HOST_ANALYSIS_DIAGNOSIS_H

#include "host/analysis/messages/checks.h"
#include "host/analysis/rules/rules.h"
#include "host/analysis/time/time_use.h"
#include "host/analysis/verdict.h"
#include "host/trace/coverage.h"

struct diagnosis {
    const struct verdict *verdict;
    const struct trace *trace;
    const struct run *run;
    int64_t from, to;
    struct time_use time_use;
    struct checks checks;     /* of the whole run */
    struct findings problems; /* from the checks, the buses, and the rules, the worst first */
};

/* The window must lie within the run, and the verdict outlive the diagnosis. It fails only for
 * lack of memory or of temporary space. Call diagnosis_free() whatever the result. */
bool diagnosis_make(struct diagnosis *diagnosis, const struct verdict *verdict, int64_t from,
                    int64_t to, struct error *error);
void diagnosis_free(struct diagnosis *diagnosis);

/* A step of its own, since the rest is worth having if a rule is refused. The rules must outlive
 * the diagnosis. For `memory`, see rules_apply(). */
bool diagnosis_apply_rules(struct diagnosis *diagnosis, const struct rules *rules, int64_t memory,
                           struct error *error);

/* Whether one of its problems is worth showing unasked: it repeats nothing that the verdict says,
 * and is no advice on tuning a run that has failed. */
bool diagnosis_is_news(const struct diagnosis *diagnosis, const struct finding *problem);

/* What the checks and the rules could not see, as a sentence; or NULL. */
const char *diagnosis_caveat(const struct diagnosis *diagnosis);

#endif
