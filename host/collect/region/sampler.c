#include "host/collect/region/sampler.h"

#include "base/array.h"

/* A busy node's monitor brings its time up to date after this many periods or ticks, at most. */
enum { CHORE_PERIODS = 64, CHORE_TICKS = 1000000 };

struct sampler_tables sampler_find_tables(const struct region_header *header)
{
    const struct vpmt_sampler *sampler = &header->sampler;
    const uint32_t slots = sampler->place_slots, place_bytes = sizeof(struct vpmt_sampled_place);
    const uint64_t size = (uint64_t)slots * place_bytes + slots / 2 * 4ULL;
    if (slots < 2 || slots & (slots - 1) ||
        !region_holds(header, VPMT_SAMPLER_TABLES, size + VPMT_SAMPLER_SPARE_BYTES))
        return (struct sampler_tables){0};
    return (struct sampler_tables){
        {VPMT_SAMPLER_TABLES, MIN(sampler->places, slots) * place_bytes},
        {VPMT_SAMPLER_TABLES + slots * place_bytes, MIN(sampler->wakes, slots / 2) * 4},
        {VPMT_SAMPLER_TABLES + (uint32_t)size, VPMT_SAMPLER_SPARE_BYTES}};
}

/* Jitter adds up to a quarter. */
uint32_t sampler_longest_step(const struct region_header *header)
{
    const uint64_t period = MAX(header->config.sample_period, header->sampler.longest_period);
    const bool has_jitter = header->config.options & VPMT_HAS_SAMPLER;
    return (uint32_t)MIN(period + (has_jitter ? period / 4 : 0) + 1, INT32_MAX);
}

bool sampler_saw_work(const struct region_header *header)
{
    return header->config.options & VPMT_HAS_SAMPLER && header->wait_count == 0 && !header->frozen;
}

bool sampler_may_wake_at(const struct region_header *header, uint32_t alarm)
{
    const uint64_t step = sampler_longest_step(header);
    const uint64_t lag = sampler_saw_work(header) ? MIN(CHORE_PERIODS * step, CHORE_TICKS) : 0;
    return header->config.sample_period && !header->frozen &&
           alarm + header->sampler.shift - (uint32_t)header->now <= lag + step + 1;
}

uint64_t sampler_time_of(const struct region_header *header, uint32_t clock)
{
    return header->now + (uint32_t)(clock + header->sampler.shift - (uint32_t)header->now);
}
