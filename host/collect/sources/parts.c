#include "host/collect/sources/parts.h"

#include "base/array.h"

#include <string.h>
#include <vpmt/wire.h>

struct part parts_cursor(const struct vpmt_region *header, enum vpmt_log_index log)
{
    return (struct part){header->logs[log].cursor, VPMT_CHECKPOINT_BYTES(log_lanes(log))};
}

struct part parts_events(const struct vpmt_region *header)
{
    const struct vpmt_event_log *log = &header->events;
    if (!log->head)
        return (struct part){0, 0};
    const uint32_t size = (log->full ? log->end : log->head) - log->start;
    return (struct part){log->start, size - size % log->record_bytes};
}

struct parts parts_of_logs(const struct vpmt_region *header, const uint8_t *bytes)
{
    struct parts parts = {0};
    struct part *next = parts.items;
    for (enum vpmt_log_index index = VPMT_PROCESSOR_LOG; index <= VPMT_LINK_LOG; index++) {
        const struct vpmt_log *log = &header->logs[index];
        const uint32_t checkpoint = VPMT_CHECKPOINT_BYTES(log_lanes(index));
        *next++ = (struct part){log->overview, log_slots_used(log) * checkpoint};
        const uint32_t tail = vpmt_get32(bytes + log->cursor);
        if (tail < log->start || tail >= log->end || tail % VPMT_BLOCK_BYTES != 0)
            continue; /* the decoder will say that it is damaged */
        const uint32_t used = vpmt_log_used(log, tail), before_end = MIN(used, log->end - tail);
        *next++ = (struct part){tail, before_end};
        *next++ = (struct part){log->start, used - before_end};
    }
    *next = parts_events(header);
    return parts;
}

const uint8_t *parts_read_all(struct raw_regions *raw, const struct vpmt_region *header,
                              bool (*read)(void *context, uint8_t *bytes, struct part part),
                              void *context)
{
    uint8_t *bytes = raw_regions_allocate(raw, header->config.size);
    if (!bytes)
        return NULL;
    memcpy(bytes, header, sizeof *header);
    bool ok = read(context, bytes, parts_cursor(header, VPMT_PROCESSOR_LOG)) &&
              read(context, bytes, parts_cursor(header, VPMT_LINK_LOG));
    const struct parts parts = parts_of_logs(header, bytes);
    for (size_t i = 0; ok && i < COUNT_OF(parts.items); i++)
        ok = read(context, bytes, parts.items[i]);
    const struct part sites = {header->events.sites,
                               header->events.site_count * (uint32_t)sizeof(struct vpmt_site)};
    return ok && (!header->events.head || read(context, bytes, sites)) ? bytes : NULL;
}
