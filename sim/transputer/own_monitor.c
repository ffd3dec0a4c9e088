#include "sim/transputer/own_monitor.h"

#include <stdio.h>
#include <string.h>
#include <vpmt/region_v1.h>

static const struct vpmt_v1_region *find_region(const struct cpu *cpu, struct vpmt_config *config)
{
    *config = (struct vpmt_config){0};
    for (int64_t at = cpu->size - VPMT_MIN_RESERVE; at >= 0; at -= 4) {
        const struct vpmt_v1_region *region = (const void *)(cpu->memory + at);
        if (region->magic != VPMT_MAGIC ||
            region->check != vpmt_hash(region->config, sizeof region->config))
            continue;
        memcpy(config, region->config, sizeof region->config);
        if (config->size >= VPMT_MIN_RESERVE && config->size <= cpu->size - at)
            return region;
    }
    config->size = 0;
    return NULL;
}

struct vpmt_config own_monitor_config(const struct cpu *cpu)
{
    struct vpmt_config config;
    find_region(cpu, &config);
    return config;
}

static void record_halt(struct vpmt_v1_region *region, const struct cpu *cpu)
{
    *(region->frozen ? &region->finished : &region->frozen_at) = region->now;
    snprintf(region->reason, sizeof region->reason, "%s", cpu->halt_reason);
    region->halt.address = cpu->r.i - 1;
    region->frozen = VPMT_FROZEN_BY_PROGRAM;
    region->status = VPMT_HALTED;
}

bool own_monitor_copy(const struct cpu *cpu, bool has_exited, struct arena *memory)
{
    struct vpmt_config config;
    const struct vpmt_v1_region *region = find_region(cpu, &config);
    struct vpmt_v1_region *copy =
        arena_take(memory, round_up(config.size, NETWORK_PAGE), NETWORK_PAGE);
    if (!region || !copy)
        return false;
    cpu->board->region = memcpy(copy, region, config.size);
    cpu->board->region_size = config.size;
    const bool can_halt =
        !copy->frozen || (copy->frozen == VPMT_FROZEN_BY_PROGRAM && copy->status == VPMT_STARTED);
    if (cpu->state == CPU_HALTED && can_halt) {
        record_halt(copy, cpu);
    } else if (cpu->state != CPU_HALTED && has_exited && !copy->frozen) {
        copy->finished = copy->now;
        copy->status = VPMT_FINISHED;
    }
    return true;
}
