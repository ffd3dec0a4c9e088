/* Running another program from an argument list; no shell ever sees users' text. Also the signals
 * that stop a program. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include "base/buffer.h"

#include <sys/types.h>

/* Starts arguments[0], found on PATH. `streams` become its standard input, output and error;
 * -1 passes on ours. The list ends with NULL. */
bool process_start(const char *const *arguments, const int streams[3], pid_t *process,
                   struct error *error);

/* The same with our streams, for a program that is killed when we end, however that comes. */
bool process_start_dependent(const char *const *arguments, pid_t *process, struct error *error);

/* Its exit code, or 128 plus the signal that ended it. */
int process_wait(pid_t process);

/* Runs it to its end. Its output and its messages are appended to `output`, or go to ours if
 * that is NULL. False only if it could not be started. */
bool process_run(const char *const *arguments, struct buffer *output, int *exit_code,
                 struct error *error);

/* Catches SIGINT, SIGTERM and SIGHUP, but not a SIGHUP that is ignored, as under nohup. */
void process_catch_stop_signals(void (*handler)(int));

#endif
