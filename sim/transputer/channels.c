#include "sim/transputer/channels.h"

#include "sim/transputer/links.h"
#include "sim/transputer/memory.h"
#include "sim/transputer/scheduler.h"

static uint32_t number_of(uint32_t address)
{
    return (address - VPMT_T_LINK_WORDS) / 4;
}

static bool is_link(uint32_t address)
{
    return number_of(address) < LINK_CHANNELS;
}

static bool is_alt_state(uint32_t word)
{
    return word >= VPMT_T_ENABLING && word <= VPMT_T_READY;
}

static void wait_on(struct cpu *cpu, uint32_t channel, uint32_t message)
{
    store(cpu, channel, cpu_process(cpu));
    store(cpu, slot(cpu->r.w, VPMT_T_SLOT_STATE), message);
    scheduler_block(cpu);
}

static void use_link(struct cpu *cpu, uint32_t channel, uint32_t message, uint32_t size)
{
    if (size == 0)
        return;
    if (!is_memory(cpu, message, size)) {
        cpu_halt(cpu, "a message on a link lies outside the memory");
        return;
    }
    wait_on(cpu, channel, message);
    links_start(cpu, number_of(channel), memory_at(cpu, message), size);
}

static void transfer(struct cpu *cpu, bool is_output, uint32_t message, uint32_t size)
{
    const uint32_t channel = cpu->r.b;
    if (is_link(channel)) {
        use_link(cpu, channel, message, size);
        return;
    }
    const uint32_t other = channel == VPMT_T_EVENT ? NOT_PROCESS : load(cpu, channel);
    const uint32_t theirs = other == NOT_PROCESS ? 0 : load(cpu, slot(other, VPMT_T_SLOT_STATE));
    if (other == NOT_PROCESS || is_alt_state(theirs)) {
        wait_on(cpu, channel, message);
        if (other != NOT_PROCESS) {
            cpu->alt_sender = cpu->r.w;
            scheduler_guard_ready(cpu, other);
        }
        return;
    }
    memory_move(cpu, is_output ? theirs : message, is_output ? message : theirs, size);
    store(cpu, channel, NOT_PROCESS);
    scheduler_wake(cpu, other);
}

static bool is_ready(struct cpu *cpu, uint32_t channel)
{
    if (is_link(channel))
        return links_have_input(cpu, number_of(channel));
    const uint32_t other = load(cpu, channel);
    return channel != VPMT_T_EVENT && other != NOT_PROCESS && other != cpu_process(cpu);
}

static void set_guard(struct cpu *cpu, uint32_t channel, bool is_on)
{
    store(cpu, channel, is_on ? cpu_process(cpu) : NOT_PROCESS);
    if (is_link(channel))
        cpu->channels[number_of(channel)].is_guard = is_on;
}

static void enable(struct cpu *cpu)
{
    const uint32_t channel = cpu->r.b;
    cpu->r.b = cpu->r.c;
    if (cpu->r.a && is_ready(cpu, channel))
        scheduler_guard_ready(cpu, cpu_process(cpu));
    else if (cpu->r.a)
        set_guard(cpu, channel, true);
}

static void disable(struct cpu *cpu)
{
    const uint32_t channel = cpu->r.c;
    const bool has_input = cpu->r.b && is_ready(cpu, channel);
    if (cpu->r.b && (is_link(channel) || !has_input))
        set_guard(cpu, channel, false);
    scheduler_select_guard(cpu, has_input);
}

static void reset_channel(struct cpu *cpu)
{
    const uint32_t channel = cpu->r.a;
    cpu->r.a = load(cpu, channel);
    store(cpu, channel, NOT_PROCESS);
    cpu->waiting -= cpu->r.a != NOT_PROCESS && cpu->waiting > 0;
    if (is_link(channel))
        links_abort(cpu, number_of(channel));
}

static bool carry_out(struct cpu *cpu, uint32_t operation)
{
    struct registers *r = &cpu->r;
    /* clang-format off */
    switch (operation) {
    case VPMT_T_IN: transfer(cpu, false, r->c, r->a); break;
    case VPMT_T_OUT: transfer(cpu, true, r->c, r->a); break;
    case VPMT_T_OUTBYTE: store(cpu, r->w, r->a), transfer(cpu, true, r->w, 1); break;
    case VPMT_T_OUTWORD: store(cpu, r->w, r->a), transfer(cpu, true, r->w, 4); break;
    case VPMT_T_RESETCH: reset_channel(cpu); break;
    case VPMT_T_ALT: store(cpu, slot(r->w, VPMT_T_SLOT_STATE), VPMT_T_ENABLING); break;
    case VPMT_T_ENBC: enable(cpu); break;
    case VPMT_T_ENBS: if (r->a) scheduler_guard_ready(cpu, cpu_process(cpu)); break;
    case VPMT_T_ALTWT: scheduler_await_guard(cpu); break;
    case VPMT_T_DISC: disable(cpu); break;
    case VPMT_T_DISS: scheduler_select_guard(cpu, r->b); break;
    case VPMT_T_ALTEND: r->i += load(cpu, r->w); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

static bool touches_link(const struct registers *r, uint32_t operation)
{
    switch (operation) {
    case VPMT_T_IN:
    case VPMT_T_OUT:
    case VPMT_T_OUTBYTE:
    case VPMT_T_OUTWORD:
    case VPMT_T_ENBC:
        return is_link(r->b);
    case VPMT_T_DISC:
        return is_link(r->c);
    case VPMT_T_RESETCH:
        return is_link(r->a);
    default:
        return false;
    }
}

bool channels_operate(struct cpu *cpu, uint32_t operation)
{
    if (!touches_link(&cpu->r, operation))
        return carry_out(cpu, operation);
    cpu->deferred = operation;
    cpu->deadline = 0;
    return true;
}

void channels_resume(struct cpu *cpu)
{
    if (cpu->deferred)
        (void)carry_out(cpu, cpu->deferred);
    cpu->deferred = 0;
}
