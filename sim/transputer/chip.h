/* A transputer on a board of the network. */
#ifndef SIM_TRANSPUTER_CHIP_H
#define SIM_TRANSPUTER_CHIP_H

#include "sim/transputer/cpu.h"

/* Clears `cpu`, and leaves it waiting to be booted. A 16-bit part is left dead, with a warning. */
bool chip_open(struct cpu *cpu, struct network *network, uint32_t id,
               const struct warnings *warnings, struct error *error);

/* Whether nothing will run on it but a monitor, unless a link brings it something. */
bool chip_is_quiet(struct cpu *cpu);

#endif
