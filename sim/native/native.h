/* Nodes that run the users' C programs, compiled for this machine and loaded into this process. */
#ifndef SIM_NATIVE_NATIVE_H
#define SIM_NATIVE_NATIVE_H

#include "sim/native/options.h"
#include "sim/network.h"

struct natives;

/* Compiles and loads a program for every board. NULL on failure. */
struct natives *natives_create(struct network *network, const struct sim_options *options,
                               struct error *error);

/* Between these two the engine runs the programs, and the process's fault signals are ours. */
bool natives_start(struct natives *natives, struct error *error);
void natives_stop(struct natives *natives);

/* Nodes run a little ahead of the engine. A run must not end before this time. */
int64_t natives_horizon(const struct natives *natives);

/* Whether any node has neither finished nor halted. */
bool natives_remain(const struct natives *natives);

/* Whether the host has run out of memory. The run cannot go on, and says nothing of the nodes. */
bool natives_lack_memory(const struct natives *natives);

/* The name of a node that is in an empty endless loop, and so needs no more events; or NULL. */
const char *natives_spinner(const struct natives *natives);

/* After the run: adds a line for each way in which it may differ from one on real nodes. */
void natives_write_notes(const struct natives *natives, struct buffer *notes);

/* After the freeze: gives each node's state, and tells a running node's monitor where it was. */
void natives_find_states(const struct natives *natives, struct sim_state *states);

void natives_free(struct natives *natives);

#endif
