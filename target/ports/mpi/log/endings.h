/* Records how a rank ends, as far as it can, without changing how it ends. */
#ifndef VPMT_MPI_LOG_ENDINGS_H
#define VPMT_MPI_LOG_ENDINGS_H

#include <stdint.h>

/* Starts the heartbeat, which dates a kill, and watches for fatal signals and an early exit. */
void endings_watch(void);

/* Takes no lock, so a signal handler may call it. The first of a chain of causes is kept. */
void endings_note(const char *reason, uint32_t site);

/* The same for _exit(), unless it is MPI that ends the rank for another's fault. */
void endings_note_exit(const void *return_address);

#endif
