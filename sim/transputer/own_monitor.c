#include "sim/transputer/own_monitor.h"

#include "sim/transputer/memory.h"

#include <stddef.h>
#include <vpmt/region_v1.h>

/* A monitor starts with its program, so a search of all memory need not be repeated for ever. */
#define MOST_SEARCHES 32U

static bool is_at(const struct cpu *cpu, uint32_t at, struct own_monitor *monitor)
{
    const struct vpmt_v1_region *region = (const void *)(cpu->memory + at);
    if (region->magic != VPMT_MAGIC ||
        region->check != vpmt_hash(region->config, sizeof region->config))
        return false;
    struct vpmt_config config = {0};
    memcpy(&config, region->config, sizeof region->config);
    if (config.size < VPMT_MIN_RESERVE || config.size > cpu->size - at)
        return false;
    const struct vpmt_sampler *sampler = (const void *)(cpu->memory + at + VPMT_SAMPLER_AT);
    *monitor =
        (struct own_monitor){cpu->memory + at, config.size, config.id,
                             config.options & VPMT_HAS_SAMPLER ? sampler->watchdog : NOT_PROCESS};
    return true;
}

struct own_monitor own_monitor_find(struct cpu *cpu)
{
    struct own_monitor monitor = {.watchdog = NOT_PROCESS};
    if (cpu->monitor_at && is_at(cpu, cpu->monitor_at, &monitor))
        return monitor;
    int64_t at = (int64_t)cpu->size - VPMT_MIN_RESERVE;
    while (at >= 0 && !is_at(cpu, (uint32_t)at, &monitor))
        at -= 4;
    cpu->monitor_at = (uint32_t)MAX(at, 0);
    return monitor;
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
