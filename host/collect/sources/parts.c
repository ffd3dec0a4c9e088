#include "host/collect/sources/parts.h"

#include "base/array.h"
#include "host/collect/region/profile.h"
#include "host/collect/region/sampler.h"
#include "host/collect/region/stacks.h"
#include "host/collect/region/tasks.h"

#include <string.h>

struct part parts_events(const struct region_header *header)
{
    const struct vpmt_event_log *log = &header->events;
    if (!log->head)
        return (struct part){0, 0};
    const uint32_t size = (log->full ? log->end : log->head) - log->start;
    return (struct part){log->start, size - size % log->record_bytes};
}

struct log_parts parts_of_log(const struct region *region, uint32_t index)
{
    const struct region_log log = region_read_log(region, index);
    struct log_parts parts = {{[2] = log.recent, log.overview}};
    const uint32_t tail = log.cursor ? region_word(region, log.cursor) : log.start;
    if (tail < log.start || tail >= log.end || tail % 4 != 0)
        return parts; /* the decoder will say that it is damaged */
    const uint32_t used =
        log.has_wrapped && !log.cursor ? log.end - log.start : region_log_used(&log, tail);
    const uint32_t before_end = MIN(used, log.end - tail);
    parts.items[0] = (struct part){tail, before_end};
    parts.items[1] = (struct part){log.start, used - before_end};
    return parts;
}

struct log_parts parts_of_tasks(const struct region *region)
{
    struct region_tasks tasks;
    return region_read_tasks(region, &tasks, &(uint32_t){0})
               ? (struct log_parts){{tasks.table, tasks.objects, tasks.words}}
               : (struct log_parts){0};
}

static struct part head_at(const struct region_header *header, uint32_t offset, uint32_t size)
{
    return region_holds(header, offset, size) ? (struct part){offset, size} : (struct part){0, 0};
}

struct log_parts parts_of_places(const struct region *region)
{
    const struct region_header *header = &region->header;
    const uint32_t stacks_at = region->image.path ? header->stacks : 0;
    struct region_profile profile;
    struct region_stacks stacks;
    if (!region_read_profile(region, &profile, &(uint32_t){0}))
        profile = (struct region_profile){0};
    if (!stacks_at || !region_read_stacks(region, &stacks))
        stacks = (struct region_stacks){0};
    return (struct log_parts){{head_at(header, header->profile, sizeof profile.head), profile.table,
                               profile.kept, head_at(header, stacks_at, sizeof stacks.head),
                               stacks.table, stacks.copies, stacks.kept}};
}

static struct part beyond_front(struct part part)
{
    const uint32_t known =
        MIN(part.size, REGION_FRONT_BYTES - MIN(part.offset, REGION_FRONT_BYTES));
    return (struct part){part.offset + known, part.size - known};
}

bool parts_read_all(struct raw_regions *raw, struct region *region, const void *front,
                    bool (*read)(void *context, uint8_t *bytes, struct part part), void *context)
{
    const struct region_header *header = &region->header;
    uint8_t *bytes = raw_regions_allocate(raw, header->config.size);
    if (!bytes)
        return false;
    region->bytes = memcpy(bytes, front, REGION_FRONT_BYTES);
    bool ok = read(context, bytes, beyond_front(header->sections));
    for_each_link (index, header->logs) {
        const struct log_parts parts = parts_of_log(region, index);
        for (size_t i = 0; ok && i < COUNT_OF(parts.items); i++)
            ok = read(context, bytes, beyond_front(parts.items[i]));
    }
    const struct log_parts tasks = parts_of_tasks(region);
    for (size_t i = 0; ok && i < COUNT_OF(tasks.items); i++)
        ok = read(context, bytes, beyond_front(tasks.items[i]));
    const struct sampler_tables samples = sampler_find_tables(header);
    ok = ok && read(context, bytes, beyond_front(samples.places)) &&
         read(context, bytes, beyond_front(samples.wakes));
    const struct part sites = {header->events.sites,
                               header->events.site_count * (uint32_t)sizeof(struct vpmt_site)};
    return ok && read(context, bytes, beyond_front(parts_events(header))) &&
           (!header->events.head || read(context, bytes, beyond_front(sites)));
}

bool parts_read_places(const struct region *region,
                       bool (*read)(void *context, uint8_t *bytes, struct part part), void *context)
{
    struct log_parts known = {0};
    bool ok = true;
    for (int round = 0; round < PARTS_OF_PLACES_ROUNDS; round++) {
        const struct log_parts parts = parts_of_places(region);
        for (size_t i = 0; ok && i < COUNT_OF(parts.items); i++)
            if (known.items[i].size == 0)
                ok = read(context, (uint8_t *)region->bytes, beyond_front(parts.items[i]));
        known = parts;
    }
    return ok;
}
