#include "host/collect/sources/serial/download.h"

#include "host/collect/sources/parts.h"

#include <stdlib.h>
#include <string.h>

#define AT(field) ((uint32_t)offsetof(struct vpmt_region, field))
#define CHANGED "its log changed while it was being read, as after a reset; collect again"

struct download {
    struct peer *peer;
    const struct resume_file *saved;
    struct vpmt_region recheck; /* the header, as it is once all the rest has come */
};

static void take_piece(const struct request *request, const uint8_t *bytes);

static void ask_for(struct download *download, uint32_t from, uint32_t to)
{
    struct peer *peer = download->peer;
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
                                            .context = download});
}

/* Asks for the words of the range that have not come yet. */
static void want(struct download *download, uint32_t offset, uint32_t size)
{
    const uint32_t end = offset + (size & ~3U);
    for (uint32_t from = offset, to = offset; from < end; from = to + 4) {
        for (to = from; to < end && !region_copy_has(&download->peer->copy, to);)
            to += 4;
        if (to > from)
            ask_for(download, from, to);
    }
}

static void accept_header(struct download *download)
{
    struct peer *peer = download->peer;
    struct region_copy *copy = &peer->copy;
    struct error why = {
        "its agent has no valid region; check that nothing writes into the reserve"};
    if (region_identify((const uint8_t *)&copy->header, sizeof copy->header, &why) !=
            REGION_FOUND ||
        !region_check_layout(&copy->header, &why)) {
        peer->problem = names_keep(&peer->remote->raw->texts, why.text);
    } else if (!copy->header.frozen || copy->header.config.id != peer->id) {
        peer->problem = CHANGED;
    } else {
        copy->present = calloc(1, region_copy_map_size(&copy->header));
        if (copy->present)
            copy->bytes = raw_regions_allocate(peer->remote->raw, copy->header.config.size);
        if (!exchange_check_memory(&peer->remote->exchange, copy->bytes))
            return;
        resume_restore(download->saved, copy);
        region_copy_store(copy, 0, (const uint8_t *)&copy->header, sizeof copy->header);
    }
}

static void want_header(struct download *download)
{
    ask_for(download, 0, sizeof(struct vpmt_region));
}

static void want_cursors(struct download *download)
{
    /* Read these again: `now` must not be older than `ticks`, and a sample may have been torn. */
    ask_for(download, AT(now), AT(now) + sizeof(struct vpmt_wide));
    ask_for(download, AT(neighbours),
            AT(neighbours) + VPMT_BANK_LINKS * sizeof(struct vpmt_neighbour));
    for (enum vpmt_log_index log = VPMT_PROCESSOR_LOG; log <= VPMT_LINK_LOG; log++) {
        const struct part cursor = parts_cursor(&download->peer->copy.header, log);
        want(download, cursor.offset, cursor.size);
    }
}

static void want_logs(struct download *download)
{
    const struct region_copy *copy = &download->peer->copy;
    const struct parts parts = parts_of_logs(&copy->header, copy->bytes);
    for (size_t i = 0; i < COUNT_OF(parts.items); i++)
        want(download, parts.items[i].offset, parts.items[i].size);
}

/* Sites are scattered in a hash table, so only those that the events name are read. */
static void want_sites(struct download *download)
{
    const struct region_copy *copy = &download->peer->copy;
    const struct vpmt_event_log *log = &copy->header.events;
    uint8_t is_wanted[(UINT16_MAX + 1) / 8] = {0};
    for (uint32_t at = 0; at < parts_events(&copy->header).size; at += log->record_bytes) {
        const uint8_t *record = copy->bytes + log->start + at;
        const uint32_t site = vpmt_get32(record + offsetof(struct vpmt_event, what)) >> 16;
        if (site == 0 || site > log->site_count || is_wanted[site / 8] >> site % 8 & 1)
            continue;
        is_wanted[site / 8] |= (uint8_t)(1U << site % 8);
        const uint32_t size = sizeof(struct vpmt_site);
        want(download, log->sites + (site - 1) * size, size);
    }
}

/* A name that fills its field may go on in sites that no event names. */
static void want_long_names(struct download *download)
{
    const struct region_copy *copy = &download->peer->copy;
    const struct vpmt_event_log *log = &copy->header.events;
    bool has_long_name = false;
    for (uint32_t i = 0; log->head && i < log->site_count; i++) {
        const struct vpmt_site *site = (const struct vpmt_site *)(copy->bytes + log->sites) + i;
        has_long_name |= site->name[sizeof site->name - 1] != '\0';
    }
    if (has_long_name)
        want(download, log->sites, log->site_count * (uint32_t)sizeof(struct vpmt_site));
}

static void want_header_again(struct download *download)
{
    download->recheck = download->peer->copy.header;
    ask_for(download, 0, AT(waiting_since));
}

static void (*const stages[STAGE_WHOLE])(struct download *download) = {
    [STAGE_HEADER] = want_header,    [STAGE_CURSORS] = want_cursors,
    [STAGE_LOGS] = want_logs,        [STAGE_SITES] = want_sites,
    [STAGE_NAMES] = want_long_names, [STAGE_CHECK] = want_header_again,
};

static void end_stage(struct download *download)
{
    struct peer *peer = download->peer;
    if (peer->stage == STAGE_HEADER)
        accept_header(download);
    if (peer->stage == STAGE_CHECK && !region_copy_matches(&download->recheck, &peer->copy.header))
        peer->problem = CHANGED;
    if (!peer->problem && peer->copy.bytes)
        peer->stage++;
}

/* Goes through the stages until one has something to wait for. */
static void proceed(struct download *download)
{
    struct peer *peer = download->peer;
    while (peer->stage != STAGE_WHOLE && !peer->problem && !peer->remote->exchange.is_stopped) {
        stages[peer->stage](download);
        if (peer->awaited > 0)
            return;
        end_stage(download);
    }
}

static void take_piece(const struct request *request, const uint8_t *bytes)
{
    struct download *download = request->context;
    struct peer *peer = download->peer;
    if (peer->stage == STAGE_LOGS)
        peer->remote->exchange.done += request->size;
    if (!bytes)
        peer->problem = CHANGED;
    if (!bytes || peer->problem)
        return;
    struct vpmt_region *header =
        peer->stage == STAGE_CHECK ? &download->recheck : &peer->copy.header;
    if (request->offset < sizeof *header)
        memcpy((uint8_t *)header + request->offset, bytes, request->size);
    else
        region_copy_store(&peer->copy, request->offset, bytes, request->size);
    peer->awaited -= request->size;
    if (peer->awaited == 0) {
        end_stage(download);
        proceed(download);
    }
}

bool download_regions(struct remote_net *remote, const struct resume_file *saved)
{
    struct exchange *exchange = &remote->exchange;
    struct download *downloads = calloc(remote->reached.count, sizeof *downloads);
    exchange_check_memory(exchange, downloads);
    exchange->total = exchange->done;
    for (size_t i = 0; downloads && i < remote->reached.count; i++) {
        struct peer *peer = remote->reached.items[i];
        downloads[i] = (struct download){.peer = peer, .saved = saved};
        peer->awaited = 0;
        if (peer->version > VPMT_WIRE_VERSION)
            peer->problem = "its agent speaks a newer protocol; upgrade VPMT";
        proceed(&downloads[i]);
    }
    const bool ok = exchange_run(exchange, SILENCE_ENDS_ALL);
    free(downloads);
    return ok;
}
