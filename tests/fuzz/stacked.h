/* A Cortex-M's region with tasks, a snapshot of their stacks, and a profile. */
#ifndef TESTS_FUZZ_STACKED_H
#define TESTS_FUZZ_STACKED_H

#include <vpmt/stack_table.h>

enum { STACKED_BYTES = 8192, STACKED_WORDS = 48 };

struct stacked_node {
    uint32_t words[STACKED_BYTES / 4];
};

/* Each stack has those words, of which the snapshot keeps half. They are also the registers, and
 * the addresses of the samples. */
void stacked_run(struct stacked_node *node, uint32_t chip, const uint32_t words[STACKED_WORDS]);

/* Makes the checks of those two sections right, or few changes would get past them. */
void stacked_mend(struct stacked_node *node);

#endif
