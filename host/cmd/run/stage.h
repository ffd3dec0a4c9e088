/* The programs that vpmt-run starts, one at a time, and the signals that it passes on to them. */
#ifndef HOST_CMD_RUN_STAGE_H
#define HOST_CMD_RUN_STAGE_H

#include "base/command.h"

/* From now on, SIGINT, SIGTERM and SIGHUP end the present stage, and not us. */
void stage_catch_signals(void);

/* SIGTERM or SIGHUP, if one has come; otherwise 0. */
int stage_fatal_signal(void);

/* arguments[0] is a path below our prefix. Gives the program's exit code. It dies with us. */
int stage_run(const struct command *command, const char **arguments);

/* The same for a short stage that those signals do not reach, and that outlives us. */
int stage_run_to_end(const struct command *command, const char **arguments);

#endif
