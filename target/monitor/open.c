/* Lays a region out: the header, the sections of the logs, any others, and each log's ring and
 * checkpoints in turn. The events take the top. A short run thus touches few pages. */
#include "internal.h"

#include <stddef.h>

#define AT(field) ((uint32_t)offsetof(struct vpmt_region, field))
#define BYTES_FOR_SITE 512U
#define MOST_SITES 4096U
#define PROCESSOR_CHECKPOINT VPMT_CHECKPOINT_BYTES(1)
#define LINK_CHECKPOINT VPMT_CHECKPOINT_BYTES(VPMT_BANK_LANES)

/* Of a log's share of the region. */
#define BYTES_FOR_SEGMENT 4096U
#define LEAST_SEGMENTS 2U

/* The overview takes about a sixth of the processor's share and a sixteenth of any other, and more
 * of a small one. With fewer slots, a checkpoint would be replaced while its words are still there.
 */
#define OVERVIEW_BONUS 1024U
#define LEAST_OVERVIEW_SHARE 400U
#define LEAST_SLOTS 3U

static VPMT_SHARED void clear(vpmt_monitor *monitor, uint32_t from, uint32_t to)
{
    for (; from < to; from += 4)
        *vpmt_word(monitor, from) = 0;
}

/* The words lie before their check. */
static VPMT_SHARED void guard(struct vpmt_check *check, uint32_t count)
{
    check->before = check->after = vpmt_sum_of((uint32_t *)check - count, count);
}

VPMT_APART uint32_t vpmt_lay_out_log(vpmt_monitor *monitor, struct vpmt_log *log,
                                     uint32_t checkpoint_bytes, uint32_t from, uint32_t share)
{
    struct vpmt_layout *layout = &log->layout;
    const uint32_t segments = share / BYTES_FOR_SEGMENT + LEAST_SEGMENTS;
    uint32_t slots = (share + OVERVIEW_BONUS) / (checkpoint_bytes * checkpoint_bytes / 8) | 1;
    if (slots < LEAST_SLOTS || share < LEAST_OVERVIEW_SHARE)
        slots = 0;
    const uint32_t more = (segments - LEAST_SEGMENTS + slots) * checkpoint_bytes;
    const uint32_t start = (from + 4) & ~7U;
    const uint32_t segment = (share - more - 4) / segments & ~7U;
    layout->segments = segments;
    layout->slots = slots;
    layout->checkpoint_bytes = checkpoint_bytes;
    layout->start = log->head = start;
    layout->end = layout->checkpoints = start + segments * segment;
    layout->segment = segment;
    layout->salt = log->check = monitor->run;
    log->limit = start + segment;
    log->stride = slots & 1;
    log->since = monitor->now.low;
    layout->seal = vpmt_sum_of(layout, sizeof *layout / 4 - 1);
    return layout->end + (segments + slots) * checkpoint_bytes;
}

static inline void lay_out_events(vpmt_monitor *monitor, uint32_t size)
{
    struct vpmt_event_log *events = &vpmt_header(monitor)->events;
    const uint32_t top = monitor->config.size & ~3U, wanted = size / BYTES_FOR_SITE + 1;
    const uint32_t site_count = wanted < MOST_SITES ? wanted : MOST_SITES;
    const uint32_t sites = top - site_count * (uint32_t)sizeof(struct vpmt_site);
    events->head = events->start = top - size;
    events->end = events->sites = sites;
    events->record_bytes = sizeof(struct vpmt_event);
    events->site_count = site_count;
    guard(&events->check, VPMT_EVENT_LOG_WORDS);
    clear(monitor, sites, top);
}

static inline uint32_t section_of_other_log(uint32_t number)
{
    return (uint32_t)(sizeof(struct vpmt_region) + number * sizeof(struct vpmt_bank));
}

/* Gives a section to each log after the first two that is wanted and fits. */
static inline void add_other_logs(vpmt_monitor *monitor)
{
    const uint32_t wanted = vpmt_logs_for(monitor->config.links, monitor->config.buses);
    const uint32_t most = monitor->config.size / VPMT_LEAST_LOG_BYTES - VPMT_FIRST_OTHER_LOG;
    for (uint32_t index = VPMT_FIRST_OTHER_LOG, count = 0; index < VPMT_LOGS && count < most;
         index++) {
        if (wanted >> index & 1) {
            monitor->directory[VPMT_SECTION_LOGS + index] = section_of_other_log(count);
            clear(monitor, section_of_other_log(count), section_of_other_log(count + 1));
            count++;
        }
    }
}

/* Begins a run. The caller has cleared the magic word, the facts and the logs. */
static void begin(vpmt_monitor *monitor, uint32_t last_run)
{
    struct vpmt_region *region = vpmt_header(monitor);
    vpmt_set_now(monitor, vpmt_port_clock(monitor));
    vpmt_fence();
    region->opened = region->now;
    region->period_check = region->period_start = region->now.low;
    region->run = last_run + 1;
    uint32_t others = 0, banks = 1;
    for (uint32_t index = VPMT_FIRST_OTHER_LOG; index < VPMT_LOGS; index++) {
        const uint32_t has_log = vpmt_find_log(monitor, index) != 0;
        region->more_logs |= has_log << index;
        others += has_log;
        banks += has_log && index == VPMT_LINK_LOG(index / 2);
    }
    uint32_t from = section_of_other_log(others) + region->more_bytes;
    uint32_t spare = region->config.size - from -
                     LEAST_SEGMENTS * (PROCESSOR_CHECKPOINT + (1 + others) * LINK_CHECKPOINT);
    if (region->config.options & VPMT_EVENTS)
        lay_out_events(monitor, spare = spare / 8 * 4);
    /* The processor switches for the transfers of every bank, and has the larger overview. */
    const uint32_t share = (spare - spare / 16) / (banks + 1 + others);
    spare = banks * share + spare / 16;
    from = vpmt_lay_out_log(monitor, &region->processor.log, PROCESSOR_CHECKPOINT, from, spare);
    from = vpmt_lay_out_log(monitor, &region->first_bank.log, LINK_CHECKPOINT, from, share);
    for (uint32_t index = VPMT_FIRST_OTHER_LOG; index < VPMT_LOGS; index++)
        if (vpmt_find_log(monitor, index))
            from = vpmt_lay_out_log(monitor, vpmt_find_log(monitor, index), LINK_CHECKPOINT, from,
                                    share);
    guard(&region->traffic_check, sizeof region->traffic / 4);
    guard(&region->facts_check, VPMT_FACTS_WORDS);
    vpmt_fence();
    monitor->magic = VPMT_MAGIC;
}

static inline void keep_after_reset(vpmt_monitor *monitor)
{
    if (!monitor->frozen)
        vpmt_close_logs(monitor, VPMT_FROZEN_BY_RESET, monitor->now.low);
    vpmt_set_fact(monitor, &monitor->reset_count, monitor->reset_count + 1);
    vpmt_set_now(monitor, vpmt_port_clock(monitor));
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
        /* Re-arming only counts on, so that nodes which share an identity go on sharing one. */
        const uint32_t run = monitor->run + vpmt_port_clock(monitor) / 2;
        clear(monitor, 0, sizeof *monitor);
        monitor->version = VPMT_REGION_VERSION;
        monitor->header_bytes = AT(processor);
        monitor->check = check;
        vpmt_copy_words(&monitor->config, config, sizeof *config / 4);
        monitor->directory[VPMT_SECTION_LOGS + VPMT_PROCESSOR_LOG] = AT(processor);
        monitor->directory[VPMT_SECTION_LOGS + VPMT_LINK_LOG(0)] = AT(first_bank);
        if (VPMT_LOGS > VPMT_FIRST_OTHER_LOG)
            add_other_logs(monitor);
        begin(monitor, run);
    }
    vpmt_port_unlock(saved);
    return monitor;
}

void vpmt_monitor_rearm(vpmt_monitor *monitor)
{
    const uint32_t saved = vpmt_port_lock();
    const uint32_t run = monitor->run;
    monitor->magic = monitor->ticks = 0;
    clear(monitor, AT(collected), AT(config));
    clear(monitor, AT(processor), AT(first_bank.samples));
    for (uint32_t index = VPMT_FIRST_OTHER_LOG; index < VPMT_LOGS; index++) {
        const uint32_t section = monitor->directory[VPMT_SECTION_LOGS + index];
        if (section)
            clear(monitor, section, section + (uint32_t)offsetof(struct vpmt_bank, samples));
    }
    for (uint32_t link = 0; link < VPMT_BANKS * VPMT_BANK_LINKS; link++) {
        volatile struct vpmt_sample *samples = vpmt_samples_of(monitor, link);
        if (samples) {
            vpmt_copy_words(&samples[VPMT_SYNC_BEFORE], &samples[VPMT_SYNC_AFTER],
                            sizeof *samples / 4);
            samples[VPMT_SYNC_AFTER].round_trip = 0;
        }
    }
    begin(monitor, run);
    vpmt_port_unlock(saved);
}
