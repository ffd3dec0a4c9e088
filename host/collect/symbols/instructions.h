/* The few instructions of Thumb and RV32 that call, return, or take a frame off the stack. */
#ifndef HOST_COLLECT_SYMBOLS_INSTRUCTIONS_H
#define HOST_COLLECT_SYMBOLS_INSTRUCTIONS_H

#include <stdint.h>

enum { THUMB_SP = 13, THUMB_LR = 14, THUMB_PC = 15, RISCV_RA = 1, RISCV_SP = 2, RISCV_T0 = 5 };

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_CALL,          /* of the address `value`; `target` gets the return address */
    INSTRUCTION_CALL_REGISTER, /* likewise of the one in `source` */
    INSTRUCTION_JUMP,          /* to the address `value` */
    INSTRUCTION_JUMP_REGISTER,
    INSTRUCTION_TRAP_RETURN,
    INSTRUCTION_ADD,  /* `target` gets `source` plus `value` */
    INSTRUCTION_LOAD, /* it gets the word at `value` above the stack pointer */
    INSTRUCTION_POP,  /* `value` has a bit for each register */
};

struct instruction {
    enum instruction_kind kind;
    uint32_t size;
    uint32_t target, source; /* registers, by DWARF's numbers */
    uint32_t value;
};

/* `bytes` are the eight from the address on, with the first one lowest. */
struct instruction instruction_of_thumb(uint32_t address, uint64_t bytes);
struct instruction instruction_of_riscv(uint32_t address, uint64_t bytes);

#endif
