/* Reading the system's clock twice would be a third of a call's cost. So where the kernel itself
 * trusts the cycle counter, that is used for the short gaps between real readings. */
#include "clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define LONGEST_BRIDGE (1U << 17)    /* cycles */
#define SLOWEST_READING 500U         /* cycles; one that takes more was interrupted */
#define SHORTEST_BASELINE (1U << 20) /* cycles over which the rate is measured */

static uint64_t epoch;
static bool has_counter;

static uint64_t count_cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t clock_exact(void)
{
    return read_clock(CLOCK_MONOTONIC) - epoch;
}

uint64_t clock_of_thread(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t clock_start(void)
{
    char source[16];
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    has_counter = file && fgets(source, sizeof source, file) && strcmp(source, "tsc\n") == 0 &&
                  count_cycles() != 0;
    if (file)
        fclose(file);
    epoch = clock_exact();
    return epoch;
}

static __attribute__((noinline)) uint64_t take_reading(struct quick_clock *clock)
{
    const uint64_t before = count_cycles(), ns = clock_exact(), taken = count_cycles() - before;
    if (!has_counter || taken > SLOWEST_READING)
        return ns;
    clock->last = (struct clock_reading){before + taken / 2, ns};
    const uint64_t cycles = clock->last.cycles - clock->baseline.cycles;
    if (cycles >= SHORTEST_BASELINE) {
        const uint64_t length = ns - clock->baseline.ns;
        /* In integers, since a double would raise the program's flags. */
        if (clock->baseline.cycles && length <= UINT32_MAX)
            clock->rate = (length << 32) / cycles;
        clock->baseline = clock->last;
    }
    return ns;
}

uint64_t clock_quick(struct quick_clock *clock)
{
    const uint64_t since = count_cycles() - clock->last.cycles;
    return clock->rate && since < LONGEST_BRIDGE ? clock->last.ns + (since * clock->rate >> 32)
                                                 : take_reading(clock);
}
