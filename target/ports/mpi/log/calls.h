/* A thread is idle while it is in a call, and runs between calls. A loop of polls is one wait. */
#ifndef VPMT_MPI_LOG_CALLS_H
#define VPMT_MPI_LOG_CALLS_H

#include "sites.h"

/* Makes the thread idle. Gives the time from which it has waited, which for a poll may be that of
 * an earlier one. */
uint64_t call_enter(struct thread_log *log, const struct caller *caller, bool is_poll);

/* The call has returned. This sets the time of all that is logged for it. */
void call_returned(struct thread_log *log);

/* The thread runs again. */
void call_leave(struct thread_log *log, const struct caller *caller);

/* In place of that, for a poll that found nothing. It logs nothing yet. */
void call_leave_poll(struct thread_log *log, const struct caller *caller, uint64_t start);

/* Whether the calling thread's time since its last poll will count as running, unless it has slept.
 * A signal handler may call it. */
bool calls_have_left_polls(uint64_t now);

/* Sets the time, for a record that is of no call. */
void calls_set_time(struct thread_log *log);

/* Turns the rank's logs off or on. Each other thread follows as it makes its next call. */
void calls_pause(bool is_paused);

#endif
