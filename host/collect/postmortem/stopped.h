/* A transputer that Analyse has stopped, whether it is real or simulated. */
#ifndef HOST_COLLECT_POSTMORTEM_STOPPED_H
#define HOST_COLLECT_POSTMORTEM_STOPPED_H

#include "host/collect/symbols/inmos/memory.h"

#include <vpmt/transputer.h>

struct stopped_chip {
    struct vpmt_t_state state;
    struct inmos_memory memory;
    uint32_t top; /* where the program's memory ends */

    /* Given the memory's context. Passes over words that can be neither a saved instruction pointer
     * nor the descriptor of a process that waits, and gives the address of the next, or `top`. */
    uint32_t (*skip)(void *context, uint32_t address, uint32_t top);
};

static inline bool stopped_has_halted(const struct vpmt_t_state *state)
{
    return !state->has_no_error && state->halts_on_error;
}

/* Words that a program never set may hold anything. */
static inline bool stopped_may_be_process(uint32_t descriptor, uint32_t top)
{
    return range_holds((struct address_range){VPMT_T414_MEMSTART, top}, descriptor) &&
           !(descriptor & 2);
}

#endif
