/* What the line above two runs says. */
#ifndef HOST_VIEW_APP_COMPARISON_H
#define HOST_VIEW_APP_COMPARISON_H

#include "host/view/view.h"

/* A speed-up only if both finished: a run that hung or was cut off has not done the same work. */
struct phrase comparison_verdict(const struct run *left, const struct run *right);

#endif
