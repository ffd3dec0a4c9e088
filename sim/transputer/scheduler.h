/* The two queues of ready processes, interrupts, and the waits of an ALT. */
#ifndef SIM_TRANSPUTER_SCHEDULER_H
#define SIM_TRANSPUTER_SCHEDULER_H

#include "sim/transputer/cpu.h"

/* An ALT keeps its choice in local 0. */
#define NONE_SELECTED UINT32_MAX

/* False unless the operation is on processes, their queues or the error flags. */
bool scheduler_operate(struct cpu *cpu, uint32_t operation);

/* Interrupts a low-priority process for a high one, or starts the next if none is running. */
void scheduler_choose(struct cpu *cpu);

void scheduler_yield(struct cpu *cpu);

/* The current process waits, until scheduler_wake(). */
void scheduler_block(struct cpu *cpu);
void scheduler_wake(struct cpu *cpu, uint32_t process);

/* The current process waits in its ALT, until scheduler_guard_ready(). */
void scheduler_await_guard(struct cpu *cpu);
void scheduler_guard_ready(struct cpu *cpu, uint32_t process);

/* Selects the guard whose offset is in A, if it is the first that is ready. A then says whether. */
void scheduler_select_guard(struct cpu *cpu, bool is_ready);

#endif
