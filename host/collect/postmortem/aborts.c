#include "host/collect/postmortem/aborts.h"

#include "base/text.h"
#include "host/collect/postmortem/code.h"

#include <string.h>

enum { CALL_BYTES = 16, MOST_JUMPS = 8 };

/* A library's code has its own name, or that of its module, as in "libc.lib(abort)". */
static bool is_named(const char *function, const char *name)
{
    return strcmp(function, name) == 0 || strstr(function, phrase("(%s)", name).text);
}

/* NULL unless the user's code, just before `back`, calls a function that ends the process. */
static const char *find_reason(const struct inmos_memory *memory, struct inmos_program *program,
                               uint32_t back)
{
    struct opcode opcode;
    if (!code_read_before(memory, back, &opcode) || opcode.function != VPMT_T_CALL ||
        inmos_program_place(program, back - 1).owner != INMOS_USER)
        return NULL;
    for (int jumps = 0; jumps < MOST_JUMPS; jumps++) { /* through the linker's stubs */
        const struct inmos_frame callee = inmos_program_place(program, opcode_target(&opcode));
        if (callee.owner == INMOS_LIBRARY && is_named(callee.frame.function, "abort"))
            return "it called abort()";
        if (callee.owner == INMOS_LIBRARY && is_named(callee.frame.function, "_IMS_assert_fail"))
            return "an assertion failed";
        if (!code_read(memory, opcode_target(&opcode), &opcode) || opcode.function != VPMT_T_J)
            break;
    }
    return NULL;
}

/* A stray copy of a return address has no callers above it, and one that is still in the call, as
 * while it prints its message, has been found already. */
static bool has_ended_there(const struct processes *processes, const struct stopped_chip *chip,
                            struct inmos_program *program, const struct process *caller)
{
    struct inmos_stack stack;
    inmos_program_unwind(program, &chip->memory, caller->iptr - 1, caller->wptr, &stack);
    if (stack.gap)
        return false;
    const uint32_t outermost = stack.frames[stack.count - 1].wptr;
    for (size_t i = 0; i < processes->list.count; i++) {
        const struct process *other = &processes->list.items[i];
        if (other->state == PROCESS_STOPPED)
            continue;
        inmos_program_unwind(program, &chip->memory,
                             other->iptr - (other->state >= PROCESS_BLOCKED), other->wptr, &stack);
        if (stack.frames[stack.count - 1].wptr == outermost)
            return false;
    }
    return true;
}

void aborts_find(struct processes *processes, const struct stopped_chip *chip,
                 struct inmos_program *program)
{
    for (uint32_t at = VPMT_T414_MEMSTART;
         (at = chip->skip(chip->memory.context, at, chip->top)) < chip->top; at += 4) {
        struct process caller = {at + CALL_BYTES, process_slot(&chip->memory, at, 0),
                                 .state = PROCESS_STOPPED};
        caller.reason = find_reason(&chip->memory, program, caller.iptr);
        if (caller.reason && has_ended_there(processes, chip, program, &caller))
            processes->failed |= !array_push(&processes->list, caller);
    }
}
