/* Puts a Cortex-M's fault into words. Call vpmt_halt_on_fault() from a VPMT_FRAME_HANDLER. */
#ifndef VPMT_FAULT_H
#define VPMT_FAULT_H

#include "../common/fault.h"
#include "vpmt_frame.h"

/* Only an M3 and up record the cause of a fault. */
#if __ARM_ARCH_ISA_THUMB >= 2

struct vpmt_fault_status {
    uint32_t cfsr, hfsr, dfsr, mmfar, bfar;
};

#define VPMT_FAULT_STATUS ((const volatile struct vpmt_fault_status *)0xE000ED28)

/* The bits of CFSR which say that the frame could not be pushed or popped. */
#define VPMT_FRAME_IS_LOST 0x00101818U
#define VPMT_HAS_MMFAR 0x80U
#define VPMT_HAS_BFAR 0x8000U

/* A stack that cannot take the frame explains any other cause, and so comes first. */
static inline const char *vpmt_fault_cause(uint32_t cfsr, uint32_t hfsr)
{
    static const struct {
        uint32_t bits;
        const char *text;
    } causes[] = {
        {0x00100000, ": stack overflow, past its limit register"},
        {0x00001010, ": cannot push to the stack; overflow or bad pointer"},
        {0x00000808, ": cannot pop from the stack as a handler returns"},
        {0x00002020, ": cannot push the FPU's registers to the stack"},
        {VPMT_HAS_MMFAR, ": forbidden access to 0x#"},
        {VPMT_HAS_BFAR, ": bus error at 0x#"},
        {0x00000002, ": forbidden access"},
        {0x00000200, ": bus error"},
        {0x00000400, ": bus error in a store some instructions earlier"},
        {0x00000101, ": jump to an address that holds no code"},
        {0x00020000, ": jump to an even address, such as NULL"},
        {0x00040000, ": a handler returned with a bad EXC_RETURN"},
        {0x00080000, ": the FPU or coprocessor is off or absent"},
        {0x00010000, ": undefined instruction"},
        {0x01000000, ": unaligned access"},
        {0x02000000, ": division by zero"},
    };
    for (uint32_t i = 0; i < sizeof causes / sizeof *causes; i++)
        if (cfsr & causes[i].bits)
            return causes[i].text;
    return hfsr & 2     ? ": cannot read the vector table"
           : hfsr >> 31 ? ": breakpoint with no debugger"
                        : 0;
}
#endif

static inline const char *vpmt_fault_kind(void)
{
    static const char *const kinds[] = {"NMI",      "HardFault",  "MemManage",
                                        "BusFault", "UsageFault", "SecureFault"};
    uint32_t exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    return exception - 2 < sizeof kinds / sizeof *kinds ? kinds[exception - 2] : "exception";
}

/* `frame` may be NULL. */
static inline void vpmt_read_fault(struct vpmt_fault *fault,
                                   const struct vpmt_exception_frame *frame)
{
    const char *cause = 0;
    uint32_t detail = 0;
#if __ARM_ARCH_ISA_THUMB >= 2
    const uint32_t cfsr = VPMT_FAULT_STATUS->cfsr;
    cause = vpmt_fault_cause(cfsr, VPMT_FAULT_STATUS->hfsr);
    detail = cfsr & VPMT_HAS_MMFAR ? VPMT_FAULT_STATUS->mmfar : VPMT_FAULT_STATUS->bfar;
    frame = cfsr & VPMT_FRAME_IS_LOST ? 0 : frame;
#endif
    fault->address = frame ? frame->pc : 0;
    if (cause)
        vpmt_word_fault(fault, vpmt_fault_kind(), cause, detail);
    else
        vpmt_word_fault(fault, vpmt_fault_kind(), frame ? " at 0x#" : "", fault->address);
}

/* vpmt_monitor_halt(), with the fault's cause and address. */
static inline void vpmt_halt_on_fault(vpmt_monitor *monitor,
                                      const struct vpmt_exception_frame *frame)
{
    struct vpmt_fault fault;
    vpmt_read_fault(&fault, frame);
    if (monitor)
        vpmt_monitor_halt(monitor, fault.reason, fault.address);
}

#endif
