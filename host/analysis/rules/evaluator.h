/* What a rule can read, and the value of a term. Times are in seconds. */
#ifndef HOST_ANALYSIS_RULES_EVALUATOR_H
#define HOST_ANALYSIS_RULES_EVALUATOR_H

#include "host/analysis/rules/rule.h"

/* A call's fields come twice: for the send, and from FIELD_CALL_COUNT on for the receive. */
enum field {
    FIELD_OP_NAME,
    FIELD_OP_TYPE,
    FIELD_SOURCE_CODE,
    FIELD_START_TIME,
    FIELD_FINISH_TIME,
    FIELD_WAIT_TIME,
    FIELD_BUS_WAIT_TIME,
    FIELD_TRANSFER_TIME,
    FIELD_PROCESS_RANK,
    FIELD_BYTES,
    FIELD_TAG,
    FIELD_CALL_COUNT,
    FIELD_CHANNEL = 2 * FIELD_CALL_COUNT,
    FIELD_PAIR_MESSAGES,
    FIELD_COUNT
};

enum global {
    GLOBAL_TIME,
    GLOBAL_COMMUNICATION_TIME,
    GLOBAL_MESSAGES,
    GLOBAL_PROCESSES,
    GLOBAL_COUNT
};

extern const char *const field_names[FIELD_COUNT], *const global_names[GLOBAL_COUNT];

enum value_type field_type(enum field field);

struct delay {
    int64_t wait;     /* for the other side to begin */
    int64_t bus_wait; /* for the line */
    int64_t transfer; /* the rest */
};

struct operation {
    const struct message *message;
    uint32_t pair_messages;
    struct delay send, receive;
};

/* The messages and values that rules are applied to. */
struct evaluator {
    const struct rules *rules;
    const struct run *run;
    ARRAY(struct operation) operations;
    double globals[GLOBAL_COUNT];
    double *texts; /* the value of each of the rules' texts */
};

/* Call evaluator_free() whatever the result. False if memory runs out. */
bool evaluator_init(struct evaluator *evaluator, const struct rules *rules,
                    const struct trace *trace, const struct messages *messages, int64_t from,
                    int64_t to);
void evaluator_free(struct evaluator *evaluator);

/* `chosen` has an index for each of the rule's operations. Truth is 1 or 0. */
double evaluator_value(const struct evaluator *evaluator, uint32_t term, const size_t *chosen);

#endif
