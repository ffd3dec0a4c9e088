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

/* Eight bytes give any operand, and the tools pad with more prefixes of 0. */
#define OPCODE_MOST_BYTES 16U

static inline bool opcode_is_prefix(uint32_t function)
{
    return function == VPMT_T_PFIX || function == VPMT_T_NFIX;
}

/* It has only prefixes so far, and room for more. One with no bytes yet is a pfix of 0. */
static inline bool opcode_is_open(const struct opcode *opcode)
{
    return opcode_is_prefix(opcode->function) && opcode->next - opcode->start < OPCODE_MOST_BYTES;
}

static inline void opcode_add_byte(struct opcode *opcode, uint8_t byte)
{
    const uint32_t high = opcode->function == VPMT_T_NFIX ? ~opcode->operand : opcode->operand;
    *opcode = (struct opcode){opcode->start, opcode->next + 1, byte >> 4, high << 4 | (byte & 15U)};
}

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
