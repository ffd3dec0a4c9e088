/* Reset, Analyse, booting from a link, and the instructions that only start-up code uses. */
#ifndef SIM_TRANSPUTER_BOOT_H
#define SIM_TRANSPUTER_BOOT_H

#include "sim/transputer/cpu.h"

/* False if the operation is not one of these. */
bool boot_operate(struct cpu *cpu, uint32_t operation);

/* Takes the next step of a boot, peek or poke, if it can. */
void boot_advance(struct cpu *cpu);

/* Reset or Analyse is raised; and Reset falls again. */
void boot_hold(struct cpu *cpu);
void boot_release(struct cpu *cpu, bool is_analysed);

/* What boot_hold() would leave for a debugger to find. */
struct vpmt_t_state boot_state_if_held(const struct cpu *cpu);

#endif
