/* Unwinds the stacks of a Cortex-M or an RV32, through its exceptions and traps. */
#ifndef HOST_COLLECT_SYMBOLS_UNWINDER_H
#define HOST_COLLECT_SYMBOLS_UNWINDER_H

#include "host/collect/region/stacks.h"
#include "host/collect/symbols/code.h"

#define BACKTRACE_MOST_FRAMES 256U

/* Innermost first. */
struct backtrace {
    uint32_t count;
    uint32_t addresses[BACKTRACE_MOST_FRAMES];   /* each within an instruction */
    uint8_t stacks[BACKTRACE_MOST_FRAMES];       /* the number of the one that the frame is on */
    bool was_interrupted[BACKTRACE_MOST_FRAMES]; /* so the frames before it are a handler's */
    const char *gap;                             /* why there are no more; NULL if it is whole */
};

/* `entry` is the address of the task's function, or 0. The first is for what had the processor, and
 * the second for a task that was switched out. */
void unwinder_trace_core(struct backtrace *trace, const struct code *code,
                         const struct raw_stacks *stacks, uint32_t entry);
void unwinder_trace_task(struct backtrace *trace, const struct code *code,
                         const struct raw_stacks *stacks, uint32_t number, uint32_t entry);

/* For the running task, where the way through its handlers is lost. Only the registers that the
 * processor saved are then known. False, with the trace as it was, if no handler has the processor.
 */
bool unwinder_trace_interrupted(struct backtrace *trace, const struct code *code,
                                const struct raw_stacks *stacks, uint32_t entry);

#endif
