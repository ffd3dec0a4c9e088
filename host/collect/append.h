/* --append: regions gather in a memory folder beside the trace, as a probe goes round the boards.
 */
#ifndef HOST_COLLECT_APPEND_H
#define HOST_COLLECT_APPEND_H

#include "host/collect/sources/raw_regions.h"

/* Keeps the sound regions in the folder, each replacing any with its id, and then gives `raw` all
 * that the folder holds. A folder of an earlier run is renamed first. */
bool append_regions(struct raw_regions *raw, const char *output, struct error *error);

#endif
