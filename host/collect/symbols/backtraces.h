/* Gives a firmware's node and each of its tasks a stack, from what the sources brought. */
#ifndef HOST_COLLECT_SYMBOLS_BACKTRACES_H
#define HOST_COLLECT_SYMBOLS_BACKTRACES_H

#include "host/collect/symbols/stacks.h"

/* The region's image must have been chosen. With none, a halt or a wait has only its address. */
void backtraces_name(struct places *places, struct resolver *resolver, const struct region *region);

#endif
