/* Input, output and ALT. A channel is a word that holds the process that is waiting on it. */
#ifndef SIM_TRANSPUTER_CHANNELS_H
#define SIM_TRANSPUTER_CHANNELS_H

#include "sim/transputer/cpu.h"

/* False if the operation is not one of these. One on a link is left in `deferred`, for
 * channels_resume() to carry out once the engine has caught up. */
bool channels_operate(struct cpu *cpu, uint32_t operation);
void channels_resume(struct cpu *cpu);

#endif
