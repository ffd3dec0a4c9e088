#include "sim/transputer/chip.h"

#include "base/units.h"
#include "sim/transputer/boot.h"
#include "sim/transputer/channels.h"
#include "sim/transputer/links.h"
#include "sim/transputer/observe.h"
#include "sim/transputer/own_monitor.h"
#include "sim/transputer/scheduler.h"
#include "sim/transputer/timers.h"

#include <string.h>

/* A slice lasts until the engine's next event, within these bounds. The lower one is thus how late
 * a busy processor may learn of a transfer's end. */
#define LEAST_SLICE_NS (10 * NS_PER_US)
#define MOST_SLICE_NS NS_PER_MS

#define USUAL_HZ 20000000
#define LEAST_MEMORY 2048
#define MOST_MEMORY (1 << 30)

enum {
    T4_SETS = VPMT_T_CORE | VPMT_T_SOFT,
    T425_SETS = T4_SETS | VPMT_T_EXTRA | VPMT_T_LATE,
    T8_SETS = VPMT_T_CORE | VPMT_T_EXTRA | VPMT_T_FLOAT,
};

/* A node of no stated type is a T805 that also runs code for the T414. */
static const struct model models[] = {
    {"", T425_SETS | VPMT_T_FLOAT, VPMT_T800_MEMSTART, 10},
    {"T400", T425_SETS, VPMT_T800_MEMSTART, 50},
    {"T414", T4_SETS, VPMT_T414_MEMSTART, 0},
    {"T425", T425_SETS, VPMT_T800_MEMSTART, 0},
    {"T426", T425_SETS, VPMT_T800_MEMSTART, 30},
    {"T800", T8_SETS, VPMT_T800_MEMSTART, 0},
    {"T801", T8_SETS | VPMT_T_LATE, VPMT_T800_MEMSTART, 20},
    {"T805", T8_SETS | VPMT_T_LATE, VPMT_T800_MEMSTART, 10},
};

static bool is_booted(const struct cpu *cpu)
{
    return cpu->state == CPU_IDLE || cpu->state == CPU_RUNNING;
}

static void choose(struct cpu *cpu)
{
    if (!is_booted(cpu))
        return;
    timers_expire(cpu);
    scheduler_choose(cpu);
}

static void run_until(struct cpu *cpu, int64_t end)
{
    const bool is_timesliced = cpu->priority == LOW && cpu->clocks_run;
    cpu->is_timeslice_over = is_timesliced && cpu_now(cpu) >= cpu->timeslice_end;
    end = MIN(end, cpu->timer_due);
    if (is_timesliced && !cpu->is_timeslice_over)
        end = MIN(end, cpu->timeslice_end);
    cpu->deadline = ((end - cpu->slice_start) * 1000 + cpu->cycle_ps - 1) / cpu->cycle_ps;
    if (cpu->is_observed)
        observe_execute(cpu);
    else
        execute_process(cpu);
}

static void run_slice(struct cpu *cpu)
{
    const struct engine *engine = cpu->engine;
    const int64_t free_ns = engine->heap.count ? engine->heap.items[0].at - engine->now : NEVER;
    const int64_t end = engine->now + CLAMP(free_ns, LEAST_SLICE_NS, MOST_SLICE_NS);
    while (cpu->state == CPU_RUNNING && cpu_now(cpu) < end) {
        run_until(cpu, end);
        if (cpu->deferred)
            break;
        choose(cpu);
        if (observe_is_behind(cpu))
            break;
    }
}

static void resume(struct timer *timer)
{
    struct cpu *cpu = (struct cpu *)timer;
    cpu->is_asleep = false;
    cpu->slice_start = cpu->engine->now;
    cpu->cycles = 0;
    if (cpu->state == CPU_UNBOOTED)
        boot_advance(cpu);
    channels_resume(cpu);
    choose(cpu);
    observe_state(cpu);
    if (cpu->state == CPU_RUNNING) {
        run_slice(cpu);
        engine_set(cpu->engine, timer, cpu_now(cpu) - cpu->slice_start);
        return;
    }
    cpu->is_asleep = true;
    if (cpu->state == CPU_IDLE && cpu->timer_due != NEVER)
        engine_set(cpu->engine, timer, MAX(cpu->timer_due - cpu->slice_start, 0));
}

static void on_link_progress(void *context, enum vpmt_direction direction, uint32_t number,
                             size_t bytes)
{
    links_note_progress(context, direction, number, bytes);
    observe_links(context);
}

bool chip_open(struct cpu *cpu, struct network *network, uint32_t id,
               const struct warnings *warnings, struct error *error)
{
    const struct net_settings *settings = net_settings_of(network->net, id);
    const bool has_own_speed = settings->is_cpu_given;
    *cpu = (struct cpu){
        .r = {.w = NOT_PROCESS},
        .size = (uint32_t)settings->memory & ~3U,
        .cycle_ps = MAX(1000, 1000 * NS_PER_S / (has_own_speed ? settings->cpu_hz : USUAL_HZ)),
        .state = CPU_DEAD,
        .priority = LOW,
        .front = {NOT_PROCESS, NOT_PROCESS},
        .timer_due = NEVER,
        .is_asleep = true,
        .engine = &network->engine,
        .board = &network->boards[id],
        .name = network->net->nodes.items[id].name,
        .warnings = warnings,
        .is_observed = network->boards[id].monitor,
    };
    cpu->board->user = (struct link_user){on_link_progress, cpu};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        if (strcmp(models[i].name, settings->type) == 0) {
            cpu->model = models[i];
            cpu->state = CPU_UNBOOTED;
        }
    }
    if (cpu->state == CPU_DEAD)
        warn(warnings, "%s is a %s, and 16-bit transputers are not simulated; it will not answer",
             cpu->name, settings->type);
    if (settings->memory < LEAST_MEMORY || settings->memory > MOST_MEMORY)
        return fail(error, "%s has %s of memory; give a transputer %s to %s", cpu->name,
                    format_size(settings->memory).text, format_size(LEAST_MEMORY).text,
                    format_size(MOST_MEMORY).text);
    cpu->memory = arena_take(&network->memory, cpu->size, NETWORK_PAGE);
    return (cpu->memory && engine_add(cpu->engine, &cpu->timer, resume) &&
            (!cpu->is_observed || observe_open(cpu))) ||
           fail_memory(error);
}

bool chip_is_quiet(struct cpu *cpu)
{
    if (!is_booted(cpu))
        return cpu->is_asleep;
    const bool is_running = cpu->state == CPU_RUNNING;
    const uint32_t low_sleeper = timers_next(cpu, LOW, NOT_PROCESS);
    if ((is_running && cpu->priority == LOW) || cpu->has_interrupted ||
        cpu->front[LOW] != NOT_PROCESS ||
        (low_sleeper != NOT_PROCESS && timers_next(cpu, LOW, low_sleeper) != NOT_PROCESS))
        return false;
    const uint32_t sleeper = timers_next(cpu, HIGH, NOT_PROCESS);
    int high = is_running;
    if (cpu->front[HIGH] != NOT_PROCESS)
        high += cpu->front[HIGH] == cpu->back[HIGH] ? 1 : 2;
    if (sleeper != NOT_PROCESS)
        high += timers_next(cpu, HIGH, sleeper) == NOT_PROCESS ? 1 : 2;
    if (high != 1)
        return high == 0 && low_sleeper == NOT_PROCESS && cpu->is_asleep;
    const struct own_monitor monitor = own_monitor_find(cpu);
    return monitor.region && (low_sleeper == NOT_PROCESS || low_sleeper == monitor.watchdog);
}
