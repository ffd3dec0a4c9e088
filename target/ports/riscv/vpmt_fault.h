/* Puts a RISC-V's trap into words. Call vpmt_halt_on_fault() from a handler in machine mode. */
#ifndef VPMT_FAULT_H
#define VPMT_FAULT_H

#include "../common/fault.h"

/* NULL for a cause that the specification does not name. */
static inline const char *vpmt_fault_cause(uint32_t mcause)
{
    static const char *const causes[] = {
        "jump to the unaligned address 0x#",
        "jump to 0x#, which holds no code",
        "illegal instruction",
        "breakpoint",
        "unaligned load from 0x#",
        "cannot load from 0x#",
        "unaligned store to 0x#",
        "cannot store to 0x#",
        "ecall from user mode",
        "ecall from supervisor mode",
        0,
        "ecall from machine mode",
        "page fault in a jump to 0x#",
        "page fault in a load from 0x#",
        0,
        "page fault in a store to 0x#",
        "a second trap within a handler",
        0,
        "a check of the control flow failed",
        "hardware error",
    };
    return mcause < sizeof causes / sizeof *causes ? causes[mcause] : 0;
}

static inline void vpmt_read_fault(struct vpmt_fault *fault)
{
    uint32_t mcause, mtval;
    __asm__ volatile("csrr %0, mcause\n csrr %1, mtval\n csrr %2, mepc"
                     : "=r"(mcause), "=r"(mtval), "=r"(fault->address));
    const char *cause = vpmt_fault_cause(mcause);
    vpmt_word_fault(fault, "trap: ", cause ? cause : "mcause is 0x#", cause ? mtval : mcause);
}

/* vpmt_monitor_halt(), with the trap's cause and address. */
static inline void vpmt_halt_on_fault(vpmt_monitor *monitor)
{
    struct vpmt_fault fault;
    vpmt_read_fault(&fault);
    if (monitor)
        vpmt_monitor_halt(monitor, fault.reason, fault.address);
}

#endif
