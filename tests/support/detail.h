/* For tests whose runs must fit in their logs. */
#ifndef TESTS_SUPPORT_DETAIL_H
#define TESTS_SUPPORT_DETAIL_H

#include <stdbool.h>

/* Whether the trace has every change of processor, link and task, and all of its events or none. */
bool keeps_all_detail(const char *path);

#endif
