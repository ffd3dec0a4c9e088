/* Several runs by function, each against the first. */
#ifndef HOST_REPORT_COMPARE_PROFILES_H
#define HOST_REPORT_COMPARE_PROFILES_H

#include "host/report/report.h"
#include "host/report/table.h"

/* The table starts as zeros. */
void compare_profiles(struct table *table, const struct report *reports, size_t count);

#endif
