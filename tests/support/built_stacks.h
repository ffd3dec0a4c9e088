/* Stacks and profiles for the traces that a builder makes. */
#ifndef TESTS_SUPPORT_BUILT_STACKS_H
#define TESTS_SUPPORT_BUILT_STACKS_H

#include "tests/support/trace_builder.h"

/* Innermost first, as in "put@io.c:5|+swap@io.c:17|0x1a2c|?the reason for a gap". A + marks an
 * inlined call. A function is defined at its line rounded down to ten, or at 1. Empty gives 0. */
uint32_t builder_stack(struct trace_builder *builder, const char *frames);

/* Adds an entry to a profile with a period of 100 us. Add all of one node's together. */
void builder_profile(struct trace_builder *builder, uint32_t node, uint32_t task,
                     const char *frames, int64_t time);

#endif
