#include "host/collect/symbols/inmos/opcodes.h"

/* Eight bytes give any operand, and the tools pad with more prefixes of 0. */
enum { MOST_BYTES = 16 };

static uint32_t function_at(const struct buffer *text, uint32_t offset)
{
    return (uint32_t)(uint8_t)text->data[offset] >> 4;
}

static bool is_prefix(uint32_t function)
{
    return function == VPMT_T_PFIX || function == VPMT_T_NFIX;
}

bool opcode_at(const struct buffer *text, uint32_t start, struct opcode *opcode)
{
    uint32_t operand = 0;
    for (uint32_t at = start; at < text->size && at - start < MOST_BYTES; at++) {
        const uint32_t function = function_at(text, at);
        operand |= (uint8_t)text->data[at] & 15U;
        if (!is_prefix(function)) {
            *opcode = (struct opcode){start, at + 1, function, operand};
            return true;
        }
        operand = (function == VPMT_T_NFIX ? ~operand : operand) << 4;
    }
    return false;
}

bool opcode_around(const struct buffer *text, uint32_t offset, struct opcode *opcode)
{
    if (offset >= text->size)
        return false;
    uint32_t start = offset;
    while (start > 0 && offset - start < MOST_BYTES && is_prefix(function_at(text, start - 1)))
        start--;
    return opcode_at(text, start, opcode);
}

bool opcode_selects(const struct buffer *text, const struct opcode *opcode)
{
    struct opcode sum, base;
    return opcode_is(opcode, VPMT_T_GCALL) && opcode_around(text, opcode->start - 1, &sum) &&
           (opcode_is(&sum, VPMT_T_BSUB) || opcode_is(&sum, VPMT_T_SUM)) &&
           opcode_around(text, sum.start - 1, &base) && opcode_is(&base, VPMT_T_LDPI);
}
