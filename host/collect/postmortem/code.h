/* Reads a stopped transputer's instructions, and works out what they load from its memory. */
#ifndef HOST_COLLECT_POSTMORTEM_CODE_H
#define HOST_COLLECT_POSTMORTEM_CODE_H

#include "host/collect/symbols/inmos/memory.h"
#include "host/collect/symbols/inmos/opcodes.h"

/* These give addresses, not offsets. Each is false if the bytes cannot be read, or are no
 * instruction. */
bool code_read(const struct inmos_memory *memory, uint32_t start, struct opcode *opcode);
bool code_read_before(const struct inmos_memory *memory, uint32_t end, struct opcode *opcode);

bool code_is_output(const struct opcode *opcode);

static inline bool code_is_transfer(const struct opcode *opcode)
{
    return opcode_is(opcode, VPMT_T_IN) || code_is_output(opcode);
}

struct value {
    uint32_t word;
    bool is_known;
};

struct evaluation {
    struct value a, b, c;
    uint32_t wptr;
};

/* Applies an instruction that only loads or computes. False, with no change, for any other. */
bool code_evaluate(const struct inmos_memory *memory, const struct opcode *opcode,
                   struct evaluation *state);

/* The channel of the transfer, from the instructions that lead up to it in that workspace. */
struct value code_find_channel(const struct inmos_memory *memory, const struct opcode *transfer,
                               uint32_t wptr);

#endif
