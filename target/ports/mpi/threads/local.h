/* Logs the waits of a rank's threads for one another, and the signals that end them. */
#ifndef VPMT_MPI_THREADS_LOCAL_H
#define VPMT_MPI_THREADS_LOCAL_H

#include "../log/calls.h"
#include "../thread_hooks.h"

static inline volatile struct vpmt_local_wait *local_of(const struct thread_log *log)
{
    return log_at(log, log->facts->local_wait);
}

/* Never 0, which stands for no signal. */
uint32_t local_new_serial(void);

/* Logs a signal at the present time, and gives its serial. */
uint32_t local_signal(struct thread_log *log, uint32_t serial);

/* The same, for those that wait for the object. */
void local_signal_meeting(struct thread_log *log, struct meeting *meeting, const void *object);

/* The latest of those, or 0. */
uint32_t local_cause(const struct meeting *meeting, const void *object);

/* Makes the thread idle, unless it is in a call already. Then the wait has no `caller`. */
void local_enter(struct thread_log *log, struct local_wait *wait);

/* After that, at a barrier: its members meet by the wait's `serial`. */
void local_arrive(struct thread_log *log, struct local_wait *wait);
void local_depart(const struct local_wait *wait);

/* The thread runs again, thanks to that signal. */
void local_leave(struct thread_log *log, struct local_wait *wait, uint32_t cause);

/* Only the record of a wait from `start` to the log's time. */
void local_await(const struct thread_log *log, uint32_t site, uint64_t start, uint32_t cause);

/* Tells those that wait for the lock which thread has it now. */
void local_hold(const void *object, uint32_t id);

#endif
