#include "sim/transputer/links.h"

#include "sim/transputer/memory.h"
#include "sim/transputer/scheduler.h"

static struct link *wire_of(const struct cpu *cpu, uint32_t channel)
{
    return cpu->board->links[channel / VPMT_T_LINKS][channel % VPMT_T_LINKS];
}

void links_start(struct cpu *cpu, uint32_t channel, uint8_t *bytes, uint32_t size)
{
    struct link *wire = wire_of(cpu, channel);
    links_abort(cpu, channel);
    cpu->channels[channel] = (struct channel){.bytes = bytes, .left = size};
    if (wire && channel >= VPMT_T_LINKS)
        link_receive(wire, size);
    else if (wire && !link_send(wire, bytes, size))
        warn(cpu->warnings, "out of memory, so an output of %s will never end", cpu->name);
}

void links_abort(struct cpu *cpu, uint32_t channel)
{
    if (cpu->channels[channel].left && wire_of(cpu, channel))
        link_abort(wire_of(cpu, channel), channel / VPMT_T_LINKS);
    cpu->channels[channel] = (struct channel){0};
}

bool links_have_input(const struct cpu *cpu, uint32_t channel)
{
    return channel >= VPMT_T_LINKS && wire_of(cpu, channel) &&
           link_has_input(wire_of(cpu, channel));
}

void links_note_progress(struct cpu *cpu, enum vpmt_direction direction, uint32_t number,
                         size_t bytes)
{
    const uint32_t index = direction * VPMT_T_LINKS + number;
    struct channel *channel = &cpu->channels[index];
    if (bytes && direction == VPMT_RECEIVED) {
        link_take(wire_of(cpu, index), channel->bytes, bytes);
        channel->bytes += bytes;
    }
    channel->left -= bytes;
    const bool is_done = bytes && !channel->left;
    if (cpu->state == CPU_UNBOOTED) {
        cpu_wake(cpu);
    } else if (is_done || channel->is_guard) {
        const uint32_t process = load(cpu, channel_word(index));
        if (is_done) {
            store(cpu, channel_word(index), NOT_PROCESS);
            scheduler_wake(cpu, process);
        } else {
            scheduler_guard_ready(cpu, process);
        }
        cpu_wake(cpu);
    }
}
