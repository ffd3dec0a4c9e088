/* Reading the system's clock twice would be a third of a call's cost. So where the kernel itself
 * trusts the cycle counter, that is used for the short gaps between real readings. */
#include "clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define LONGEST_BRIDGE (1U << 17)    /* cycles */
#define SLOWEST_READING 500U         /* cycles; one that takes more was interrupted */
#define SHORTEST_BASELINE (1U << 23) /* cycles over which the rate is measured */

struct reading {
    uint64_t cycles, ns;
};

static uint64_t epoch;
static bool has_counter;
static struct reading last, baseline;
static uint64_t rate; /* ns in 2^32 cycles; 0 until it is known */

static uint64_t count_cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

uint64_t clock_exact(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec - epoch;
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

static __attribute__((noinline)) uint64_t take_reading(uint64_t before)
{
    const uint64_t ns = clock_exact(), taken = count_cycles() - before;
    if (taken > SLOWEST_READING)
        return ns;
    last = (struct reading){before + taken / 2, ns};
    const uint64_t cycles = last.cycles - baseline.cycles;
    if (cycles >= SHORTEST_BASELINE) {
        if (baseline.cycles)
            rate = (uint64_t)((double)(ns - baseline.ns) / (double)cycles * 0x1p32);
        baseline = last;
    }
    return ns;
}

uint64_t clock_quick(void)
{
    if (!has_counter)
        return clock_exact();
    const uint64_t cycles = count_cycles(), since = cycles - last.cycles;
    return rate && since < LONGEST_BRIDGE ? last.ns + (since * rate >> 32) : take_reading(cycles);
}
