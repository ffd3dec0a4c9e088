#include "host/collect/sources/region.h"

#include "base/file.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* No version's header is outside these; a lone magic word, as in the firmware's code, is. */
enum { LEAST_HEADER = 256, MOST_HEADER = 65536, MOST_VERSION = 255 };

enum region_kind region_identify(const uint8_t *bytes, size_t size, struct error *error)
{
    struct vpmt_region header = {0};
    memcpy(&header, bytes, size < sizeof header ? size : sizeof header);
    if (header.magic != VPMT_MAGIC || header.version == 0 || header.version > MOST_VERSION ||
        header.header_bytes < LEAST_HEADER || header.header_bytes > MOST_HEADER)
        return REGION_NONE;
    if (header.version > VPMT_REGION_VERSION)
        error_format(
            error, "it has format version %" PRIu32 ", and this VPMT reads up to %u; upgrade VPMT",
            header.version, VPMT_REGION_VERSION);
    else if (size < sizeof header)
        error_format(error, "it is cut short within its header; dump the whole reserve");
    else if (header.check != vpmt_config_check(&header.config) ||
             header.config.size < VPMT_MIN_RESERVE || header.config.size > VPMT_MAX_RESERVE)
        error_format(error, "its header is damaged; collect again, and check that the program "
                            "does not write into the reserve");
    else
        return REGION_FOUND;
    return REGION_UNREADABLE;
}

uint32_t log_lanes(enum vpmt_log_index log)
{
    return log == VPMT_LINK_LOG ? 2 * VPMT_BANK_LINKS : 1;
}

uint32_t log_slots_used(const struct vpmt_log *log)
{
    return log->stride == 1 ? log->slot : log->slots;
}

static bool fits(const struct vpmt_region *header, uint32_t offset, uint64_t size)
{
    return offset % 4 == 0 && offset >= sizeof *header && offset + size <= header->config.size;
}

static bool log_fits(const struct vpmt_region *header, enum vpmt_log_index index)
{
    const struct vpmt_log *log = &header->logs[index];
    const uint64_t checkpoint = VPMT_CHECKPOINT_BYTES(log_lanes(index));
    const uint32_t head = log->head & ~VPMT_HEAD_FROZEN;
    return log->start < log->end && fits(header, log->start, log->end - log->start) &&
           (log->start | log->end) % VPMT_BLOCK_BYTES == 0 && head % 4 == 0 && head >= log->start &&
           head <= log->end && fits(header, log->cursors, 2 * checkpoint) &&
           (log->cursor == log->cursors || log->cursor == log->cursors + checkpoint) &&
           fits(header, log->overview, log->slots * checkpoint) && log->slot < log->slots &&
           (!log->full || header->config.options & VPMT_MODE_STOP);
}

static bool events_fit(const struct vpmt_region *header)
{
    const struct vpmt_event_log *log = &header->events;
    if (!(header->config.options & VPMT_EVENTS))
        return log->head == 0;
    return log->start < log->end && fits(header, log->start, log->end - log->start) &&
           log->record_bytes >= sizeof(struct vpmt_event) && log->record_bytes % 4 == 0 &&
           log->head >= log->start && (uint64_t)log->head + log->record_bytes <= log->end &&
           (log->head - log->start) % log->record_bytes == 0 &&
           fits(header, log->sites, (uint64_t)log->site_count * sizeof(struct vpmt_site));
}

/* A tick notes the head in `seen`, and the end of a block clears that. */
static bool head_agrees(const struct vpmt_log *log)
{
    return log->seen == 0 || (log->head & ~VPMT_HEAD_FROZEN) - log->seen <= VPMT_BLOCK_BYTES;
}

/* The header has no checksum, but a monitor leaves only some combinations of its fields. */
static bool fields_agree(const struct vpmt_region *header)
{
    if (header->config.sample_period) /* a sampler is a monitor of its own */
        return true;
    const bool was_reset = header->reset_count > 0;
    return head_agrees(&header->logs[VPMT_PROCESSOR_LOG]) &&
           head_agrees(&header->logs[VPMT_LINK_LOG]) &&
           (header->status != VPMT_HALTED || header->frozen == VPMT_FROZEN_BY_PROGRAM) &&
           (header->status != VPMT_BOOTING || was_reset || !vpmt_wide_get(&header->finished)) &&
           (header->frozen != VPMT_FROZEN_BY_RESET || was_reset) &&
           (!was_reset || header->config.options & VPMT_CONTINUE_ON_RESET ||
            (header->frozen && !(header->config.options & VPMT_SIMULATED)));
}

bool region_check_layout(const struct vpmt_region *header, struct error *error)
{
    if (header->config.clock_hz == 0)
        return fail(error, "its clock_hz is 0; set it in the firmware's vpmt_config");
    if (!log_fits(header, VPMT_PROCESSOR_LOG) || !log_fits(header, VPMT_LINK_LOG) ||
        !events_fit(header) || header->status > VPMT_HALTED ||
        header->frozen > VPMT_FROZEN_BY_RESET || header->wait_count > VPMT_WAITS ||
        !fields_agree(header))
        return fail(error, "its region's header is damaged; check that the program does not write "
                           "into the reserve");
    return true;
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
