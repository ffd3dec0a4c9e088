#include "host/collect/symbols/inmos/opcodes.h"

bool opcode_at(const struct buffer *text, uint32_t start, struct opcode *opcode)
{
    *opcode = (struct opcode){start, start, VPMT_T_PFIX, 0};
    while (opcode_is_open(opcode) && opcode->next < text->size)
        opcode_add_byte(opcode, (uint8_t)text->data[opcode->next]);
    return !opcode_is_prefix(opcode->function);
}

bool opcode_around(const struct buffer *text, uint32_t offset, struct opcode *opcode)
{
    if (offset >= text->size)
        return false;
    uint32_t start = offset;
    while (start > 0 && offset - start < OPCODE_MOST_BYTES &&
           opcode_is_prefix((uint8_t)text->data[start - 1] >> 4))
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
