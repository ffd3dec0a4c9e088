/* The counters of --counters, which each thread reads as one group at both ends of a burst. */
#ifndef VPMT_MPI_SAMPLER_COUNTERS_H
#define VPMT_MPI_SAMPLER_COUNTERS_H

#include "../launch.h"

#include <stdbool.h>
#include <stdint.h>

struct counter {
    char name[32];
    int file;
    uint32_t site; /* for the caller to set */
    uint64_t increase;
};

/* As the kernel gives it. */
struct counter_reading {
    uint64_t count, enabled, running;
    uint64_t values[LAUNCH_MOST_COUNTERS];
};

struct counters {
    uint32_t count;
    struct counter items[LAUNCH_MOST_COUNTERS];
    struct counter_reading start; /* its count is 0 between bursts */
    uint64_t id;                  /* the kernel's, of the first */
    bool speaks;
};

/* The calling thread's, until it ends. NULL if none was asked for, or can be
 * had. If it `speaks`, it says what goes wrong, once for the process. */
struct counters *counters_open(bool speaks);

void counters_close(struct counters *counters);

void counters_begin_burst(struct counters *counters);

/* Sets each `increase`. False unless a burst had begun, and all were counting throughout. */
bool counters_end_burst(struct counters *counters);

#endif
