#include "sim/transputer/observe.h"

#include "sim/transputer/links.h"
#include "sim/transputer/memory.h"
#include "sim/transputer/timers.h"

static vpmt_monitor *monitor_now(struct cpu *cpu)
{
    cpu->logged_at = cpu->engine->now;
    board_catch_up(cpu->board, cpu->logged_at);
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

void observe_state(struct cpu *cpu)
{
    observe_links(cpu);
    if (!cpu->is_observed || cpu->state == cpu->logged_state)
        return;
    cpu->logged_state = cpu->state;
    if (cpu->state == CPU_RUNNING)
        vpmt_monitor_start(monitor_now(cpu));
    else if (cpu->state == CPU_HALTED)
        vpmt_monitor_halt(monitor_now(cpu), cpu->halt_reason, cpu->r.i - 1);
    else if (cpu->state == CPU_IDLE && cpu->waiting == 0)
        vpmt_monitor_finish(monitor_now(cpu));
    else
        vpmt_monitor_idle(monitor_now(cpu));
}

static void log_wait(struct cpu *cpu, uint32_t process, uint32_t lanes, uint32_t flags)
{
    vpmt_monitor_wait_on(cpu->board->monitor, lanes, flags, VPMT_NO_PEER,
                         load(cpu, slot(process, VPMT_T_SLOT_IPTR)));
}

/* The links that the same ALT guards. */
static uint32_t guards_of(struct cpu *cpu, uint32_t process)
{
    uint32_t bits = 0;
    for (uint32_t channel = VPMT_T_LINKS; channel < LINK_CHANNELS; channel++)
        if (cpu->channels[channel].is_guard && load(cpu, channel_word(channel)) == process)
            bits |= 1U << channel;
    return bits;
}

static void log_waits(struct cpu *cpu)
{
    for (enum priority priority = HIGH; priority <= LOW; priority++)
        if (timers_next(cpu, priority, NOT_PROCESS) != NOT_PROCESS)
            log_wait(cpu, timers_next(cpu, priority, NOT_PROCESS), 0, VPMT_WAIT_TIMER);
    uint32_t logged = 0;
    for (uint32_t channel = 0; channel < LINK_CHANNELS; channel++) {
        const uint32_t process = load(cpu, channel_word(channel));
        const uint32_t guards = guards_of(cpu, process);
        if (cpu->channels[channel].left)
            log_wait(cpu, process, 1U << channel, 0);
        else if (guards & ~logged)
            log_wait(cpu, process, guards, VPMT_WAIT_ANY);
        logged |= guards;
    }
    if (cpu->board->monitor->wait_count == 0)
        vpmt_monitor_wait_on(cpu->board->monitor, 0, VPMT_WAIT_LOCAL, VPMT_NO_PEER, 0);
}

void observe_end(struct cpu *cpu, bool is_done)
{
    if (cpu->is_observed && cpu->logged_state == CPU_IDLE && cpu->waiting > 0) {
        board_catch_up(cpu->board, cpu->logged_at);
        if (is_done)
            vpmt_monitor_finish(cpu->board->monitor);
        else
            log_waits(cpu);
    } else if (cpu->is_observed && cpu->logged_state == CPU_RUNNING && is_done) {
        vpmt_monitor_finish(monitor_now(cpu));
    }
    cpu->is_observed = false;
}
