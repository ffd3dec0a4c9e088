/* Tuning rules, in the small language of docs/reference/rules.md. */
#ifndef HOST_ANALYSIS_RULES_RULES_H
#define HOST_ANALYSIS_RULES_RULES_H

#include "host/analysis/findings/findings.h"
#include "host/trace/messages.h"

struct rules {
    ARRAY(struct rule) list;
    ARRAY(struct term) terms;
    struct names texts;
};

/* Adds a file's rules to a set that starts as zeros. One with the name of an earlier rule takes its
 * place. Call rules_free() whatever the result. */
bool rules_load(struct rules *rules, const char *path, struct error *error);
bool rules_load_shipped(struct rules *rules, struct error *error);
void rules_free(struct rules *rules);

#define RULES_DEFAULT_MEMORY (INT64_C(128) << 20)

/* Adds a finding for each rule that holds for some of the completed messages that end in the
 * window, the most severe first. It holds about `memory` bytes of messages at once. Fails, with the
 * reason, if a rule would take too long. */
bool rules_apply(const struct rules *rules, const struct trace *trace, int64_t from, int64_t to,
                 int64_t memory, struct findings *findings, struct error *error);

#endif
