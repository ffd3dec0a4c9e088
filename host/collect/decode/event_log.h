/* Reads the event log of a checked region. */
#ifndef HOST_COLLECT_DECODE_EVENT_LOG_H
#define HOST_COLLECT_DECODE_EVENT_LOG_H

#include "host/collect/region/region.h"

uint32_t event_log_count(const struct region *region);

/* The oldest is number 0. A record may hold more than the event that it begins with. */
const uint8_t *event_log_record(const struct region *region, uint32_t number);
struct vpmt_event event_log_read(const struct region *region, uint32_t number);

/* The table that the events' sites count in, from 1. */
uint32_t event_log_site_count(const struct region *region);
const struct vpmt_site *event_log_sites(const struct region *region);

#endif
