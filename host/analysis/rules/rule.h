/* A rule as the parser leaves it. */
#ifndef HOST_ANALYSIS_RULES_RULE_H
#define HOST_ANALYSIS_RULES_RULE_H

#include "host/analysis/rules/rules.h"

#define RULE_MOST_CONDITIONS 32
#define RULE_OPERATIONS 2

enum term_kind {
    TERM_NUMBER,
    TERM_TEXT,
    TERM_FIELD,
    TERM_GLOBAL,
    /* The rest have operands. */
    TERM_NEGATE,
    TERM_NOT,
    TERM_ABS,
    TERM_MIN,
    TERM_MAX,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_EQUAL,
    TERM_UNEQUAL,
    TERM_LESS, /* `>` and `>=` swap their operands */
    TERM_AT_MOST,
    TERM_AND,
    TERM_OR,
};

enum value_type { TYPE_NUMBER, TYPE_TEXT, TYPE_TRUTH };

/* Terms refer to each other by their index in `rules.terms`. */
struct term {
    enum term_kind kind;
    enum value_type type;
    unsigned uses; /* a bit for each of the rule's operations that it reads */
    uint32_t left, right;
    uint32_t index; /* of the field, the global, or the text among the set's */
    double number;
};

struct rule {
    const char *name, *kind, *description;
    const char *file;
    unsigned operation_count;
    uint32_t conditions[RULE_MOST_CONDITIONS]; /* all must hold */
    size_t condition_count;
    uint32_t severity;
    double threshold; /* a lower total is not reported */
};

#endif
