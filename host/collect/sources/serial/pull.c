#include "host/collect/sources/serial/pull.h"

#include "host/collect/sources/parts.h"

#include <stdlib.h>
#include <string.h>

#define AT(field) ((uint32_t)offsetof(struct vpmt_region, field))
#define CHANGED "its log changed while it was being read, as after a reset; collect again"

struct puller {
    struct peer *peer;
    const struct pieces *kept;
    struct vpmt_region recheck; /* the header, as it is once all the rest has come */
};

static void take_piece(const struct request *request, const uint8_t *bytes);

static void ask_for(struct puller *puller, uint32_t from, uint32_t to)
{
    struct peer *peer = puller->peer;
    struct exchange *exchange = &peer->remote->exchange;
    peer->awaited += to - from;
    if (peer->stage == STAGE_LOGS)
        exchange->total += to - from;
    /* The short stages jump the queue, so that regions become whole one after another. */
    exchange_add(exchange, (struct request){.route = &peer->route,
                                            .kind = VPMT_ASK_READ,
                                            .offset = from,
                                            .size = to - from,
                                            .is_urgent = peer->stage != STAGE_HEADER &&
                                                         peer->stage != STAGE_LOGS,
                                            .take = take_piece,
                                            .context = puller});
}

/* Asks for the words of the range that have not come yet. */
static void want(struct puller *puller, uint32_t offset, uint32_t size)
{
    const uint32_t end = offset + (size & ~3U);
    for (uint32_t from = offset, to = offset; from < end; from = to + 4) {
        for (to = from; to < end && !copy_has(&puller->peer->copy, to);)
            to += 4;
        if (to > from)
            ask_for(puller, from, to);
    }
}

static void give_up(struct peer *peer, const char *problem)
{
    struct names *texts = &peer->remote->raw->texts;
    peer->problem = names_keep(texts, problem);
    exchange_check_memory(&peer->remote->exchange, !texts->failed);
}

static void accept_header(struct puller *puller)
{
    struct peer *peer = puller->peer;
    struct copy *copy = &peer->copy;
    struct error why = {
        "its agent has no valid region; check that nothing writes into the reserve"};
    if (region_identify((const uint8_t *)&copy->header, sizeof copy->header, &why) !=
            REGION_FOUND ||
        !region_check_layout(&copy->header, &why)) {
        give_up(peer, why.text);
    } else if (!copy->header.frozen || copy->header.config.id != peer->id) {
        give_up(peer, CHANGED);
    } else {
        copy->present = calloc(1, copy_map_size(&copy->header));
        if (copy->present)
            copy->bytes = raw_regions_allocate(peer->remote->raw, copy->header.config.size);
        if (!exchange_check_memory(&peer->remote->exchange, copy->bytes))
            return;
        pieces_restore(puller->kept, copy);
        copy_store(copy, 0, (const uint8_t *)&copy->header, sizeof copy->header);
    }
}

static void want_cursors(struct puller *puller)
{
    /* Again, because `now` must not be older than `ticks`, and a sample may have been half new. */
    ask_for(puller, AT(now), AT(now) + sizeof(struct vpmt_wide));
    ask_for(puller, AT(neighbours), AT(neighbours) + VPMT_LINKS * sizeof(struct vpmt_neighbour));
    for (enum vpmt_log_index log = VPMT_PROCESSOR_LOG; log <= VPMT_LINK_LOG; log++) {
        const struct part cursor = parts_cursor(&puller->peer->copy.header, log);
        want(puller, cursor.offset, cursor.size);
    }
}

static void want_logs(struct puller *puller)
{
    const struct copy *copy = &puller->peer->copy;
    const struct parts parts = parts_of_logs(&copy->header, copy->bytes);
    for (size_t i = 0; i < COUNT_OF(parts.items); i++)
        want(puller, parts.items[i].offset, parts.items[i].size);
}

/* Sites lie scattered in a hash table, so the events tell which are in use. */
static void want_sites(struct puller *puller)
{
    const struct copy *copy = &puller->peer->copy;
    const struct vpmt_event_log *log = &copy->header.events;
    uint8_t is_wanted[(UINT16_MAX + 1) / 8] = {0};
    for (uint32_t at = 0; at < parts_events(&copy->header).size; at += log->record_bytes) {
        const uint8_t *record = copy->bytes + log->start + at;
        const uint32_t site = vpmt_get32(record + offsetof(struct vpmt_event, what)) >> 16;
        if (site == 0 || site > log->site_count || is_wanted[site / 8] >> site % 8 & 1)
            continue;
        is_wanted[site / 8] |= (uint8_t)(1U << site % 8);
        const uint32_t size = sizeof(struct vpmt_site);
        want(puller, log->sites + (site - 1) * size, size);
    }
}

/* A name that fills its field may go on in sites that no event names. */
static void want_long_names(struct puller *puller)
{
    const struct copy *copy = &puller->peer->copy;
    const struct vpmt_event_log *log = &copy->header.events;
    bool has_long_name = false;
    for (uint32_t i = 0; log->head && i < log->site_count; i++) {
        const struct vpmt_site *site = (const struct vpmt_site *)(copy->bytes + log->sites) + i;
        has_long_name |= site->name[sizeof site->name - 1] != '\0';
    }
    if (has_long_name)
        want(puller, log->sites, log->site_count * (uint32_t)sizeof(struct vpmt_site));
}

static void begin_stage(struct puller *puller)
{
    const struct vpmt_region *header = &puller->peer->copy.header;
    switch (puller->peer->stage) {
    case STAGE_HEADER:
        ask_for(puller, 0, sizeof *header);
        break;
    case STAGE_CURSORS:
        want_cursors(puller);
        break;
    case STAGE_LOGS:
        want_logs(puller);
        break;
    case STAGE_SITES:
        want_sites(puller);
        break;
    case STAGE_NAMES:
        want_long_names(puller);
        break;
    case STAGE_CHECK:
        puller->recheck = *header;
        ask_for(puller, 0, AT(waiting_since));
        break;
    case STAGE_WHOLE:
        break;
    }
}

static void end_stage(struct puller *puller)
{
    struct peer *peer = puller->peer;
    if (peer->stage == STAGE_HEADER)
        accept_header(puller);
    if (peer->stage == STAGE_CHECK && !copy_is_of_same_logs(&puller->recheck, &peer->copy.header))
        give_up(peer, CHANGED);
    if (!peer->problem && peer->copy.bytes)
        peer->stage++;
}

/* Goes through the stages until one has something to wait for. */
static void proceed(struct puller *puller)
{
    struct peer *peer = puller->peer;
    while (peer->stage != STAGE_WHOLE && !peer->problem && !peer->remote->exchange.is_stopped) {
        begin_stage(puller);
        if (peer->awaited > 0)
            return;
        end_stage(puller);
    }
}

static void take_piece(const struct request *request, const uint8_t *bytes)
{
    struct puller *puller = request->context;
    struct peer *peer = puller->peer;
    if (peer->stage == STAGE_LOGS)
        peer->remote->exchange.done += request->size;
    if (!bytes)
        give_up(peer, CHANGED);
    if (!bytes || peer->problem)
        return;
    struct vpmt_region *header = peer->stage == STAGE_CHECK ? &puller->recheck : &peer->copy.header;
    if (request->offset < sizeof *header)
        memcpy((uint8_t *)header + request->offset, bytes, request->size);
    else
        copy_store(&peer->copy, request->offset, bytes, request->size);
    peer->awaited -= request->size;
    if (peer->awaited == 0) {
        end_stage(puller);
        proceed(puller);
    }
}

bool pull_regions(struct remote_net *remote, const struct pieces *kept)
{
    struct exchange *exchange = &remote->exchange;
    struct puller *pullers = calloc(remote->reached.count, sizeof *pullers);
    exchange_check_memory(exchange, pullers);
    exchange->total = exchange->done;
    for (size_t i = 0; pullers && i < remote->reached.count; i++) {
        struct peer *peer = remote->reached.items[i];
        pullers[i] = (struct puller){.peer = peer, .kept = kept};
        peer->awaited = 0;
        if (peer->version > VPMT_WIRE_VERSION)
            give_up(peer, "its agent speaks a newer protocol; upgrade VPMT");
        proceed(&pullers[i]);
    }
    const bool ok = exchange_run(exchange, SILENCE_ENDS_ALL);
    free(pullers);
    return ok;
}
