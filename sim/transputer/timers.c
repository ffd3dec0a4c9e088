#include "sim/transputer/timers.h"

#include "sim/transputer/memory.h"
#include "sim/transputer/scheduler.h"

#define LOW_TICK_BITS 6
/* The toolsets' loaders work this near to MemStart, and start the clocks when they have done. */
#define LOADER_BYTES 224U
#define QUEUEING_CYCLES 26 /* more than if the time has passed */

static uint64_t ticks_at(const struct cpu *cpu, enum priority priority, int64_t ns)
{
    return crystal_us(&cpu->board->crystal, ns) >> (priority == LOW ? LOW_TICK_BITS : 0);
}

static uint64_t ticks_now(const struct cpu *cpu, enum priority priority)
{
    return ticks_at(cpu, priority, cpu_now(cpu));
}

static uint32_t clock_at(const struct cpu *cpu, enum priority priority, int64_t ns)
{
    return cpu->clock_base[priority] +
           (cpu->clocks_run ? (uint32_t)ticks_at(cpu, priority, ns) : 0);
}

static uint32_t read_clock(const struct cpu *cpu, enum priority priority)
{
    return clock_at(cpu, priority, cpu_now(cpu));
}

static bool is_after(uint32_t time, uint32_t other)
{
    return (int32_t)(time - other) > 0;
}

static uint32_t link_after(enum priority priority, uint32_t process)
{
    return process == NOT_PROCESS ? VPMT_T_TIMER_QUEUES + 4 * priority
                                  : slot(process, VPMT_T_SLOT_TIMER_NEXT);
}

/* A queue that was never set up may hold anything, so each entry is checked. */
uint32_t timers_next(struct cpu *cpu, enum priority priority, uint32_t process)
{
    const uint32_t next = load(cpu, link_after(priority, process));
    const bool is_valid = next % 4 == 0 && is_memory(cpu, slot(next, VPMT_T_SLOT_TIME), 20);
    return is_valid && cpu->clocks_run ? next : NOT_PROCESS;
}

static uint32_t time_of(struct cpu *cpu, uint32_t process)
{
    return load(cpu, slot(process, VPMT_T_SLOT_TIME));
}

/* No valid queue is longer; a damaged one may be circular. */
static uint32_t most_queued(const struct cpu *cpu)
{
    return cpu->size / 20;
}

static int64_t expire_queue(struct cpu *cpu, enum priority priority)
{
    for (uint32_t count = most_queued(cpu); count > 0; count--) {
        const uint32_t first = timers_next(cpu, priority, NOT_PROCESS);
        if (first == NOT_PROCESS)
            break;
        const int32_t left = (int32_t)(time_of(cpu, first) - read_clock(cpu, priority));
        if (left > 0)
            return crystal_when(&cpu->board->crystal, (ticks_now(cpu, priority) + (uint32_t)left)
                                                          << (priority == LOW ? LOW_TICK_BITS : 0));
        store(cpu, link_after(priority, NOT_PROCESS), timers_next(cpu, priority, first));
        store(cpu, slot(first, VPMT_T_SLOT_TIMER_NEXT), VPMT_T_TIME_SET);
        cpu->has_woken_sleeper |= first != cpu->sampler;
        scheduler_guard_ready(cpu, first | priority);
    }
    return NEVER;
}

void timers_expire(struct cpu *cpu)
{
    if (cpu_now(cpu) < cpu->timer_due)
        return;
    const int64_t high = expire_queue(cpu, HIGH), low = expire_queue(cpu, LOW);
    cpu->timer_due = MIN(high, low);
}

/* The process after which the current one is queued, or belongs. */
static uint32_t find_predecessor(struct cpu *cpu)
{
    const uint32_t time = time_of(cpu, cpu->r.w);
    uint32_t before = NOT_PROCESS;
    for (uint32_t count = most_queued(cpu); count > 0; count--) {
        const uint32_t next = timers_next(cpu, cpu->priority, before);
        if (next == NOT_PROCESS || next == cpu->r.w || is_after(time_of(cpu, next), time))
            break;
        before = next;
    }
    return before;
}

static void wait_until_after(struct cpu *cpu, uint32_t time)
{
    const uint32_t w = cpu->r.w;
    store(cpu, slot(w, VPMT_T_SLOT_TIME), time + 1);
    store(cpu, slot(w, VPMT_T_SLOT_STATE), VPMT_T_WAITING);
    const uint32_t before = find_predecessor(cpu);
    store(cpu, slot(w, VPMT_T_SLOT_TIMER_NEXT), timers_next(cpu, cpu->priority, before));
    store(cpu, link_after(cpu->priority, before), w);
    cpu->cycles += QUEUEING_CYCLES;
    cpu->timer_due = 0;
    scheduler_block(cpu);
}

static void enable(struct cpu *cpu)
{
    const uint32_t w = cpu->r.w, time = cpu->r.b;
    const bool is_first = load(cpu, slot(w, VPMT_T_SLOT_TIMER_NEXT)) == VPMT_T_TIME_NOT_SET;
    cpu->r.b = cpu->r.c;
    if (!cpu->r.a || !(is_first || is_after(time_of(cpu, w), time)))
        return;
    store(cpu, slot(w, VPMT_T_SLOT_TIMER_NEXT), VPMT_T_TIME_SET);
    store(cpu, slot(w, VPMT_T_SLOT_TIME), time);
}

static void wait_for_guards(struct cpu *cpu)
{
    const uint32_t w = cpu->r.w, now = read_clock(cpu, cpu->priority);
    const bool has_time = load(cpu, slot(w, VPMT_T_SLOT_TIMER_NEXT)) == VPMT_T_TIME_SET;
    if (has_time && is_after(now, time_of(cpu, w)))
        store(cpu, slot(w, VPMT_T_SLOT_STATE), VPMT_T_READY);
    if (has_time && load(cpu, slot(w, VPMT_T_SLOT_STATE)) != VPMT_T_READY) {
        store(cpu, w, NONE_SELECTED);
        wait_until_after(cpu, time_of(cpu, w));
    } else {
        scheduler_await_guard(cpu);
    }
}

static void disable(struct cpu *cpu)
{
    const uint32_t own_link = slot(cpu->r.w, VPMT_T_SLOT_TIMER_NEXT), next = load(cpu, own_link);
    if (next != VPMT_T_TIME_SET && next != VPMT_T_TIME_NOT_SET) {
        const uint32_t before = find_predecessor(cpu);
        if (timers_next(cpu, cpu->priority, before) == cpu->r.w)
            store(cpu, link_after(cpu->priority, before), next);
        store(cpu, own_link, VPMT_T_TIME_NOT_SET);
        cpu->timer_due = 0;
        cpu->deadline = 0;
    }
    scheduler_select_guard(cpu, next == VPMT_T_TIME_SET && cpu->r.b &&
                                    is_after(read_clock(cpu, cpu->priority), cpu->r.c));
}

static void start_clocks(struct cpu *cpu, uint32_t time)
{
    cpu->clock_base[HIGH] = time - (uint32_t)ticks_now(cpu, HIGH);
    cpu->clock_base[LOW] = time - (uint32_t)ticks_now(cpu, LOW);
    cpu->has_loaded |= !cpu->clocks_run && cpu->r.w - cpu->model.memory_start < LOADER_BYTES;
    cpu->clocks_run = true;
    cpu->timer_due = 0;
    cpu->deadline = 0;
}

/* They stopped with a halted processor. One that is idle has not kept up with the engine. */
uint32_t timers_if_stopped(const struct cpu *cpu, enum priority priority)
{
    const int64_t now = cpu_now(cpu);
    return clock_at(cpu, priority, cpu->state == CPU_HALTED ? now : MAX(now, cpu->engine->now));
}

void timers_stop(struct cpu *cpu)
{
    cpu->clock_base[HIGH] = timers_if_stopped(cpu, HIGH);
    cpu->clock_base[LOW] = timers_if_stopped(cpu, LOW);
    cpu->clocks_run = false;
    cpu->timer_due = NEVER;
}

bool timers_operate(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    switch (operation) {
    case VPMT_T_LDTIMER:
        push(r, read_clock(cpu, cpu->priority));
        return true;
    case VPMT_T_STTIMER:
        start_clocks(cpu, pop(r));
        return true;
    case VPMT_T_TIN:
        if (!is_after(read_clock(cpu, cpu->priority), r->a))
            wait_until_after(cpu, r->a);
        return true;
    case VPMT_T_TALT:
        store(cpu, slot(r->w, VPMT_T_SLOT_STATE), VPMT_T_ENABLING);
        store(cpu, slot(r->w, VPMT_T_SLOT_TIMER_NEXT), VPMT_T_TIME_NOT_SET);
        return true;
    case VPMT_T_ENBT:
        enable(cpu);
        return true;
    case VPMT_T_TALTWT:
        wait_for_guards(cpu);
        return true;
    case VPMT_T_DIST:
        disable(cpu);
        return true;
    default:
        return false;
    }
}
