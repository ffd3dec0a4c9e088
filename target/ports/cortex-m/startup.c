#include "startup.h"
#include "../common/image.h"

#ifndef VPMT_INTERRUPTS
#define VPMT_INTERRUPTS 32
#endif

#if defined(VPMT_PROFILE) && VPMT_PROFILE
#define DEVICE_HANDLER vpmt_sampling_handler
#else
#define DEVICE_HANDLER vpmt_interrupt_handler
#endif

static void stop(void)
{
    for (;;)
        __asm__ volatile("wfi");
}

void vpmt_fault_handler(void) __attribute__((weak, alias("stop")));
void vpmt_nmi_handler(void) __attribute__((weak, alias("stop")));
void vpmt_interrupt_handler(void) __attribute__((weak, alias("stop")));

void vpmt_reset(void)
{
    vpmt_load_variables();
    main();
    stop();
}

__extension__ static const struct {
    uint32_t *stack;
    void (*reset)(void), (*nmi)(void), (*faults[12])(void), (*systick)(void),
        (*interrupts[VPMT_INTERRUPTS])(void);
} vectors __attribute__((section(".vectors"), used)) = {
    vpmt_stack_top,         vpmt_reset,
    vpmt_nmi_handler,       {[0 ... 11] = vpmt_fault_handler},
    vpmt_interrupt_handler, {[0 ... VPMT_INTERRUPTS - 1] = DEVICE_HANDLER},
};
