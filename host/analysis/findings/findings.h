/* What an analysis has to tell the user. */
#ifndef HOST_ANALYSIS_FINDINGS_FINDINGS_H
#define HOST_ANALYSIS_FINDINGS_FINDINGS_H

#include "base/buffer.h"
#include "host/trace/model/run.h"

#define FINDING_NO_CAUSE SIZE_MAX

enum finding_id {
    FINDING_DEADLOCK,
    FINDING_HALTED,
    FINDING_STARVED,
    FINDING_UNWIRED,
    FINDING_SPINNING,
    FINDING_STALLED,
    FINDING_STORM,
    FINDING_INVERSION,
    FINDING_MISUSE,
    FINDING_LEFT_WAITING,
    FINDING_UNKNOWN,
    FINDING_INCOMPLETE,
    FINDING_UNMATCHED,
    FINDING_UNEXPECTED_PAIR,
    FINDING_SILENT_PAIR,
    FINDING_SATURATED_BUS, /* from here on they are advice on tuning, and no faults */
    FINDING_OF_RULE,       /* the last; each rule names its own kind */
};

enum finding_need { NEEDS_NOTHING, NEEDS_EVENTS, NEEDS_EXPECT };

struct finding_kind {
    const char *name;
    enum finding_need need; /* without which it cannot be found */
    bool is_of_ending;      /* it may hide behind a node whose end is not known */
};

extern const struct finding_kind finding_kinds[FINDING_OF_RULE + 1];

/* Any kind that is not built in is a rule's. */
enum finding_id finding_id_of(const char *kind);

struct finding {
    enum finding_id id;
    const char *kind; /* such as "deadlock"; a rule's lives as long as the rules */
    uint32_t *nodes;
    size_t node_count; /* only `incomplete` can have none */
    int64_t time;      /* when it came about, or RUN_UNKNOWN */
    char *text;
    double severity;        /* a share of the time, in advice; otherwise NaN */
    size_t cause;           /* the index of the earlier finding that it is behind or repeats, or
                               FINDING_NO_CAUSE */
    struct task_ref *tasks; /* the stuck ones, in a finding of the verdict */
    size_t task_count;
};

struct findings {
    ARRAY(struct finding) list;
    bool failed; /* memory ran out; it sticks */
};

/* Copies the nodes, and takes over the text. */
void findings_add(struct findings *findings, enum finding_id id, const uint32_t *nodes,
                  size_t node_count, int64_t time, struct buffer *text);

/* The same for tasks, whose nodes become the finding's. */
void findings_add_tasks(struct findings *findings, enum finding_id id, const struct task_ref *tasks,
                        size_t count, int64_t time, struct buffer *text);

/* It says why the run stopped: it is no doubt, no effect of another, and no mere leftover. */
bool finding_is_cause(const struct finding *finding);

/* It tells of a fault on the way, and not of how the run ended. */
static inline bool finding_is_incident(const struct finding *finding)
{
    return finding->id == FINDING_INVERSION || finding->id == FINDING_MISUSE ||
           finding->id == FINDING_UNEXPECTED_PAIR;
}

static inline bool finding_is_advice(const struct finding *finding)
{
    return finding->id >= FINDING_SATURATED_BUS;
}

bool findings_have(const struct findings *findings, enum finding_id id);
void findings_free(struct findings *findings);

#endif
