/* Finds where one rule holds. */
#ifndef HOST_ANALYSIS_RULES_SEARCH_H
#define HOST_ANALYSIS_RULES_SEARCH_H

#include "host/analysis/rules/evaluator.h"

/* An operation counts once, with the partner that makes it most severe. */
struct matches {
    size_t count;
    double severity, worst_severity;
    const struct message *worst;
};

bool search_rule(const struct evaluator *evaluator, const struct rule *rule,
                 struct matches *matches, struct error *error);

#endif
