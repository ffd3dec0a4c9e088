/* One step of an unwinding of firmware, from a frame to its caller's. */
#ifndef HOST_COLLECT_SYMBOLS_STEP_H
#define HOST_COLLECT_SYMBOLS_STEP_H

#include "host/collect/symbols/code.h"

enum step_result {
    STEP_DONE,
    STEP_OUTERMOST,
    STEP_NO_TABLE,
    STEP_NO_DATA,    /* a word of the stack, or a register, is not at hand */
    STEP_NO_RETURN,  /* the function does not keep its return address */
    STEP_STRAY_JUMP, /* it is in no function, and no call led there */
};

/* Each leaves the caller's registers, with the return address for their `pc`. The first is for a
 * frame that is in a call, and so whose `pc` is a return address too. */
enum step_result step_from_call(const struct code *code, struct frame_registers *registers,
                                struct stack_reader reader);

/* For one that was stopped at any instruction. */
enum step_result step_from_stop(const struct code *code, struct frame_registers *registers,
                                struct stack_reader reader);

/* An address within the call that returns there; 0 if no call does. */
uint32_t step_call_of(const struct code *code, uint32_t return_address);

/* The same for the call that the link register proves to have led to `pc`; 0 if it proves none. */
uint32_t step_caller_by_link(const struct code *code, uint32_t pc, uint32_t link);

/* A Cortex-M's handler has this for its return address. */
static inline bool step_is_exception_return(const struct code *code, uint64_t address)
{
    return code->is_thumb && (address & 0xFFFFFF82) == 0xFFFFFF80;
}

#endif
