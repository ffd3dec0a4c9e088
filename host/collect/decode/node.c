#include "host/collect/decode/node.h"

#include "host/collect/decode/event_log.h"

#include <stdlib.h>

/* A clock that counts less of the time than this is stuck, or stops in sleep. */
#define LEAST_CLOCK_SHARE 0.9

static bool read_neighbours(struct decoded_node *node)
{
    const struct region *region = node->region;
    node->neighbours = calloc(node->summary.bank_count * VPMT_BANK_LINKS, sizeof *node->neighbours);
    if (!node->neighbours)
        return false;
    node->link_count = node->summary.bank_count * VPMT_BANK_LINKS;
    for_each_link (link, region_links(&region->header)) {
        struct neighbour *neighbour = &node->neighbours[link];
        for (enum vpmt_sync_phase phase = VPMT_SYNC_BEFORE; phase <= VPMT_SYNC_AFTER; phase++) {
            struct clock_sample *sample = &neighbour->samples[phase];
            if (!region->header.format->read_sample(region, link, phase, sample))
                node->summary.damage |= DAMAGED_SAMPLES;
            if (sample->round_trip) {
                neighbour->was_met = true;
                neighbour->id = sample->id;
                neighbour->link = sample->link < NET_LINKS ? sample->link : NET_NONE;
            }
        }
    }
    return true;
}

static double clock_share(const struct region_header *header)
{
    enum { ENOUGH_TICKS = 4 };
    const uint64_t counted = header->now - header->opened;
    if (header->ticks < ENOUGH_TICKS)
        return 1;
    if (header->config.tick_hz == 0)
        return counted > 0;
    /* The first tick may come at once. */
    return (double)counted / header->config.clock_hz * header->config.tick_hz / (header->ticks - 1);
}

static void add_boot(struct decoded_node *node, uint64_t from, uint64_t to)
{
    node->boots[node->boot_count++] =
        (struct boot){.from = from, .to = to, .rate = 1e9 / node->config.clock_hz};
}

static void find_boots(struct decoded_node *node, const struct region_header *header)
{
    const uint32_t count = node->config.options & VPMT_CONTINUE_ON_RESET ? node->reset_count : 0;
    const uint64_t end = node->summary.end;
    uint64_t from = MIN(node->opened, end);
    bool is_one_boot = count <= VPMT_RESETS; /* else older resets lie in the first stretch */
    for (uint32_t i = count - MIN(count, VPMT_RESETS); i < count; i++) {
        const struct vpmt_reset *reset = &header->resets[i % VPMT_RESETS];
        const uint64_t down = vpmt_wide_get(&reset->down), up = vpmt_wide_get(&reset->up);
        if (down < from || up <= down || up > end)
            continue;
        if (is_one_boot)
            add_boot(node, from, down);
        is_one_boot = true;
        from = up;
    }
    add_boot(node, from, end);
}

static struct run_traffic read_traffic(const struct decoded_node *node,
                                       const struct region_header *header,
                                       enum vpmt_direction direction)
{
    const uint64_t messages = vpmt_wide_get(&header->traffic[direction].messages);
    const uint64_t bytes = vpmt_wide_get(&header->traffic[direction].bytes);
    /* The runtime sends no empty message, so one of the two is then damaged. */
    if (header->damage & DAMAGED_TRAFFIC ||
        (region_is_of_runtime(header) && bytes > 0 && messages > bytes))
        return (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    if (node->config.options & VPMT_COUNTS_TRAFFIC)
        return (struct run_traffic){(int64_t)MIN(messages, LOG_LATEST_TIME),
                                    (int64_t)MIN(bytes, LOG_LATEST_TIME)};
    if (node->summary.lacks_transfers || node->has_unlogged || node->config.sample_period)
        return (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    int64_t transfers = 0;
    for (uint32_t link = 0; link < node->link_count; link++)
        transfers += summary_transfers(&node->summary, direction, link)->count;
    return (struct run_traffic){transfers, RUN_UNKNOWN};
}

static uint64_t event_time(const struct region *region, uint32_t number)
{
    const struct vpmt_event event = event_log_read(region, number);
    return vpmt_wide_get(&event.time);
}

/* Records have no check, but a run of stray bytes seldom passes for a time of this run. */
static bool are_events_sound(const struct decoded_node *node, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct vpmt_event event = event_log_read(node->region, i);
        const uint64_t time = vpmt_wide_get(&event.time);
        if (!event.what || time < node->opened || time > node->summary.end + UINT32_MAX)
            return false;
    }
    return true;
}

static void find_event_range(struct decoded_node *node, const struct region_header *header)
{
    const uint32_t count = event_log_count(node->region);
    const bool froze_early =
        node->frozen == VPMT_FROZEN_BY_PROGRAM && (!decoded_has_stopped(node) || node->halted_late);
    node->has_events = header->events.head && (count > 0 || !header->events.full);
    if (header->format->has_checks && !region_is_of_rank(node->region) &&
        !are_events_sound(node, count)) {
        node->summary.damage |= DAMAGED_EVENTS;
        node->has_events = false;
    }
    node->events_from = TICKS_NONE;
    node->events_to = froze_early ? node->frozen_at : TICKS_NONE;
    if (!header->events.full || !node->has_events)
        return;
    if (node->config.options & VPMT_MODE_STOP)
        node->events_to = MIN(node->events_to, event_time(node->region, count - 1));
    else
        node->events_from = event_time(node->region, 0);
}

static void find_status(struct decoded_node *node, const struct region_header *header)
{
    const struct summary *summary = &node->summary;
    node->status = header->status == VPMT_FINISHED ? NODE_FINISHED
                   : header->status == VPMT_HALTED || node->frozen == VPMT_FROZEN_BY_RESET
                       ? NODE_HALTED
                       : NODE_RUNNING;
    /* Firmware that declares no waits may wake for other things while it waits on a link. */
    const bool is_by_links = node->status == NODE_RUNNING && header->wait_count == 0 &&
                             summary->last_link_change && !summary->lacks_transfers;
    node->since = is_by_links ? summary->last_link_change : summary->last_event;
}

bool decoded_read(struct decoded_node *node, const struct region *region, struct error *error)
{
    const struct region_header *header = &region->header;
    *node = (struct decoded_node){
        .id = header->config.id,
        .region = region,
        .config = header->config,
        .opened = header->opened,
        .started = header->started,
        .finished = header->finished,
        .frozen_at = header->frozen_at,
        .reset_count = header->reset_count,
        .run = header->run,
        .has_peaks = header->format->has_checks,
        .has_unlogged = header->has_unlogged,
        .checks = header->checks,
        .frozen = header->frozen,
        .halted_late = region_halted_late(header),
        .busy_from = TICKS_NONE,
    };
    if (!summary_make(&node->summary, region, error))
        return false;
    if (!read_neighbours(node))
        return fail_memory(error);
    node->traffic[VPMT_SENT] = read_traffic(node, header, VPMT_SENT);
    node->traffic[VPMT_RECEIVED] = read_traffic(node, header, VPMT_RECEIVED);
    node->clock_share = clock_share(header);
    if (node->clock_share >= LEAST_CLOCK_SHARE)
        find_boots(node, header);
    find_status(node, header);
    find_event_range(node, header);
    return true;
}

void decoded_free(struct decoded_node *node)
{
    summary_free(&node->summary);
    free(node->neighbours);
    free(node->pauses.items);
    if (node->postmortem)
        postmortem_free(node->postmortem);
    free(node->postmortem);
}

uint32_t decoded_find(const struct decoded_node *nodes, size_t count, uint32_t id)
{
    if (id < count && nodes[id].id == id)
        return id;
    size_t index;
    array_bisect(index, 0, count, nodes[index].id < id);
    return index < count && nodes[index].id == id ? (uint32_t)index : NET_NONE;
}

const struct neighbour *decoded_neighbour(const struct decoded_node *node, uint32_t link)
{
    static const struct neighbour nobody;
    return link < node->link_count && !decoded_is_on_bus(node, link) ? &node->neighbours[link]
                                                                     : &nobody;
}

int64_t decoded_time(const struct decoded_node *node, uint64_t ticks)
{
    const struct boot *boot = &node->boots[node->boot_count - 1];
    while (boot > node->boots && ticks < boot->from)
        boot--;
    return boot_time(boot, CLAMP(ticks, boot->from, boot->to));
}

const struct pause *decoded_next_pause(const struct decoded_node *node, uint64_t ticks)
{
    size_t at;
    array_bisect(at, 0, node->pauses.count, node->pauses.items[at].to <= ticks);
    return at < node->pauses.count ? &node->pauses.items[at] : NULL;
}
