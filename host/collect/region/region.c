#include "host/collect/region/region.h"

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

bool region_holds(const struct region_header *header, uint32_t offset, uint64_t size)
{
    return offset % 4 == 0 && offset >= offsetof(struct vpmt_region, config) &&
           offset + size <= header->config.size;
}

static bool events_fit(const struct region_header *header)
{
    const struct vpmt_event_log *log = &header->events;
    if (!(header->config.options & VPMT_EVENTS) || header->damage & DAMAGED_EVENTS)
        return log->head == 0;
    return log->start < log->end && region_holds(header, log->start, log->end - log->start) &&
           log->record_bytes >= sizeof(struct vpmt_event) && log->record_bytes % 4 == 0 &&
           log->head >= log->start && (uint64_t)log->head + log->record_bytes <= log->end &&
           (log->head - log->start) % log->record_bytes == 0 &&
           region_holds(header, log->sites, (uint64_t)log->site_count * sizeof(struct vpmt_site));
}

bool region_check_layout(const struct region_header *header, struct error *error)
{
    if (header->config.clock_hz == 0)
        return fail(error, "its clock_hz is 0; set it in the firmware's vpmt_config");
    if (header->is_damaged || !header->first_logs[0].lanes || !header->first_logs[1].lanes ||
        !events_fit(header) || header->status > VPMT_HALTED ||
        header->frozen > VPMT_FROZEN_BY_RESET || header->wait_count > VPMT_WAITS)
        return fail(error, "its region's header is damaged; " REGION_OVERWRITTEN);
    return true;
}

bool region_headers_match(const struct region_header *one, const struct region_header *other)
{
    bool match = memcmp(&one->config, &other->config, sizeof one->config) == 0 &&
                 one->run == other->run && one->status == other->status &&
                 one->frozen == other->frozen && one->opened == other->opened &&
                 one->started == other->started && one->finished == other->finished &&
                 one->frozen_at == other->frozen_at && one->events.head == other->events.head;
    for (size_t i = 0; i < COUNT_OF(one->first_logs); i++) {
        const struct region_log *a = &one->first_logs[i], *b = &other->first_logs[i];
        match &= a->head == b->head && a->cursor == b->cursor && a->count == b->count;
    }
    return match;
}

struct region_log region_read_log(const struct region *region, uint32_t index)
{
    const struct region_header *header = &region->header;
    return index < COUNT_OF(header->first_logs) ? header->first_logs[index]
                                                : header->format->read_log(region, index);
}

uint32_t region_log_used(const struct region_log *log, uint32_t tail)
{
    /* A monitor that folds its oldest words leaves the cursor at the head of a full ring. */
    const bool is_empty = log->head == tail && (log->segment || tail == log->start);
    if (log->head > tail || is_empty)
        return log->head - tail;
    return log->end - tail + log->head - log->start;
}

uint32_t region_links(const struct region_header *header)
{
    uint32_t links = 0;
    for (uint32_t bank = 0; header->logs >> VPMT_LINK_LOG(bank); bank++)
        if (header->logs >> VPMT_LINK_LOG(bank) & 1)
            links |= ((1U << VPMT_BANK_LINKS) - 1) << bank * VPMT_BANK_LINKS;
    return links;
}

struct clock_sample region_neighbour(const struct region *region, uint32_t link)
{
    struct clock_sample sample = {0};
    if (region_links(&region->header) >> link & 1) {
        region->header.format->read_sample(region, link, VPMT_SYNC_AFTER, &sample);
        if (!sample.round_trip)
            region->header.format->read_sample(region, link, VPMT_SYNC_BEFORE, &sample);
    }
    return sample;
}

void region_set_aside(const struct region *region)
{
    if (region->mapped)
        file_set_aside(region->mapped, region->header.config.size);
}

uint32_t region_word(const struct region *region, uint32_t offset)
{
    uint32_t word;
    memcpy(&word, region->bytes + offset, sizeof word);
    return word;
}

struct region_text region_text_of(const char *field, size_t size)
{
    struct region_text copy;
    const bool is_full = !memchr(field, '\0', size);
    snprintf(copy.text, sizeof copy.text, "%.*s%s",
             (int)(is_full ? text_whole_size(field, size) : size), field,
             is_full ? TEXT_ELLIPSIS : "");
    return copy;
}

struct region_text region_text_end_of(const char *field, size_t size)
{
    struct region_text copy;
    const bool is_full = !memchr(field, '\0', size);
    const char *start = is_full ? text_skip_cut(field) : field;
    snprintf(copy.text, sizeof copy.text, "%s%.*s", is_full ? TEXT_ELLIPSIS : "",
             (int)(field + size - start), start);
    return copy;
}
