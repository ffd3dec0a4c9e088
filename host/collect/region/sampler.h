/* What the monitor on a transputer keeps beside its logs. */
#ifndef HOST_COLLECT_REGION_SAMPLER_H
#define HOST_COLLECT_REGION_SAMPLER_H

#include "host/collect/region/region.h"

/* Where each lies in the region, as far as it is in use. All are empty if it has no tables. */
struct sampler_tables {
    struct part places, wakes, spare;
};

struct sampler_tables sampler_find_tables(const struct region_header *header);

/* The most ticks that can pass between two samples that are on time. */
uint32_t sampler_longest_step(const struct region_header *header);

/* Its last sample found the node busy. A change to that is logged only later. */
bool sampler_saw_work(const struct region_header *header);

/* Whether a process that is to wake when the processor's clock reads `alarm` can be the monitor
 * that keeps this region. */
bool sampler_may_wake_at(const struct region_header *header, uint32_t alarm);

/* The region's time for a reading of that clock, which is no earlier than its last sample. */
uint64_t sampler_time_of(const struct region_header *header, uint32_t clock);

#endif
