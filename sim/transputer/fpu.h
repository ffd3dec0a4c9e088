/* The T800's floating-point unit, on the host's IEEE arithmetic. */
#ifndef SIM_TRANSPUTER_FPU_H
#define SIM_TRANSPUTER_FPU_H

#include "sim/transputer/cpu.h"

/* The operation must be in the set VPMT_T_FLOAT. */
void fpu_operate(struct cpu *cpu, uint32_t operation);

#endif
