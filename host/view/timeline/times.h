/* Times as the timeline's details give them: with all the decimals that they have. */
#ifndef HOST_VIEW_TIMELINE_TIMES_H
#define HOST_VIEW_TIMELINE_TIMES_H

#include "host/view/draw/tooltip.h"

struct phrase times_exact(int64_t time);
void times_add_range(struct tooltip *lines, int64_t start, int64_t end);

#endif
