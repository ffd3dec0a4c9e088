/* Which channels a stopped process would go on to use. Nothing records who is at a channel's other
 * end, so this follows the process's code, with its variables as they now stand. It may miss a
 * channel that is chosen by a changing index. */
#ifndef HOST_COLLECT_POSTMORTEM_USES_H
#define HOST_COLLECT_POSTMORTEM_USES_H

#include "host/collect/postmortem/processes.h"

struct uses_result {
    bool has_gap;  /* it may go on to code, or use a channel, that could not be worked out */
    uint32_t join; /* the workspace of a PAR that it may end, and was not followed beyond; or 0 */
    bool uses_channels;
    bool has_subscript; /* which may choose another channel the next time */
    bool is_guess;      /* it jumps to a computed address, or stores more than can be kept */
    bool failed;        /* memory ran out */
};

/* Calls `take` for each transfer and guard that it finds, perhaps more than once for a channel. */
struct uses_result uses_find(const struct inmos_memory *memory, const struct process *process,
                             void (*take)(void *context, uint32_t channel, bool gives),
                             void *context);

#endif
