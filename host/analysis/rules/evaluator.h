/* What a rule can read, and the value of a term. Times are in seconds. */
#ifndef HOST_ANALYSIS_RULES_EVALUATOR_H
#define HOST_ANALYSIS_RULES_EVALUATOR_H

#include "base/id_map.h"
#include "host/analysis/rules/operations.h"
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

/* The values that rules are applied to, and a batch of the messages. */
struct evaluator {
    const struct rules *rules;
    const struct run *run;
    ARRAY(struct operation) operations;
    size_t first, end; /* those to judge; the rest belong to other batches, and are only partners */
    double globals[GLOBAL_COUNT];
    double *texts; /* the value of each of the rules' texts */
    bool failed;   /* memory ran out */

    /* Private: */
    size_t batch_size;
    struct operation_stream stream;
    struct id_map pair_messages;
};

/* It has no batch yet. Each will take about `memory` bytes. */
void evaluator_init(struct evaluator *evaluator, const struct rules *rules,
                    const struct trace *trace, int64_t from, int64_t to, int64_t memory);

/* False after the last, or if it has failed. */
bool evaluator_next_batch(struct evaluator *evaluator);
void evaluator_free(struct evaluator *evaluator);

/* `chosen` has an index for each of the rule's operations. Truth is 1 or 0. */
double evaluator_value(const struct evaluator *evaluator, uint32_t term, const size_t *chosen);

#endif
