#include "tests/support/test.h"

#include "tests/support/transputer.h"

#define main monitor_main
#include "target/ports/transputer/vpmtmon.c" /* NOLINT(bugprone-suspicious-include) */

enum { BASE = 256 };

static struct processor {
    const struct transputer *node;
    uint32_t *memory;
    uint64_t ticks;
    bool has_halted;
    uint32_t parameters[6];
} chip;

volatile unsigned int *transputer_memory(void)
{
    return chip.memory;
}

void transputer_halt(void)
{
    chip.has_halted = true;
}

void *get_param(int number)
{
    assert_in_range(number, 1, COUNT_OF(chip.parameters));
    return &chip.parameters[number - 1];
}

int ProcTime(void)
{
    return (int)(chip.node->first_clock + chip.ticks);
}

void ProcAfter(int time)
{
    const uint32_t descriptor = 0x80001001;
    chip.ticks += (uint32_t)time - (uint32_t)ProcTime() + 1;
    const uint32_t state = chip.node->state_at(chip.node->context, chip.ticks);
    for (uint32_t lane = 0; lane < 8; lane++)
        chip.memory[lane] = state >> lane & 1 ? descriptor : 0x80000000;
    chip.memory[0x20 / 4] = state & TRANSPUTER_EVENT ? descriptor : 0x80000000;
    chip.memory[0x24 / 4] = state & TRANSPUTER_HIGH_TIMER ? descriptor - 1 : 0x80000000;
    chip.memory[0x28 / 4] = state & TRANSPUTER_LOW_TIMER ? descriptor - 1 : 0x80000000;
    chip.memory[0x2C / 4] = state & TRANSPUTER_RUNNING ? descriptor : 0x80000001;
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
    monitor_main();
    assert_true(chip.has_halted);
    assert_ok(raw_regions_scan(raw, memory, BASE + node->size, "dump", &error));
}
