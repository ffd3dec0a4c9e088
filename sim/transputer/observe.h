/* Drives a board's monitor from outside its transputer, at no cost to the program. */
#ifndef SIM_TRANSPUTER_OBSERVE_H
#define SIM_TRANSPUTER_OBSERVE_H

#include "sim/transputer/cpu.h"

/* False if memory runs out. */
bool observe_open(struct cpu *cpu);
void observe_free(struct cpu *cpu);

/* Logs what has changed. Call it only when the processor has not run ahead of the engine. */
void observe_state(struct cpu *cpu);

/* Whether that has something to log, so that the processor must now wait for the engine. */
bool observe_is_behind(const struct cpu *cpu);

/* The same for its links alone, at any time. */
void observe_links(struct cpu *cpu);

/* execute_process(), with its work on record. It may stop before the deadline. */
void observe_execute(struct cpu *cpu);

#endif
