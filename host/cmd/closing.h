/* The closing lines of a command that has made a run: its verdict, on standard error. */
#ifndef HOST_CMD_CLOSING_H
#define HOST_CMD_CLOSING_H

#include "host/trace/trace.h"

/* `open_trace` is called only if the verdict needs the run's tracks, and gives NULL on failure. */
bool closing_print_verdict(const struct run *run,
                           struct trace *(*open_trace)(void *context, struct error *error),
                           void *context, struct error *error);

#endif
