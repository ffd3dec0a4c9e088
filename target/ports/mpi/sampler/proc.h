/* What the kernel tells of another thread of this process. */
#ifndef VPMT_MPI_SAMPLER_PROC_H
#define VPMT_MPI_SAMPLER_PROC_H

#include "frames.h"

#include <sys/types.h>

/* False if the thread runs, or is ready to. The frame gets only a place and a stack pointer. */
bool proc_find_sleeper(pid_t thread, struct frame *frame);

/* Of the signals below 32. False unless it runs, since a call that sleeps may have its own mask. */
bool proc_find_blocked(pid_t thread, unsigned long *mask);

#endif
