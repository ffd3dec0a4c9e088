/* Takes the samples of a simulated node's profile, at random points of its running time. They begin
 * with one for each block, and thin out as the run goes on, so that a run of any length gets many
 * and pays for few. Each has the weight of the time since the one before. */
#ifndef SIM_NATIVE_SAMPLER_H
#define SIM_NATIVE_SAMPLER_H

#include "sim/native/backtrace.h"
#include "sim/network.h"

struct sampler {
    struct board *board;
    int64_t due;        /* the running time of the next sample, in ns */
    uint32_t weight;    /* likewise since the last */
    uint32_t least_gap; /* between two */
    uint32_t density;   /* a gap is this small a part of the running time so far */
    uint32_t random;
    uint64_t first_tick; /* of the board's crystal, from which the monitor counts */

    /* The work since the node last did anything that another could have waited for. One of its
     * entries, drawn by weight, stands for them all. */
    uint32_t burst_entry;
    uint64_t burst_weight;
    int64_t transfer_ns; /* which its last call takes if the peer is ready */
};

/* Makes room for the profile in the board's region, whose monitor has been brought up to `now`. */
void sampler_open(struct sampler *sampler, struct board *board, int64_t now, size_t node_count,
                  uint32_t block_ns);

/* The task has been at that stack since the last call. Its node's running time has come to
 * `running`, and it has run without a break since it was `offset` behind the engine's time. */
void sampler_catch_up(struct sampler *sampler, uint32_t task, const struct backtrace *trace,
                      int64_t running, int64_t offset);

/* `has_slack` if the node then waited for a peer that was not ready. */
void sampler_end_burst(struct sampler *sampler, bool has_slack);

#endif
