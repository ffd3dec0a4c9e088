/* Seeded random traces that use every part of the model. */
#ifndef TESTS_SUPPORT_RANDOM_TRACE_H
#define TESTS_SUPPORT_RANDOM_TRACE_H

#include "tests/support/trace_builder.h"

/* Three nodes with `span_count` spans on each track, of up to 2^`length_bits` ns. The spans are
 * those that a reader gives back: they leave no gaps, and no neighbours need joining. Nodes 1
 * and 2 have tasks, whose totals have nothing to do with their turns. */
void builder_begin_random(struct trace_builder *builder, uint64_t seed, size_t span_count,
                          unsigned length_bits);

#endif
