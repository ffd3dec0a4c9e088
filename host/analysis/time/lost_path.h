/* Which of a profile's entries were on the critical path where the logs have no detail, and their
 * totals show that the run was not like the detail. */
#ifndef HOST_ANALYSIS_TIME_LOST_PATH_H
#define HOST_ANALYSIS_TIME_LOST_PATH_H

#include "host/analysis/time/bins.h"

/* Sets `on_path` for the shares of those slices, and adds to *unexplained the time that is left
 * with no path. False if memory runs out. */
bool lost_path_estimate(bin_shares *shares, const struct bins *bins, const struct run *run,
                        double *unexplained);

#endif
