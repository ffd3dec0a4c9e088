/* Decodes the instructions in a linked unit's text. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_OPCODES_H
#define HOST_COLLECT_SYMBOLS_INMOS_OPCODES_H

#include "base/buffer.h"

#include <stdint.h>
#include <vpmt/transputer.h>

struct opcode {
    uint32_t start, next; /* offsets in the text; the start is that of its prefixes */
    uint32_t function, operand;
};

/* False if no whole instruction begins there. */
bool opcode_at(const struct buffer *text, uint32_t start, struct opcode *opcode);

/* The same for the instruction that has a byte there. */
bool opcode_around(const struct buffer *text, uint32_t offset, struct opcode *opcode);

static inline bool opcode_is(const struct opcode *opcode, enum vpmt_t_operation operation)
{
    return opcode->function == VPMT_T_OPR && opcode->operand == operation;
}

/* Of a j, cj or call. It may lie outside the text. */
static inline uint32_t opcode_target(const struct opcode *opcode)
{
    return opcode->next + opcode->operand;
}

/* It is the gcall of a CASE or switch, and a table of jumps follows. */
bool opcode_selects(const struct buffer *text, const struct opcode *opcode);

#endif
