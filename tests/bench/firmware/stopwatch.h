/* The MPS2 board's two timers. Under -icount shift=10 an instruction takes 25.6 of their ticks. */
#ifndef TESTS_BENCH_FIRMWARE_STOPWATCH_H
#define TESTS_BENCH_FIRMWARE_STOPWATCH_H

#include <stdint.h>

struct timer {
    uint32_t enabled, value, reload, clear; /* counts down */
};

#define STOPWATCH ((volatile struct timer *)0x40000000)
#define ALARM ((volatile struct timer *)0x40001000)
#define ALARM_INTERRUPT 9

static inline uint32_t instructions_in(uint32_t ticks)
{
    return (ticks * 10 + 128) / 256;
}

#endif
