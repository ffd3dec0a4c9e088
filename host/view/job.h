/* Background jobs: slow work runs on a thread while the window goes on drawing. */
#ifndef HOST_VIEW_JOB_H
#define HOST_VIEW_JOB_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* It starts as zeros, and must not move while it runs. */
struct job {
    bool has_begun;
    bool is_running; /* as last checked; while it is true, do not read the results */
    atomic_bool is_done;
    pthread_t thread;
    void (*work)(void *context);
    void *context;
};

/* Unless gradual, or if no thread can start, the work is done before this returns. Otherwise it
 * waits 2 ms at most, so that quick work is in time for this frame. */
void job_run(struct job *job, void (*work)(void *context), void *context, bool is_gradual);

/* Updates `is_running`. Unless gradual, it waits for the end. */
bool job_is_running(struct job *job, bool is_gradual);
void job_finish(struct job *job);

#endif
