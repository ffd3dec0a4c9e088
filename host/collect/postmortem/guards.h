/* An IF with no TRUE ends in a STOP, over which its branches jump. A time slice that ends at such a
 * jump leaves the same instruction pointer as the STOP would, so only the guards tell them apart.
 */
#ifndef HOST_COLLECT_POSTMORTEM_GUARDS_H
#define HOST_COLLECT_POSTMORTEM_GUARDS_H

#include "host/collect/symbols/inmos/memory.h"

/* Whether the STOP with that code ends an IF, of which some guard is true in that workspace. */
bool guards_avoid_stop(const struct inmos_memory *memory, struct address_range stop, uint32_t wptr);

#endif
