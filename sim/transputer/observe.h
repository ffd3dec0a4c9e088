/* Drives a board's monitor from outside its transputer, at no cost to the program. */
#ifndef SIM_TRANSPUTER_OBSERVE_H
#define SIM_TRANSPUTER_OBSERVE_H

#include "sim/transputer/cpu.h"

/* Logs what has changed. Call it only when the processor has not run ahead of the engine. */
void observe_state(struct cpu *cpu);

/* The same for its links alone, at any time. */
void observe_links(struct cpu *cpu);

/* Records what it waits for, or that it is done, and stops observing. */
void observe_end(struct cpu *cpu, bool is_done);

#endif
