/* The instructions for division, shifts, double words and bits, and the T414's software floats. */
#ifndef SIM_TRANSPUTER_ARITHMETIC_H
#define SIM_TRANSPUTER_ARITHMETIC_H

#include "sim/transputer/cpu.h"

/* False if the operation is not one of these. */
bool arithmetic_operate(struct cpu *cpu, uint32_t operation);

#endif
