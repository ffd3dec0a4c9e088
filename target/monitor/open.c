/* Lays a region out: header, cursors and rings from the bottom, and the rest from the top. */
#include "internal.h"

#include <stddef.h>

#define PROCESSOR_CHECKPOINT VPMT_CHECKPOINT_BYTES(1)
#define LINK_CHECKPOINT VPMT_CHECKPOINT_BYTES(8)
#define PROCESSOR_CURSORS ((uint32_t)sizeof(struct vpmt_region))
#define LINK_CURSORS (PROCESSOR_CURSORS + 2 * PROCESSOR_CHECKPOINT)
#define CURSORS_END (LINK_CURSORS + 2 * LINK_CHECKPOINT)
#define WHOLE_BLOCKS(bytes) ((bytes) & ~(VPMT_BLOCK_BYTES - 1))
#define RINGS WHOLE_BLOCKS(CURSORS_END + VPMT_BLOCK_BYTES - 1)
#define MOST_SITES 4096U

static VPMT_SHARED void clear(vpmt_monitor *monitor, uint32_t from, uint32_t to)
{
    for (; from < to; from += 4)
        *vpmt_word(monitor, from) = 0;
}

/* Takes the upper half of what lies below `top`, and returns the new top. */
static uint32_t lay_out_events(struct vpmt_region *region, uint32_t top)
{
    struct vpmt_event_log *events = &region->events;
    const uint32_t site_count = top >> 10 < MOST_SITES ? top >> 10 : MOST_SITES;
    const uint32_t sites = top - site_count * (uint32_t)sizeof(struct vpmt_site);
    const uint32_t start = WHOLE_BLOCKS((RINGS + top) / 2 + VPMT_BLOCK_BYTES - 1);
    clear(region, sites, top);
    events->head = start;
    events->start = start;
    events->end = sites;
    events->record_bytes = sizeof(struct vpmt_event);
    events->sites = sites;
    events->site_count = site_count;
    return start;
}

static VPMT_SHARED void begin_log(struct vpmt_region *region, struct vpmt_log *log, uint32_t start,
                                  uint32_t cursors)
{
    struct vpmt_checkpoint *cursor = vpmt_draft(region, cursors);
    cursor->time = region->now;
    cursor->tail = log->head = log->start = log->seen = start;
    log->cursor = log->cursors = cursors;
    log->stride = 1;
    log->since = region->now.low;
}

/* Lays out a new log. The caller has cleared the magic word, the logs and their cursors. */
static void begin(vpmt_monitor *monitor)
{
    struct vpmt_region *region = vpmt_draft(monitor, 0);
    vpmt_fence();
    struct vpmt_log *processor = &region->logs[VPMT_PROCESSOR_LOG];
    struct vpmt_log *links = &region->logs[VPMT_LINK_LOG];
    const uint32_t size = region->config.size;
    uint32_t top = size & ~3U;
    processor->slots = size >> 9 | 1;
    processor->overview = top -= processor->slots * PROCESSOR_CHECKPOINT;
    links->slots = size >> 12 | 1;
    links->overview = top -= links->slots * LINK_CHECKPOINT;
    if (region->config.options & VPMT_EVENTS)
        top = lay_out_events(region, top);
    processor->end = WHOLE_BLOCKS((RINGS + top) / 2);
    links->end = WHOLE_BLOCKS(top);
    begin_log(region, links, processor->end, LINK_CURSORS);
    begin_log(region, processor, RINGS, PROCESSOR_CURSORS);
    region->opened = region->now;
    vpmt_fence();
    monitor->magic = VPMT_MAGIC;
}

static void keep_after_reset(vpmt_monitor *monitor)
{
    if (!monitor->frozen) {
        vpmt_wide_set(&monitor->frozen_at, vpmt_wide_get(&monitor->now));
        vpmt_close_logs(monitor, VPMT_FROZEN_BY_RESET);
    }
    monitor->reset_count++;
    vpmt_stamp(monitor, &monitor->now);
}

vpmt_monitor *vpmt_monitor_open(void *memory, const struct vpmt_config *config)
{
    vpmt_monitor *monitor = memory;
    const uint32_t check = vpmt_config_check(config);
    const uint32_t saved = vpmt_port_lock();
    if (monitor->magic == VPMT_MAGIC && monitor->version == VPMT_REGION_VERSION &&
        monitor->check == check && !monitor->collected) {
        keep_after_reset(monitor);
    } else {
        clear(monitor, 0, CURSORS_END);
        monitor->version = VPMT_REGION_VERSION;
        monitor->header_bytes = sizeof *monitor;
        monitor->check = check;
        vpmt_copy_record(&monitor->config, config, sizeof *config);
        vpmt_stamp(monitor, &monitor->now);
        begin(monitor);
    }
    vpmt_port_unlock(saved);
    return monitor;
}

void vpmt_monitor_rearm(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    vpmt_advance(monitor, vpmt_port_clock(monitor));
    monitor->magic = 0;
    clear(monitor, offsetof(struct vpmt_region, ticks), offsetof(struct vpmt_region, neighbours));
    clear(monitor, PROCESSOR_CURSORS, CURSORS_END);
    for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++) {
        volatile uint32_t *before = &monitor->neighbours[link].samples[VPMT_SYNC_BEFORE].round_trip;
        const uint32_t words = sizeof(struct vpmt_sample) / 4;
        for (uint32_t i = 0; i < words; i++) {
            before[i] = before[words + i];
            before[words + i] = 0;
        }
    }
    begin(monitor);
    vpmt_port_unlock(saved);
}
