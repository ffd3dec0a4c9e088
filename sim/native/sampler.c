#include "sim/native/sampler.h"

#include <vpmt/profile.h>

/* At the most, a node's shares have a standard deviation of 0.2 points. In a large network each
 * node has fewer samples, and the whole has as many. */
#define MOST_DENSITY 32768U
#define LEAST_DENSITY 32U
#define NETWORK_DENSITY (8U * MOST_DENSITY)

#define LONGEST_GAP (1 << 30)

static void plan_next(struct sampler *sampler, uint32_t gap)
{
    sampler->weight = vpmt_profile_jitter(&sampler->random, gap);
    sampler->due += sampler->weight;
}

void sampler_open(struct sampler *sampler, struct board *board, int64_t now, size_t node_count,
                  uint32_t block_ns)
{
    vpmt_profile_open(board->monitor, VPMT_PROFILE_OF_STACKS);
    *sampler = (struct sampler){
        .board = board,
        .least_gap = MAX(block_ns, 1),
        .density = (uint32_t)CLAMP(NETWORK_DENSITY / node_count, LEAST_DENSITY, MOST_DENSITY),
        .random = hash_of_number(board->monitor->config.id),
        .first_tick = crystal_ticks(&board->crystal, now) - vpmt_wide_get(&board->monitor->opened),
    };
    plan_next(sampler, sampler->least_gap);
}

/* A recursion would have an entry for every path through it. So a call that is under way already
 * goes back to the entry that it had. */
static uint32_t find_entry(vpmt_monitor *monitor, uint32_t task, const struct backtrace *trace)
{
    struct {
        uint32_t address, entry;
    } path[BACKTRACE_DEPTH];
    uint32_t entry = trace->gap ? vpmt_profile_find(monitor, task, VPMT_PROFILE_GAP, task) : task;
    if (trace->gap && (entry == task || trace->count == 0))
        return task;
    for (uint32_t i = trace->count, length = 0; i-- > 0; length++) {
        uint32_t same = 0;
        while (same < length && path[same].address != trace->addresses[i])
            same++;
        entry = same < length ? path[same].entry
                              : vpmt_profile_find(monitor, task, trace->addresses[i], entry);
        if (entry == task)
            break;
        length = same;
        path[length].address = trace->addresses[i];
        path[length].entry = entry;
    }
    return entry;
}

void sampler_catch_up(struct sampler *sampler, uint32_t task, const struct backtrace *trace,
                      int64_t running, int64_t offset)
{
    vpmt_monitor *monitor = sampler->board->monitor;
    const uint32_t gap =
        (uint32_t)CLAMP(running / sampler->density, sampler->least_gap, LONGEST_GAP);
    if (!vpmt_profile_is_on(monitor)) {
        sampler->due = INT64_MAX;
        return;
    }
    const uint32_t entry = find_entry(monitor, task, trace);
    uint64_t weight = 0;
    for (; sampler->due <= running; plan_next(sampler, gap)) {
        weight += sampler->weight;
        vpmt_profile_count(monitor, entry, sampler->weight,
                           crystal_ticks(&sampler->board->crystal, sampler->due + offset) -
                               sampler->first_tick);
    }
    sampler->burst_weight += weight;
    if (hash_of_number((uint64_t)sampler->due) * 0x1p-32 * (double)sampler->burst_weight <
        (double)weight)
        sampler->burst_entry = entry;
}

void sampler_end_burst(struct sampler *sampler, bool has_slack)
{
    vpmt_monitor *monitor = sampler->board->monitor;
    if (has_slack && sampler->burst_weight > 0 && vpmt_profile_is_on(monitor))
        vpmt_profile_note_slack(monitor, sampler->burst_entry,
                                (uint32_t)MIN(sampler->burst_weight, UINT32_MAX));
    sampler->burst_weight = 0;
    sampler->transfer_ns = 0;
}
