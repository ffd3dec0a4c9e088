/* Part of vpmt_freertos.h: what a task has on its stack while it is switched out. The kernel's
 * ports and versions differ in that, and no macro tells them apart. A new task's stack does. */
#ifndef VPMT_FREERTOS_STACKS_H
#define VPMT_FREERTOS_STACKS_H

/* Where its first xPSR lies, or 0. */
static inline uint32_t vpmt_freertos_find_xpsr(const volatile uint32_t *words)
{
    for (uint32_t at = 15; at < 20; at++)
        if (words[at] == 0x01000000)
            return at;
    return 0;
}

static inline int vpmt_is_exc_return(uint32_t word)
{
    return word >> 8 == 0xFFFFFF;
}

/* These give NULL for a port that is not known, such as one with TrustZone. */
static inline const char *vpmt_freertos_saved_on_cortex_m(const volatile uint32_t *words)
{
    const uint32_t xpsr = vpmt_freertos_find_xpsr(words);
    if (xpsr == 15) /* M3; M0 up to V11.0 */
        return VPMT_R4_TO_R7 VPMT_R8_TO_R11 VPMT_EXCEPTION_FRAME;
    if (xpsr == 16 && vpmt_is_exc_return(words[8])) /* M4F, M7 */
        return VPMT_R4_TO_R7 VPMT_R8_TO_R11 VPMT_EXC_RETURN_WORD VPMT_FPU_WORDS
            VPMT_EXCEPTION_FRAME;
    if (xpsr == 16 && vpmt_is_exc_return(words[0])) /* M0 */
        return VPMT_EXC_RETURN_WORD VPMT_R4_TO_R7 VPMT_R8_TO_R11 VPMT_EXCEPTION_FRAME;
    if (xpsr == 17 && vpmt_is_exc_return(words[1])) /* M23, M33 and later; PSPLIM comes first */
        return VPMT_OTHER_WORD VPMT_EXC_RETURN_WORD VPMT_R4_TO_R7 VPMT_R8_TO_R11 VPMT_FPU_WORDS
            VPMT_EXCEPTION_FRAME;
    return 0;
}

#define VPMT_X5_TO_X31                                                                             \
    "\x05\x06\x07\x08\x09\x0A\x0B\x0C\x0D\x0E\x0F\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1A\x1B" \
    "\x1C\x1D\x1E\x1F"

/* A new task's x5 still has what the kernel fills stacks with, and so shows where the others lie.
 * With more words than these, the chip has registers of its own. */
static inline const char *vpmt_freertos_saved_on_riscv(const volatile uint32_t *words,
                                                       uint32_t count)
{
    const uint32_t fill = 0xA5A5A5A5;
    if (count == 30 && words[2] == fill) /* then mstatus */
        return VPMT_PC_WORD "\x01" VPMT_X5_TO_X31 VPMT_OTHER_WORD;
    if (count == 31 && words[2] == fill) /* and the depth of critical sections */
        return VPMT_PC_WORD "\x01" VPMT_X5_TO_X31 VPMT_OTHER_WORD VPMT_OTHER_WORD;
    if (count == 31 && words[3] == fill) /* mstatus comes second */
        return VPMT_PC_WORD VPMT_OTHER_WORD "\x01" VPMT_X5_TO_X31 VPMT_OTHER_WORD;
    return 0;
}

/* A port with an MPU keeps a task's registers elsewhere, and a RISC-V's FPU adds to them. */
static inline const char *vpmt_freertos_saved(const volatile void *stack, const void *end,
                                              int has_mpu)
{
    const volatile uint32_t *words = (const volatile uint32_t *)stack;
    const uint32_t count = (uint32_t)((uintptr_t)end - (uintptr_t)stack) / 4;
    const char *saved = 0;
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
    saved = has_mpu ? 0 : vpmt_freertos_saved_on_cortex_m(words);
#elif defined(__riscv) && __riscv_xlen == 32 &&                                                    \
    !(defined(configENABLE_FPU) && configENABLE_FPU) &&                                            \
    !(defined(configENABLE_VPU) && configENABLE_VPU)
    saved = has_mpu ? 0 : vpmt_freertos_saved_on_riscv(words, count);
#endif
    (void)words, (void)count, (void)has_mpu;
    return saved;
}

/* For a task that has yet to run. Its pxTopOfStack comes first in it. */
#if VPMT_STACKS
#define VPMT_GIVE_STACK(tcb)                                                                       \
    do {                                                                                           \
        if (vpmt_freertos.monitor && !vpmt_freertos.is_described) {                                \
            vpmt_freertos.is_described = 1;                                                        \
            vpmt_stacks_describe(vpmt_freertos.monitor, &pxCurrentTCB, 0,                          \
                                 vpmt_freertos_saved((tcb)->pxTopOfStack, (tcb)->pxEndOfStack,     \
                                                     portUSING_MPU_WRAPPERS));                     \
        }                                                                                          \
        vpmt_stack_give(vpmt_freertos.monitor, VPMT_TASK_OF(tcb), (tcb), (tcb)->pxStack,           \
                        (tcb)->pxEndOfStack + 1);                                                  \
    } while (0)
#else
#define VPMT_GIVE_STACK(tcb) ((void)0)
#endif

#endif
