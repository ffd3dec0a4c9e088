/* Work that grows with the trace. A window has it done on another thread, and draws on. */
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

/* Unless gradual, or if no thread is to be had, the work is done before this returns. Otherwise it
 * waits only so long that quick work need not show as missing. */
void job_run(struct job *job, void (*work)(void *context), void *context, bool is_gradual);

/* Looks again. Unless gradual, it waits for the end. */
bool job_is_running(struct job *job, bool is_gradual);
void job_finish(struct job *job);

#endif
