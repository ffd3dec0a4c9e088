/* Which channels a stopped process would go on to use. Nothing records who is at a channel's other
 * end, so this follows the process's code, with its variables as they now stand. It may miss a
 * channel that is chosen by a changing index. */
#ifndef HOST_COLLECT_POSTMORTEM_USES_H
#define HOST_COLLECT_POSTMORTEM_USES_H

#include "host/collect/postmortem/processes.h"

enum uses_result {
    USES_ALL,  /* every path was followed to its end */
    USES_SOME, /* it may go on to code, or use a channel, that could not be worked out */
    USES_NO_MEMORY
};

/* Calls `take` for each transfer and guard that it finds, perhaps more than once for a channel. */
enum uses_result uses_find(const struct inmos_memory *memory, const struct process *process,
                           void (*take)(void *context, uint32_t channel, bool gives),
                           void *context);

#endif
