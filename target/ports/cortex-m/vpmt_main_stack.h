/* Finds a Cortex-M's main stack, whose top is the first word of the vector table. */
#ifndef VPMT_MAIN_STACK_H
#define VPMT_MAIN_STACK_H

#include <vpmt/stacks.h>

/* How far down it may reach. Only the part that is in use is ever read. */
#ifndef VPMT_MAIN_STACK_BYTES
#define VPMT_MAIN_STACK_BYTES 4096U
#endif

/* Call it after vpmt_stacks_open(). It does nothing on other chips, without privilege, or where an
 * MPU may forbid a read of address 0. */
static inline void vpmt_find_main_stack(vpmt_monitor *monitor)
{
#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
    uint32_t control;
    __asm__ volatile("mrs %0, control" : "=r"(control));
    if (control & 1)
        return;
    const uint32_t vtor = *(const volatile uint32_t *)0xE000ED08;
    const uint32_t mpu_control = *(const volatile uint32_t *)0xE000ED94;
    if (vtor || !(mpu_control & 1)) {
        const uint32_t top = *(const volatile uint32_t *)vtor;
        vpmt_stack_give_main(monitor, 0, (const void *)(top - VPMT_MAIN_STACK_BYTES),
                             (const void *)top);
    }
#endif
    (void)monitor;
}

#endif
