/* What the verdict makes of a run that still goes on. */
#ifndef HOST_CMD_LOOK_H
#define HOST_CMD_LOOK_H

#include "host/collect/sources/options.h"

/* The earliest cause for which the verdict fails. A look that gives no trace finds nothing. */
struct hang look_for_hang(struct raw_regions *look);

#endif
