/* The parts of the processor. Each _operate() is false if the operation is another part's. */
#ifndef SIM_TRANSPUTER_UNITS_H
#define SIM_TRANSPUTER_UNITS_H

#include "sim/transputer/memory.h"

/* execute.c: runs the current process until the deadline. */
void execute_process(struct cpu *cpu);

bool arithmetic_operate(struct cpu *cpu, uint32_t operation);
bool fpu_operate(struct cpu *cpu, uint32_t operation);

/* scheduler.c */
bool scheduler_operate(struct cpu *cpu, uint32_t operation);

/* Interrupts a low-priority process for a high one, or takes the next if there is none. */
void scheduler_choose(struct cpu *cpu);

void scheduler_yield(struct cpu *cpu);

/* The current process waits, until scheduler_wake(). */
void scheduler_block(struct cpu *cpu);
void scheduler_wake(struct cpu *cpu, uint32_t process);

/* One of the guards of that process's ALT has become ready. */
void scheduler_guard_ready(struct cpu *cpu, uint32_t process);

/* timers.c */
bool timers_operate(struct cpu *cpu, uint32_t operation);

/* Wakes the processes whose time has come, and sets `timer_due`. */
void timers_expire(struct cpu *cpu);

void timers_stop(struct cpu *cpu);

/* The queue's first process if `process` is NOT_PROCESS, else the one after it. */
uint32_t timers_next(struct cpu *cpu, enum priority priority, uint32_t process);

/* channels.c: an operation on a link is left in `deferred`, for channels_resume(). */
bool channels_operate(struct cpu *cpu, uint32_t operation);
void channels_resume(struct cpu *cpu);

/* An ALT keeps its choice in local 0. */
#define NONE_SELECTED UINT32_MAX

void alt_wait(struct cpu *cpu);

/* Chooses the guard whose offset is in A, if it is the first to be ready; A says whether. */
void alt_select(struct cpu *cpu, bool is_ready);

/* links.c. A channel's number is that of its word: outputs 0-3, then inputs. */
void links_start(struct cpu *cpu, uint32_t channel, uint8_t *bytes, uint32_t size);
void links_abort(struct cpu *cpu, uint32_t channel);
bool links_have_input(const struct cpu *cpu, uint32_t channel);
void links_note_progress(struct cpu *cpu, enum vpmt_direction direction, uint32_t number,
                         size_t bytes);

static inline uint32_t channel_word(uint32_t channel)
{
    return VPMT_T_LINK_WORDS + 4 * channel;
}

/* boot.c: takes the next step of a boot, peek or poke, if it can. */
void boot_advance(struct cpu *cpu);

/* Reset or Analyse is raised; and Reset falls again. */
void boot_hold(struct cpu *cpu);
void boot_release(struct cpu *cpu, bool is_analysed);

#endif
