/* Reads the processor's own registers. This is all that the monitor knows of any chip, and it lies
 * here so that firmware needs no file of a port for it. */
#ifndef VPMT_MONITOR_REGISTERS_H
#define VPMT_MONITOR_REGISTERS_H

#include "internal.h"

#include <vpmt/stack_table.h>

/* vpmt_read_registers() gives them as they are at one instruction of the function that calls it.
 * That function's frame must still be there when the stack is copied. */

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define VPMT_THIS_CHIP VPMT_CHIP_CORTEX_M

static VPMT_INLINE void vpmt_read_registers(struct vpmt_registers *registers)
{
    register struct vpmt_registers *to __asm__("r0") = registers;
    __asm__ volatile(".syntax unified\n"
                     "mov r1, pc\n  str r1, [%0, #0]\n"
                     "mov r1, sp\n  str r1, [%0, #4]\n"
                     "mov r1, lr\n  str r1, [%0, #8]\n"
                     "str r7, [%0, #12]\n"
                     "mov r1, r11\n str r1, [%0, #16]\n"
                     "mrs r1, psp\n str r1, [%0, #20]\n"
                     "mrs r1, ipsr\n str r1, [%0, #24]" ::"r"(to)
                     : "r1", "memory");
}

#elif defined(__riscv) && __riscv_xlen == 32
#define VPMT_THIS_CHIP VPMT_CHIP_RISCV

/* It needs machine mode. The .insn is a csrr of mepc, which assembles with or without Zicsr. */
static VPMT_INLINE void vpmt_read_registers(struct vpmt_registers *registers)
{
    __asm__ volatile("auipc t0, 0\n sw t0, 0(%0)\n"
                     "sw sp, 4(%0)\n sw ra, 8(%0)\n sw s0, 12(%0)\n"
                     ".insn i SYSTEM, 2, t0, zero, 0x341\n"
                     "sw t0, 24(%0)" ::"r"(registers)
                     : "t0", "memory");
}

#else
#define VPMT_THIS_CHIP VPMT_CHIP_UNKNOWN

static VPMT_INLINE void vpmt_read_registers(struct vpmt_registers *registers)
{
    (void)registers;
}
#endif

#endif
