/* The counters that vpmt-mpi --counters knows, by perf's names. */
#ifndef HOST_CMD_COUNTER_NAMES_H
#define HOST_CMD_COUNTER_NAMES_H

#include "base/error.h"

/* The value of LAUNCH_COUNTERS. */
struct counter_list {
    char text[1024];
};

/* `names` has commas between them. */
bool counter_names_read(struct counter_list *list, const char *names, struct error *error);

#endif
