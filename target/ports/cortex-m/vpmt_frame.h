/* For a Cortex-M's handlers that need the registers of the code that they have interrupted. */
#ifndef VPMT_FRAME_H
#define VPMT_FRAME_H

#include <stdint.h>

/* What the processor pushes as it takes an exception. */
struct vpmt_exception_frame {
    uint32_t r0, r1, r2, r3, r12, lr, pc, xpsr;
};

#ifdef __cplusplus
#define VPMT_C_LINKAGE extern "C"
#else
#define VPMT_C_LINKAGE
#endif

/* Defines the handler `name`, for the vector table. Its body follows, and has `frame`:
 *
 *     VPMT_FRAME_HANDLER(HardFault_Handler, frame) { vpmt_halt_on_fault(monitor, frame); ... }
 *
 * The entry jumps to the body with EXC_RETURN still in lr, so that the stack can be unwound. */
#define VPMT_FRAME_HANDLER(name, frame)                                                            \
    VPMT_C_LINKAGE void name(void);                                                                \
    VPMT_C_LINKAGE void name##_body(const struct vpmt_exception_frame *);                          \
    __attribute__((naked)) void name(void)                                                         \
    {                                                                                              \
        __asm__(".syntax unified\n"                                                                \
                "mrs r0, msp\n mov r1, lr\n lsls r1, r1, #29\n bpl 1f\n mrs r0, psp\n"             \
                "1: ldr r1, =" #name "_body\n bx r1\n .ltorg");                                    \
    }                                                                                              \
    __attribute__((used)) void name##_body(const struct vpmt_exception_frame *(frame))

#endif
