/* The two clocks, and the queues of processes that wait for them, which are sorted by time. */
#ifndef SIM_TRANSPUTER_TIMERS_H
#define SIM_TRANSPUTER_TIMERS_H

#include "sim/transputer/cpu.h"

/* False unless the operation is on a timer. */
bool timers_operate(struct cpu *cpu, uint32_t operation);

/* Wakes the processes whose time has come, and sets `timer_due`. */
void timers_expire(struct cpu *cpu);

void timers_stop(struct cpu *cpu);

/* What the clock would read after that. */
uint32_t timers_if_stopped(const struct cpu *cpu, enum priority priority);

/* The queue's first process if `process` is NOT_PROCESS, else the one after it. */
uint32_t timers_next(struct cpu *cpu, enum priority priority, uint32_t process);

#endif
