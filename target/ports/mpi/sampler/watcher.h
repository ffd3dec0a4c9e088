/* The thread that decides when a stack is due, sets the timers, and samples threads that sleep. */
#ifndef VPMT_MPI_SAMPLER_WATCHER_H
#define VPMT_MPI_SAMPLER_WATCHER_H

#include "thread.h"

/* A wait or a burst gets a stack once it has lasted from one to two of these, in ns. */
#define WATCHER_PATIENCE 20000000U

/* What the sampler needs of the logs. A signal handler may call the functions. */
struct sampled_rank {
    const atomic_bool *is_on;
    uint64_t (*clock)(void);
    bool (*has_left_polls)(uint64_t now); /* the calling thread works, though its log is idle */
};

/* It ends when the rank is no longer on. */
void watcher_start(const struct sampled_rank *rank, bool takes_profile);

/* For good. */
void watcher_add(struct sampled_thread *thread);

/* The one with that log, or NULL. */
struct sampled_thread *watcher_find(const vpmt_monitor *monitor);

#endif
