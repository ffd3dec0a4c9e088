/* Firmware with no tasks, which ends in a trap's handler. With KEEPS_STACKS it halts there. */
#include "start.h"

#include <vpmt/port.h>
#include <vpmt/stacks.h>

extern char vpmt_region[], task_top[];

static vpmt_monitor *watched;
volatile int sink = 1;
volatile float real = 1.5F;

uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    static uint32_t clock;
    (void)monitor;
    return clock += 10;
}

uint32_t vpmt_port_lock(void)
{
    return 0;
}

void vpmt_port_unlock(uint32_t saved)
{
    (void)saved;
}

/* clang-format off */
APART void sit(void) { while (sink) continue; }
APART void trap(void) { TRAP(); }
/* clang-format on */

HANDLER void on_trap(void)
{
#ifdef KEEPS_STACKS
    vpmt_monitor_halt(watched, "trap", 0);
#endif
    sit();
    sink++;
}

void on_fault(void)
{
}

static inline __attribute__((always_inline)) void compute(void)
{
#ifdef __ARM_FP
    real = real * real;
#endif
    trap();
    sink++;
}

APART void filter(void)
{
    volatile char room[3000];
    room[sink] = 0;
    compute();
    sink = room[sink];
}

int main(void)
{
    static const struct vpmt_config config = {.size = 8192, .clock_hz = 1000000};
    watched = vpmt_monitor_open(vpmt_region, &config);
#ifdef KEEPS_STACKS
    vpmt_stacks_open(watched, task_top, task_top + 0x4000);
#endif
    vpmt_monitor_start(watched);
    filter();
    return sink;
}
