#include "sim/transputer/own_monitor.h"

#include "sim/transputer/memory.h"

#include <stddef.h>
#include <vpmt/region_v1.h>

/* A monitor starts with its program, so a search of all memory need not be repeated for ever. */
#define MOST_SEARCHES 32U

struct own_monitor own_monitor_find(const struct cpu *cpu)
{
    for (int64_t at = cpu->size - VPMT_MIN_RESERVE; at >= 0; at -= 4) {
        const struct vpmt_v1_region *region = (const void *)(cpu->memory + at);
        if (region->magic != VPMT_MAGIC ||
            region->check != vpmt_hash(region->config, sizeof region->config))
            continue;
        struct vpmt_config config = {0};
        memcpy(&config, region->config, sizeof region->config);
        const struct vpmt_sampler *sampler = (const void *)(cpu->memory + at + VPMT_SAMPLER_AT);
        if (config.size >= VPMT_MIN_RESERVE && config.size <= cpu->size - at)
            return (struct own_monitor){cpu->memory + at, config.size, config.id,
                                        config.options & VPMT_HAS_SAMPLER ? sampler->watchdog
                                                                          : NOT_PROCESS};
    }
    return (struct own_monitor){.watchdog = NOT_PROCESS};
}

void own_monitor_notice(struct cpu *cpu)
{
    if (cpu->sampler || cpu->monitor_searches == MOST_SEARCHES ||
        load(cpu, slot(cpu->r.w, VPMT_T_SLOT_STATE)) != VPMT_T_WAITING ||
        load(cpu, VPMT_T_TIMER_QUEUES) == NOT_PROCESS)
        return;
    cpu->monitor_searches++;
    cpu->sampler = own_monitor_find(cpu).region ? cpu->r.w : 0;
}
