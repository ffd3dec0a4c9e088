#include "tests/support/test.h"

#include "tests/support/transputer.h"

#include <setjmp.h>

#define main monitor_main
#include "target/ports/transputer/vpmtmon.c" /* NOLINT(bugprone-suspicious-include) */

enum { BASE = 256, SLEEPER = 0xC0 };

static struct processor {
    const struct transputer *node;
    uint32_t *memory;
    uint64_t ticks;
    uint32_t first_ready;
    uint32_t parameters[6];
    jmp_buf halted;
} chip;

volatile unsigned int *transputer_memory(void)
{
    return chip.memory;
}

void transputer_halt(void)
{
    longjmp(chip.halted, 1);
}

void *get_param(int number)
{
    assert_in_range(number, 1, COUNT_OF(chip.parameters));
    return &chip.parameters[number - 1];
}

unsigned int transputer_workspace(void)
{
    return TRANSPUTER_SAMPLER;
}

unsigned int transputer_first_ready(void)
{
    return chip.first_ready;
}

unsigned int transputer_clock(void)
{
    return (uint32_t)(chip.node->first_clock + chip.ticks);
}

void transputer_sleep_until(unsigned int time)
{
    const uint32_t descriptor = 0x80001001;
    chip.ticks += (uint32_t)MAX((int32_t)(time + 1 - transputer_clock()), 0);
    uint32_t state;
    while ((state = chip.node->state_at(chip.node->context, chip.ticks)) & TRANSPUTER_HIGH_WORK)
        chip.ticks++;
    for (uint32_t lane = 0; lane < 8; lane++)
        chip.memory[lane] = state >> lane & 1 ? descriptor : NOT_PROCESS;
    chip.first_ready = state & TRANSPUTER_READY ? descriptor : NOT_PROCESS;
    chip.memory[EVENT_WORD] = state & TRANSPUTER_EVENT ? descriptor : NOT_PROCESS;
    chip.memory[TIMER_QUEUES] = NOT_PROCESS + (state & TRANSPUTER_HIGH_TIMER ? SLEEPER : 0);
    chip.memory[TIMER_QUEUES + 1] = NOT_PROCESS + (state & TRANSPUTER_LOW_TIMER ? SLEEPER : 0);
    chip.memory[INTERRUPTED] = state & TRANSPUTER_RUNNING ? descriptor : NONE_INTERRUPTED;
    chip.memory[INTERRUPTED + 1] = TRANSPUTER_CODE + TRANSPUTER_PLACE_OF(state);
}

unsigned int transputer_sum_link_words(void)
{
    uint32_t sum = chip.memory[INTERRUPTED] == NONE_INTERRUPTED;
    for (uint32_t lane = 0; lane < 8; lane++)
        sum = chip.memory[lane] + 4 * sum;
    return sum;
}

void transputer_run(const struct transputer *node, struct raw_regions *raw)
{
    struct error error;
    uint8_t *memory = raw_regions_allocate(raw, BASE + node->size);
    assert_non_null(memory);
    memset(memory, 0xA5, BASE + node->size);
    chip = (struct processor){node, (uint32_t *)memory,
                              .parameters = {node->id, BASE, node->size, node->stop_mode,
                                             node->period, node->halt_after_ms}};
    if (!setjmp(chip.halted))
        monitor_main();
    assert_ok(
        raw_regions_scan(raw, (uint8_t *)chip.memory, BASE + chip.node->size, "dump", &error));
}
