/* The optional event log: a ring of fixed records, and a table of the texts that they name. */
#include "internal.h"

#define PART_SIZE ((uint32_t)sizeof(((struct vpmt_site *)0)->name))

static uint32_t hash_text(uint32_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = vpmt_hash_step(hash, (uint8_t)*text);
    return vpmt_hash_step(hash, 0);
}

/* The hash of a slot that is being filled. It is odd, so no other site replaces it. */
#define CLAIMED 1U

/* Takes the slot, unless an interrupt has done so since it was seen to hold `found`. */
static int claim(volatile struct vpmt_site *site, uint32_t found)
{
    const uint32_t saved = vpmt_port_lock();
    const int is_unchanged = site->hash == found;
    if (is_unchanged)
        site->hash = CLAIMED;
    vpmt_port_unlock(saved);
    return is_unchanged;
}

/* If no slot is free, a site replaces the continuation of a long name, which matters less. Only the
 * claim needs the lock: at worst, an interrupt gives the same site a second slot. */
uint32_t vpmt_find_site(vpmt_monitor *monitor, uint32_t hash, const char *name, const char *file,
                        uint32_t line)
{
    volatile struct vpmt_site *sites = vpmt_at(monitor, monitor->events.sites);
    const uint32_t count = monitor->events.site_count;
    uint32_t number, replaced = 0;
    do {
        number = 0;
        for (uint32_t probe = 0; probe < count && probe < VPMT_SITE_PROBES; probe++) {
            const uint32_t index = vpmt_site_slot(hash, line, probe, count);
            const uint32_t found = sites[index].hash;
            if (found == hash && sites[index].line == line)
                return index + 1;
            if (!found || hash & ~found & 1) {
                number = index + 1;
                replaced = found;
            }
            if (!found)
                break;
        }
    } while (number && !claim(&sites[number - 1], replaced));
    if (number) {
        volatile struct vpmt_site *site = &sites[number - 1];
        site->line = line;
        vpmt_copy_text(site->name, sizeof site->name, name);
        vpmt_copy_text_end(site->file, sizeof site->file, file);
        site->hash = hash;
    }
    return number;
}

/* Stores the rest of a long name. Each part has the file "+", since the simulator takes the line of
 * a site with no file for an address. */
static void keep_rest(vpmt_monitor *monitor, uint32_t hash, const char *name)
{
    for (uint32_t size = 1; *name++ && size < VPMT_NAME_PARTS * PART_SIZE; size++) {
        if (size % PART_SIZE == 0)
            vpmt_find_site(monitor, hash, name, "+", size / PART_SIZE);
    }
}

uint32_t vpmt_monitor_site(vpmt_monitor *monitor, const char *name, const char *file, uint32_t line)
{
    if (!monitor->events.site_count || monitor->frozen)
        return 0;
    const uint32_t hash = hash_text(hash_text(VPMT_MAGIC, name), file) | 1;
    const uint32_t site = vpmt_find_site(monitor, hash, name, file, line);
    if (site && name)
        keep_rest(monitor, hash - 1, name);
    return site;
}

/* The record at the head is never read, so it may be half written. */
static void append(vpmt_monitor *monitor, const struct vpmt_event *event)
{
    volatile struct vpmt_event_log *log = &monitor->events;
    volatile struct vpmt_event *record = vpmt_at(monitor, log->head);
    const uint32_t clock = vpmt_port_clock(monitor);
    record->time.low = clock;
    record->time.high = vpmt_wraps_at(monitor, clock);
    record->what = event->what;
    record->peer = event->peer;
    record->channel = event->channel;
    record->serial = event->serial;
    record->tag = event->tag;
    vpmt_wide_set(&record->value, vpmt_wide_get(&event->value));
    const uint32_t next = log->head + log->record_bytes;
    const int fits = next + log->record_bytes <= log->end;
    if (!fits)
        vpmt_set_guarded(&log->check, &log->full, 1);
    if (fits || !(monitor->config.options & VPMT_MODE_STOP))
        vpmt_set_guarded(&log->check, &log->head, fits ? next : log->start);
}

void vpmt_monitor_event(vpmt_monitor *monitor, const struct vpmt_event *event)
{
    const uint32_t saved = vpmt_port_lock();
    if (monitor->events.head && !monitor->frozen)
        append(monitor, event);
    vpmt_port_unlock(saved);
}
