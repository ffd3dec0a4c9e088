/* Seeded, healthy networks for tests/e2e/programs/scripted.c, in which a change can really be made.
 * They share nothing with the analysis that predicts what a change would give. */
#ifndef TESTS_SUPPORT_WORKLOAD_H
#define TESTS_SUPPORT_WORKLOAD_H

#include "base/buffer.h"
#include "tests/e2e/programs/script.h"

#include <stdint.h>

enum { WORKLOAD_NODES = 12, WORKLOAD_WIRES = 32, WORKLOAD_PROCESSES = 32 };

/* In the first, who talks to whom, and in what order, does not depend on timing. */
enum family { FAMILY_FIXED, FAMILY_MIXED };

enum feature {
    HAS_COURIERS, /* processes that carry a node's transfers while it works */
    HAS_HELPERS,
    HAS_BUFFERS,
    HAS_LATENCY,
    HAS_SPLITS, /* one call at one end meets two at the other */
    HAS_UNEVEN_WORK,
    HAS_PHASES,
    FIXED_FEATURES,
    HAS_ALT = FIXED_FEATURES,
    HAS_POLL_WORK,
    HAS_POLL_SLEEP,
    HAS_TIMEOUTS,
    HAS_SLEEPS,
    HAS_PERIOD,
    HAS_COUNTED_BACKGROUND,
    HAS_FLAGGED_BACKGROUND,
    HAS_UNEVEN_CLOCKS,
    FEATURE_COUNT
};

struct workload_step {
    enum step_kind kind;
    unsigned process, a, b, c;
};

struct workload_process {
    enum role role;
    unsigned rounds;
};

/* Process 0 does the node's part in the network's shape. */
struct workload_node {
    struct workload_step steps[MOST_STEPS];
    struct workload_process processes[WORKLOAD_PROCESSES];
    unsigned step_count, process_count, link_count, channel_count;
    unsigned load; /* percent of the usual work */
    bool has_readers, has_writers, has_helper, is_on_bus;
    unsigned clock_hz, offset_us;
    int drift_ppm;
};

struct workload_wire {
    unsigned nodes[2], links[2];
    unsigned kbits, latency_us;
    bool is_buffered;
};

struct workload {
    uint64_t random;
    enum family family;
    const char *shape;
    unsigned allowed, used; /* a bit for each feature */
    unsigned node_count, wire_count, rounds;
    unsigned work_us, bytes, kbits; /* the usual */
    struct workload_node nodes[WORKLOAD_NODES];
    struct workload_wire wires[WORKLOAD_WIRES], bus;
};

void workload_make(struct workload *workload, enum family family, uint64_t seed);

/* For one that has overflowed its logs. */
void workload_halve_rounds(struct workload *workload);

/* These three are in workload_text.c. The nodes are called n0, n1 and so on. */
extern const char *const role_names[ROLE_COUNT];

/* Its shape, size and features, on one line. The caller frees it. */
char *workload_summary(const struct workload *workload);

/* Writes its description, with those changes made. They are as for --what-if, with spaces between
 * them. links=2x doubles speeds and keeps latencies; links=ideal leaves neither. */
void workload_write(const struct workload *workload, const char *changes, const char *path);

#endif
