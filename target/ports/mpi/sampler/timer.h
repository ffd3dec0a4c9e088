/* A signal from a thread's own processor time. The kernel sends it only as the thread returns to
 * its own code, so it interrupts no system call.
 *
 * That timer fires only at the kernel's ticks, and threads that share processors fall into step
 * with those. So for a profile the time in the thread's own code is paced by a perf event, where
 * one is allowed, and the timer is left with the time in the kernel. */
#ifndef VPMT_MPI_SAMPLER_TIMER_H
#define VPMT_MPI_SAMPLER_TIMER_H

#include "thread.h"

#include <signal.h>

/* Programs seldom use it, and it does no harm to one that has put all its signals back to default.
 */
#define TIMER_SIGNAL SIGURG

typedef void timer_handler(int number, siginfo_t *info, void *context);

/* Call it once. Gives NULL, or why no thread may be sent the signal. */
const char *timers_start(timer_handler *handler);

/* For the calling thread, whose own stack may be nearly full, or a small one of a coroutine. NULL
 * if it has a signal stack already. */
void *timer_add_stack(void);
void timer_remove_stack(void *memory);

void timer_open(struct sampled_thread *thread);
void timer_close(struct sampled_thread *thread);

/* It is not if the program has taken the signal over, or the thread blocks it: then it might be
 * taken by sigwait(), or end a ppoll(). False if that cannot be told now. */
bool timer_check(const struct sampled_thread *thread, bool *is_harmless);

/* Takes back the signal from a thread that has blocked it since it was sent. */
void timers_withdraw(void);

enum timer_setting { TIMER_OFF, TIMER_ONCE, TIMER_OFTEN };

/* Only the watcher may call it. */
void timer_set(struct sampled_thread *thread, enum timer_setting setting);

/* How much processor time the signal stands for, in ns. It is for the handler to call, once. */
uint64_t timer_weigh(struct sampled_thread *thread, const siginfo_t *info);

#endif
