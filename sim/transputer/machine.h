/* A network of transputers, as its host sees it through a link adapter.
 * Simulated time passes only within machine_write(), machine_read() and machine_wait(). */
#ifndef SIM_TRANSPUTER_MACHINE_H
#define SIM_TRANSPUTER_MACHINE_H

#include "base/buffer.h"
#include "base/progress.h"
#include "sim/network.h"
#include "sim/transputer/observation.h"

#include <signal.h>
#include <stdio.h>
#include <vpmt/transputer.h>

/* As a timeout: until the run has ended. */
#define MACHINE_NO_TIMEOUT (-1)

struct machine_options {
    int64_t until_ns;   /* 0 for no limit */
    bool is_observed;   /* drive a monitor for each node from outside */
    bool has_subsystem; /* the host resets only the root, whose subsystem port drives the rest */
    const volatile sig_atomic_t *interrupted; /* these three may be NULL */
    const struct warnings *warnings;
    struct progress *progress;
};

struct machine;

/* Every node waits to be booted. NULL on failure. The net must outlive the machine. */
struct machine *machine_create(const struct net *net, const struct machine_options *options,
                               struct error *error);
void machine_destroy(struct machine *machine);

/* From now on that node does nothing, and its links stay silent. */
void machine_kill(struct machine *machine, uint32_t node);

void machine_reset(struct machine *machine, bool is_analysed);
bool machine_has_error(const struct machine *machine);

/* Each gives the bytes that crossed before the timeout, in simulated ns, or an interruption.
 * With MACHINE_NO_TIMEOUT, a short count means that the run has ended: nothing more can happen
 * but a monitor's sampling, or `until_ns` has come. */
size_t machine_write(struct machine *machine, const void *data, size_t size, int64_t timeout_ns);
size_t machine_read(struct machine *machine, void *data, size_t size, int64_t timeout_ns);

/* Runs for that long, or until the run has ended if that is sooner. */
void machine_wait(struct machine *machine, int64_t most_ns);

int64_t machine_now(const struct machine *machine);

/* Call once, when the run has ended. It takes the logs as they stand, and leaves the nodes as they
 * are, to be analysed. `has_exited`: the root's program told the host that it was done. */
bool machine_conclude(struct machine *machine, bool has_exited, struct sim_outcome *outcome,
                      struct error *error);

/* After machine_conclude(), its boards have the logs. */
const struct network *machine_network(const struct machine *machine);

/* A node as Analyse would leave it now. */
struct machine_node {
    const uint8_t *memory;
    uint32_t size;
    struct vpmt_t_state state;
    const uint8_t *own_region;             /* in that memory, or NULL */
    const struct observation *observation; /* or NULL */
};

struct machine_node machine_inspect(const struct machine *machine, uint32_t node);

#endif
