/* Turns lists of addresses into the stacks of a region's places. */
#ifndef HOST_COLLECT_SYMBOLS_STACKS_H
#define HOST_COLLECT_SYMBOLS_STACKS_H

#include "host/collect/region/places.h"
#include "host/collect/symbols/resolver.h"

#define STACKS_NOT_SAMPLED "its callers were not sampled"
#define STACKS_OWN_CODE "(VPMT)"

/* Innermost first, and each within an instruction: so for a caller, before its return address. */
struct call_chain {
    const uint32_t *addresses;
    uint32_t count;
    const char *gap; /* why its further callers are not known; NULL if it has none */
};

/* With inlined calls, and without VPMT's own frames; 0 if no other is left. If `program` is NULL,
 * the frames are bare addresses. Running out of memory sets `places->stacks->failed`. */
uint32_t stacks_name_chain(struct places *places, struct resolver *resolver, const char *program,
                           struct call_chain chain);

/* Gives a stack to each entry of the region's profile, if it has one. */
void stacks_name_profile(struct places *places, struct resolver *resolver, const char *program,
                         const struct region *region);

#endif
