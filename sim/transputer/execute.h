/* The fetch loop. It runs the common instructions itself, and passes the rest to their units. */
#ifndef SIM_TRANSPUTER_EXECUTE_H
#define SIM_TRANSPUTER_EXECUTE_H

#include "sim/transputer/cpu.h"

/* Runs the current process until `deadline`, or until it stops running. */
void execute_process(struct cpu *cpu);

#endif
