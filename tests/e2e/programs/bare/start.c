/* Start-up for QEMU's mps2 and virt machines. A Cortex-M runs main() on the process stack. */
#include "start.h"

void *memset(void *bytes, int value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)bytes)[i] = (char)value;
    return bytes;
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

#ifdef __arm__
__attribute__((naked)) void on_reset(void)
{
    __asm__(".syntax unified\n"
#ifdef __ARM_FP
            "ldr r0, =0xE000ED88; ldr r1, =0xF00000; str r1, [r0]; isb\n"
#endif
#ifndef ON_MAIN_STACK
            "ldr r0, =task_top; msr psp, r0; movs r0, #2; msr control, r0; isb\n"
#endif
            "bl main; b .; .ltorg");
}

static void (*const vectors[])(void) __attribute__((section(".vectors"), used)) = {
    main_top, on_reset, [3] = on_fault, [11] = on_trap};
#else
__asm__(".pushsection .vectors, \"ax\"\n"
        ".global on_reset\n"
        "on_reset: la sp, main_top; la a0, on_trap; csrw mtvec, a0; call main\n"
        "1: j 1b\n"
        ".popsection");
#endif
