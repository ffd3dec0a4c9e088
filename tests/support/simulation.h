/* Runs a description in this process, from the scratch folder. */
#ifndef TESTS_SUPPORT_SIMULATION_H
#define TESTS_SUPPORT_SIMULATION_H

#include "sim/native/sim.h"

#include <vpmt/task_table.h>

/* Writes a program, with the usual headers included and its own lines counted from 1. */
void write_program(const char *path, const char *source);

/* What the last simulation gave. It lasts until the next. */
struct simulation {
    enum sim_stop stop;
    int64_t end_ns;
    enum sim_status status; /* see overall_status() */
    const char *states;     /* in words */
    const char *output;     /* the nodes' stdout and stderr */
};

/* SIM_RUNNING unless the run came to rest. Then halted if any node is, or else waiting if any is.
 */
enum sim_status overall_status(const struct sim_outcome *outcome, const struct network *network);

/* Saves to the folder "memory". The options' headers and streams are filled in. */
struct simulation simulate_with(const char *description, struct sim_options options);

/* The same for a single program, p.c, and no options. */
struct simulation simulate_program(const char *description, const char *source);

/* The notes that the last simulation left, or an empty text. */
const char *saved_notes(void);

/* A node's region from the last simulation, if all the nodes have the default reserve. */
const struct vpmt_region *saved_region(uint32_t node);

/* The record in that region of the task with that number. */
const struct vpmt_task *saved_task(uint32_t node, uint32_t task);

#endif
