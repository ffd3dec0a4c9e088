/* Gives each thread a log once it has worked, and passes that on when the thread ends. */
#ifndef VPMT_MPI_THREADS_LIVES_H
#define VPMT_MPI_THREADS_LIVES_H

#include "local.h"

extern struct threads *threads;

/* Call it on the first log's thread, as that log starts. */
void lives_start(bool may_all_call_mpi);

/* Some thread may work that cannot be seen. */
void lives_note_unseen(void);

void lives_create(struct thread *thread);
void lives_begin(struct thread *thread);
void lives_end(struct thread *thread);

/* The calling thread's log, which is made if need be; for log_of_thread(). */
struct thread_log *lives_find_log(void);

/* The same, but NULL if the thread has none and has hardly run. */
struct thread_log *lives_log_if_working(struct thread *thread);

/* A thread that may have no log begins to run, thanks to that signal. */
void lives_wake(struct thread *thread, uint32_t cause);

/* For the heartbeat. A thread that works may make no call for a long time. */
void lives_look(void);

#endif
