#include "host/collect/decode/event_log.h"

#include <string.h>

static uint32_t ring_records(const struct vpmt_event_log *log)
{
    return (log->end - log->start) / log->record_bytes;
}

uint32_t event_log_count(const struct region *region)
{
    const struct vpmt_event_log *log = &region->header.events;
    if (!log->head)
        return 0;
    return log->full ? ring_records(log) - 1 : (log->head - log->start) / log->record_bytes;
}

const uint8_t *event_log_record(const struct region *region, uint32_t number)
{
    const struct vpmt_event_log *log = &region->header.events;
    const uint32_t oldest = log->full ? (log->head - log->start) / log->record_bytes + 1 : 0;
    return region->bytes + log->start + (oldest + number) % ring_records(log) * log->record_bytes;
}

struct vpmt_event event_log_read(const struct region *region, uint32_t number)
{
    struct vpmt_event event;
    memcpy(&event, event_log_record(region, number), sizeof event);
    return event;
}

uint32_t event_log_site_count(const struct region *region)
{
    return region->header.events.head ? region->header.events.site_count : 0;
}

const struct vpmt_site *event_log_sites(const struct region *region)
{
    return (const void *)(region->bytes + region->header.events.sites);
}
