/* Takes room from the logs for further sections, which lie one after another. */
#include "internal.h"

struct vpmt_room vpmt_find_room(vpmt_monitor *monitor)
{
    const struct vpmt_config *config = &vpmt_header(monitor)->config;
    const uint32_t size = config->options & VPMT_EVENTS ? config->size / 4 * 3 : config->size;
    uint32_t offset = (uint32_t)sizeof *monitor + monitor->more_bytes;
    uint32_t needed = VPMT_MIN_RESERVE + monitor->more_bytes;
    for (uint32_t logs = monitor->more_logs; logs; logs &= logs - 1) {
        offset += sizeof(struct vpmt_bank);
        needed += VPMT_LEAST_LOG_BYTES;
    }
    return (struct vpmt_room){offset, size > needed ? size - needed : 0};
}

void vpmt_take_room(vpmt_monitor *monitor, struct vpmt_room room, uint32_t end)
{
    monitor->more_bytes += end - room.offset;
    vpmt_monitor_rearm(monitor);
}

void vpmt_clear(vpmt_monitor *monitor, uint32_t from, uint32_t to)
{
    for (; from < to; from += 4)
        *vpmt_word(monitor, from) = 0;
}
