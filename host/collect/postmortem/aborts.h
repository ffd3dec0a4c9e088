/* Finds the C processes that have called abort(), or failed an assert(). Such a process is in no
 * list and has no saved instruction pointer, but as the call never returns, its frame stays. */
#ifndef HOST_COLLECT_POSTMORTEM_ABORTS_H
#define HOST_COLLECT_POSTMORTEM_ABORTS_H

#include "host/collect/postmortem/processes.h"
#include "host/collect/symbols/inmos/program.h"

/* Adds each to the end of the list, as stopped in the user's call. */
void aborts_find(struct processes *processes, const struct stopped_chip *chip,
                 struct inmos_program *program);

#endif
