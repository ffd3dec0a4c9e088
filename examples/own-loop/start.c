/* The firmware's own vector table and start-up. */
#include "board.h"

extern uint32_t data_image[], data_start[], data_end[], bss_end[];

void on_reset(void)
{
    const uint32_t *from = data_image;
    for (volatile uint32_t *to = data_start; to != bss_end; to++)
        *to = (uintptr_t)to < (uintptr_t)data_end ? *from++ : 0;
    main();
}

/* By exception number, less one: the linker script puts the stack's top first. */
static void (*const vectors[])(void) __attribute__((section(".vectors"), used)) = {
    [0] = on_reset,        [2] = on_fault,       [14] = on_tick,
    [17] = on_spare_uart,  [18] = on_spare_uart,
#ifdef PROFILE
    [24] = on_spare_timer,
#endif
};
