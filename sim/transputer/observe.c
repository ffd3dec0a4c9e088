#include "sim/transputer/observe.h"

#include "sim/transputer/own_monitor.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLACES = 4096, FIRST_PLACE_GAP = 997, MOST_WAKES = 1 << 14 };

static size_t count_pages(const struct cpu *cpu)
{
    return cpu->size / OBSERVED_PAGE_BYTES + 1;
}

bool observe_open(struct cpu *cpu)
{
    cpu->seen = (struct observation){calloc(count_pages(cpu), sizeof *cpu->seen.cycles),
                                     .place_gap = FIRST_PLACE_GAP};
    return cpu->seen.cycles;
}

static void forget_work(struct cpu *cpu)
{
    for (size_t page = 0; cpu->seen.cycles && page < count_pages(cpu); page++) {
        free(cpu->seen.cycles[page]);
        cpu->seen.cycles[page] = NULL;
    }
    cpu->seen.places.count = cpu->seen.wakes.count = 0;
}

void observe_free(struct cpu *cpu)
{
    forget_work(cpu);
    free((void *)cpu->seen.cycles);
    free(cpu->seen.places.items);
    free(cpu->seen.wakes.items);
}

static vpmt_monitor *monitor_now(struct cpu *cpu)
{
    board_catch_up(cpu->board, cpu->engine->now);
    return cpu->board->monitor;
}

void observe_links(struct cpu *cpu)
{
    if (!cpu->is_observed || cpu->state == CPU_UNBOOTED)
        return;
    uint32_t bits = 0;
    for (uint32_t channel = 0; channel < LINK_CHANNELS; channel++)
        bits |= cpu->channels[channel].left ? 1U << channel : 0;
    if (cpu->logged_bits & ~bits)
        vpmt_monitor_link_end(monitor_now(cpu), cpu->logged_bits & ~bits);
    if (bits & ~cpu->logged_bits)
        vpmt_monitor_link_begin(monitor_now(cpu), bits & ~cpu->logged_bits);
    cpu->logged_bits = bits;
}

/* The chip's own monitor does no work of the program's, but may be keeping some waiting. */
static enum cpu_state state_of_program(const struct cpu *cpu)
{
    const bool only_samples = cpu->is_sampling && cpu->state == CPU_RUNNING &&
                              !cpu->has_interrupted && cpu->front[HIGH] == NOT_PROCESS &&
                              cpu->front[LOW] == NOT_PROCESS;
    return only_samples ? CPU_IDLE : cpu->state;
}

bool observe_is_behind(const struct cpu *cpu)
{
    return cpu->is_observed && (cpu->has_loaded || state_of_program(cpu) != cpu->logged_state);
}

/* Loading is no part of the run. The clocks were compared before it, and that still holds. */
static void begin_again(struct cpu *cpu)
{
    vpmt_monitor *monitor = monitor_now(cpu);
    struct vpmt_bank *bank = &((struct vpmt_region *)monitor)->first_bank;
    const struct vpmt_bank before = *bank;
    vpmt_monitor_rearm(monitor);
    memcpy(bank->samples, before.samples, sizeof bank->samples);
    forget_work(cpu);
    cpu->board->catch_up_at = 0;
    cpu->logged_state = CPU_UNBOOTED;
    cpu->logged_bits = 0;
}

static void note_wake(struct cpu *cpu)
{
    struct observation *seen = &cpu->seen;
    if (seen->wakes.count == MOST_WAKES) {
        seen->wakes.count /= 2;
        memcpy(seen->wakes.items, seen->wakes.items + seen->wakes.count,
               seen->wakes.count * sizeof *seen->wakes.items);
        seen->wakes_from = seen->wakes.items[0];
    }
    seen->failed |=
        !array_push(&seen->wakes, crystal_ticks(&cpu->board->crystal, cpu->engine->now));
}

void observe_state(struct cpu *cpu)
{
    if (!cpu->is_observed)
        return;
    if (cpu->has_loaded)
        begin_again(cpu);
    if (cpu->has_woken_sleeper && cpu->logged_state == CPU_IDLE)
        note_wake(cpu);
    cpu->has_loaded = cpu->has_woken_sleeper = false;
    observe_links(cpu);
    const enum cpu_state state = state_of_program(cpu);
    if (state == cpu->logged_state)
        return;
    cpu->logged_state = state;
    if (state == CPU_RUNNING)
        vpmt_monitor_start(monitor_now(cpu));
    else if (state == CPU_HALTED)
        vpmt_monitor_halt(monitor_now(cpu), cpu->halt_reason, cpu->r.i - 1);
    else
        vpmt_monitor_idle(monitor_now(cpu));
}

/* A full list keeps every second place, and so stays even over the run. */
static void note_place(struct cpu *cpu)
{
    struct observation *seen = &cpu->seen;
    const struct observed_place place = {crystal_ticks(&cpu->board->crystal, cpu_now(cpu)),
                                         cpu->r.i};
    seen->failed |= !array_push(&seen->places, place);
    if (seen->places.count == MOST_PLACES) {
        seen->places.count /= 2;
        for (size_t i = 0; i < seen->places.count; i++)
            seen->places.items[i] = seen->places.items[2 * i + 1];
        seen->place_gap = 2 * seen->place_gap + 1;
    }
    seen->until_place = seen->place_gap;
}

void observe_execute(struct cpu *cpu)
{
    const int64_t start = cpu->cycles;
    if (cpu->is_sampling) {
        execute_process(cpu);
        return;
    }
    cpu->deadline = MIN(cpu->deadline, start + cpu->seen.until_place);
    execute_counting(cpu);
    cpu->seen.until_place -= cpu->cycles - start;
    if (cpu->seen.until_place <= 0)
        note_place(cpu);
    if (cpu->priority == HIGH && cpu->state == CPU_IDLE)
        own_monitor_notice(cpu);
}
