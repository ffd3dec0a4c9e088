#include "host/collect/symbols/instructions.h"

#include <stdbool.h>

#define MRET 0x30200073U

static uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & ((2U << (high - low)) - 1);
}

static uint32_t sign_extended(uint32_t value, unsigned width)
{
    const uint32_t sign = 1U << (width - 1);
    return (value ^ sign) - sign;
}

static struct instruction make(enum instruction_kind kind, uint32_t target, uint32_t source,
                               uint32_t value)
{
    return (struct instruction){kind, 0, target, source, value};
}

static struct instruction sized(struct instruction instruction, uint32_t size)
{
    instruction.size = size;
    return instruction;
}

static struct instruction narrow_thumb(uint32_t address, uint32_t code)
{
    if ((code & 0xFF07) == 0x4700) /* blx, bx */
        return make(code & 0x80 ? INSTRUCTION_CALL_REGISTER : INSTRUCTION_JUMP_REGISTER, THUMB_LR,
                    bits(code, 6, 3), 0);
    if ((code & 0xF800) == 0xE000) /* b */
        return make(INSTRUCTION_JUMP, 0, 0, address + 4 + sign_extended(bits(code, 10, 0), 11) * 2);
    if ((code & 0xFF80) == 0xB000) /* add sp */
        return make(INSTRUCTION_ADD, THUMB_SP, THUMB_SP, bits(code, 6, 0) * 4);
    if ((code & 0xF800) == 0x3000) /* adds */
        return make(INSTRUCTION_ADD, bits(code, 10, 8), bits(code, 10, 8), bits(code, 7, 0));
    if ((code & 0xFF00) == 0x4600 && (code & 0x87) != 0x87) /* mov, but not to the pc */
        return make(INSTRUCTION_ADD, bits(code, 7, 7) << 3 | bits(code, 2, 0), bits(code, 6, 3), 0);
    if ((code & 0xFE00) == 0xBC00)
        return make(INSTRUCTION_POP, 0, 0, bits(code, 8, 8) << THUMB_PC | bits(code, 7, 0));
    return make(INSTRUCTION_OTHER, 0, 0, 0);
}

static struct instruction wide_thumb(uint32_t address, uint32_t first, uint32_t second)
{
    if ((first & 0xF800) == 0xF000 && (second & 0x9000) == 0x9000) { /* bl, b.w */
        const uint32_t sign = bits(first, 10, 10);
        const uint32_t offset = sign << 24 | (bits(second, 13, 13) ^ sign ^ 1) << 23 |
                                (bits(second, 11, 11) ^ sign ^ 1) << 22 | bits(first, 9, 0) << 12 |
                                bits(second, 10, 0) << 1;
        return make(second & 0x4000 ? INSTRUCTION_CALL : INSTRUCTION_JUMP, THUMB_LR, 0,
                    address + 4 + sign_extended(offset, 25));
    }
    if (first == 0xE8BD)
        return make(INSTRUCTION_POP, 0, 0, second);
    if (first == 0xF85D && bits(second, 11, 0) == 0xB04) /* ldr from [sp], #4 */
        return make(INSTRUCTION_POP, 0, 0, 1U << bits(second, 15, 12));
    if ((first & 0xFFBF) == 0xECBD && (second & 0x0E00) == 0x0A00) /* vpop */
        return make(INSTRUCTION_ADD, THUMB_SP, THUMB_SP, bits(second, 7, 0) * 4);
    return make(INSTRUCTION_OTHER, 0, 0, 0);
}

struct instruction instruction_of_thumb(uint32_t address, uint64_t bytes)
{
    const uint32_t first = (uint16_t)bytes, second = (uint16_t)(bytes >> 16);
    return first < 0xE800 ? sized(narrow_thumb(address, first), 2)
                          : sized(wide_thumb(address, first, second), 4);
}

static struct instruction jump_and_link(uint32_t link, uint32_t to)
{
    return make(link ? INSTRUCTION_CALL : INSTRUCTION_JUMP, link, 0, to);
}

static struct instruction jump_and_link_register(uint32_t link, uint32_t source)
{
    return make(link ? INSTRUCTION_CALL_REGISTER : INSTRUCTION_JUMP_REGISTER, link, source, 0);
}

static struct instruction compressed_riscv(uint32_t address, uint32_t code)
{
    const uint32_t target = bits(code, 11, 7), sign = bits(code, 12, 12);
    if ((code & 0x6003) == 0x2001) { /* c.jal, c.j */
        const uint32_t offset = sign << 11 | bits(code, 8, 8) << 10 | bits(code, 10, 9) << 8 |
                                bits(code, 6, 6) << 7 | bits(code, 7, 7) << 6 |
                                bits(code, 2, 2) << 5 | bits(code, 11, 11) << 4 |
                                bits(code, 5, 3) << 1;
        return jump_and_link(code & 0x8000 ? 0 : RISCV_RA, address + sign_extended(offset, 12));
    }
    if ((code & 0xE07F) == 0x8002 && target) /* c.jalr, c.jr */
        return jump_and_link_register(sign ? RISCV_RA : 0, target);
    if ((code & 0xE003) == 0x0001) /* c.addi */
        return make(INSTRUCTION_ADD, target, target,
                    sign_extended(sign << 5 | bits(code, 6, 2), 6));
    if ((code & 0xEF83) == 0x6101) /* c.addi16sp */
        return make(INSTRUCTION_ADD, RISCV_SP, RISCV_SP,
                    sign_extended(sign << 9 | bits(code, 4, 3) << 7 | bits(code, 5, 5) << 6 |
                                      bits(code, 2, 2) << 5 | bits(code, 6, 6) << 4,
                                  10));
    if ((code & 0xE003) == 0x4002) /* c.lwsp */
        return make(INSTRUCTION_LOAD, target, 0,
                    bits(code, 3, 2) << 6 | sign << 5 | bits(code, 6, 4) << 2);
    return make(INSTRUCTION_OTHER, 0, 0, 0);
}

static uint32_t immediate(uint32_t code)
{
    return sign_extended(bits(code, 31, 20), 12);
}

static bool is_jalr(uint32_t code)
{
    return (code & 0x707F) == 0x0067;
}

static struct instruction full_riscv(uint32_t address, uint32_t code)
{
    const uint32_t target = bits(code, 11, 7), source = bits(code, 19, 15);
    if ((code & 0x7F) == 0x6F) { /* jal */
        const uint32_t offset = bits(code, 31, 31) << 20 | bits(code, 19, 12) << 12 |
                                bits(code, 20, 20) << 11 | bits(code, 30, 21) << 1;
        return jump_and_link(target, address + sign_extended(offset, 21));
    }
    if (is_jalr(code))
        return jump_and_link_register(target, source);
    if ((code & 0x707F) == 0x0013 && source) /* addi */
        return make(INSTRUCTION_ADD, target, source, immediate(code));
    if ((code & 0x707F) == 0x2003 && source == RISCV_SP) /* lw */
        return make(INSTRUCTION_LOAD, target, 0, immediate(code));
    return make(code == MRET ? INSTRUCTION_TRAP_RETURN : INSTRUCTION_OTHER, 0, 0, 0);
}

/* An auipc and the jalr that uses it count as one. */
struct instruction instruction_of_riscv(uint32_t address, uint64_t bytes)
{
    const uint32_t code = (uint32_t)bytes, next = (uint32_t)(bytes >> 32);
    if (code % 4 != 3)
        return sized(compressed_riscv(address, (uint16_t)code), 2);
    if ((code & 0x7F) == 0x17 && is_jalr(next) && bits(next, 19, 15) == bits(code, 11, 7))
        return sized(jump_and_link(bits(next, 11, 7), address + (code & ~0xFFFU) + immediate(next)),
                     8);
    return sized(full_riscv(address, code), 4);
}
