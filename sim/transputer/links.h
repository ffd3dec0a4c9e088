/* The link engines, which move bytes between memory and the wires while the processor runs. */
#ifndef SIM_TRANSPUTER_LINKS_H
#define SIM_TRANSPUTER_LINKS_H

#include "sim/transputer/cpu.h"

/* Channels 0-3 are the outputs, and 4-7 the inputs. */
static inline uint32_t channel_word(uint32_t channel)
{
    return VPMT_T_LINK_WORDS + 4 * channel;
}

void links_start(struct cpu *cpu, uint32_t channel, uint8_t *bytes, uint32_t size);
void links_abort(struct cpu *cpu, uint32_t channel);
bool links_have_input(const struct cpu *cpu, uint32_t channel);

/* The `moved` of struct link_user. It wakes the process that waited for the transfer. */
void links_note_progress(struct cpu *cpu, enum vpmt_direction direction, uint32_t number,
                         size_t bytes);

#endif
