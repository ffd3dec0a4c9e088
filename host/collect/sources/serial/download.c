#include "host/collect/sources/serial/download.h"

#include "host/collect/region/read.h"
#include "host/collect/sources/parts.h"
#include "host/collect/symbols/images.h"

#include <stdlib.h>
#include <string.h>

#define CHANGED "its log changed while it was being read, as after a reset; collect again"

struct download {
    struct peer *peer;
    const struct resume_file *saved;
    uint32_t header[REGION_HEADER_BYTES / 4]; /* as it is first, and once all the rest has come */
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
    struct part rest = {offset, size};
    for (struct part gap; region_copy_next_gap(&download->peer->copy, &rest, &gap);)
        ask_for(download, gap.offset, gap.offset + gap.size);
}

static void refuse(struct peer *peer, const struct error *why)
{
    peer->problem = names_keep(&peer->remote->raw->texts, why->text);
}

static void accept_header(struct download *download)
{
    struct peer *peer = download->peer;
    struct region_copy *copy = &peer->copy;
    struct region_header *header = &copy->region.header;
    struct error why = {"its agent has no valid region; " REGION_OVERWRITTEN};
    if (region_read_header(header, download->header, sizeof download->header, &why) !=
        REGION_FOUND) {
        refuse(peer, &why);
    } else if (!header->frozen || header->config.id != peer->id) {
        peer->problem = CHANGED;
    } else {
        copy->present = calloc(1, region_copy_map_size(header));
        if (copy->present)
            copy->region.bytes = copy->bytes =
                raw_regions_allocate(peer->remote->raw, header->config.size);
        if (exchange_check_memory(&peer->remote->exchange, copy->bytes))
            region_copy_store(copy, 0, (const uint8_t *)download->header, sizeof download->header);
    }
}

static void accept_sections(struct download *download)
{
    struct region_copy *copy = &download->peer->copy;
    struct region_header header;
    struct error why = {CHANGED};
    if (region_read_header(&header, copy->bytes, copy->region.header.config.size, &why) ==
            REGION_FOUND &&
        header.config.size == copy->region.header.config.size &&
        region_check_layout(&header, &why)) {
        copy->region.header = header;
        copy->region.image =
            images_choose(download->peer->remote->exchange.options->images, &header.config, NULL);
        resume_restore(download->saved, copy);
        snapshot_pass_on(&download->peer->snapshot, copy);
    } else {
        refuse(download->peer, &why);
    }
}

static bool is_unchanged(const struct download *download)
{
    struct region_header before, after;
    struct error unused;
    region_read_header(&before, download->peer->copy.bytes, sizeof download->header, &unused);
    return region_read_header(&after, download->header, sizeof download->header, &unused) ==
               REGION_FOUND &&
           region_headers_match(&before, &after);
}

static void want_header(struct download *download)
{
    ask_for(download, 0, sizeof download->header);
}

static void want_sections(struct download *download)
{
    /* A sample may have been torn, and with no check on it `now` may be older than `ticks`. So some
     * is read again. */
    const uint32_t now = offsetof(struct vpmt_region, now);
    const struct region_header *header = &download->peer->copy.region.header;
    const struct part sections = header->sections;
    if (!header->format->has_checks)
        ask_for(download, now, now + sizeof(struct vpmt_wide));
    if (sections.size > 0)
        ask_for(download, sections.offset, sections.offset + sections.size);
}

static void want_parts(struct download *download, struct log_parts parts)
{
    for (size_t i = 0; i < COUNT_OF(parts.items); i++)
        want(download, parts.items[i].offset, parts.items[i].size);
}

static void want_places(struct download *download)
{
    want_parts(download, parts_of_places(&download->peer->copy.region));
}

static void want_logs(struct download *download)
{
    const struct region *region = &download->peer->copy.region;
    for_each_link (index, region->header.logs)
        want_parts(download, parts_of_log(region, index));
    want_parts(download, parts_of_tasks(region));
    want_places(download);
    const struct part events = parts_events(&region->header);
    want(download, events.offset, events.size);
}

/* Sites are scattered in a hash table, so only those that the events name are read. */
static void want_sites(struct download *download)
{
    const struct region_copy *copy = &download->peer->copy;
    const struct vpmt_event_log *log = &copy->region.header.events;
    uint8_t is_wanted[(UINT16_MAX + 1) / 8] = {0};
    for (uint32_t at = 0; at < parts_events(&copy->region.header).size; at += log->record_bytes) {
        const uint8_t *record = copy->bytes + log->start + at;
        const uint32_t site = vpmt_get32(record + offsetof(struct vpmt_event, what)) >> 16;
        if (site == 0 || site > log->site_count || is_wanted[site / 8] >> site % 8 & 1)
            continue;
        is_wanted[site / 8] |= (uint8_t)(1U << site % 8);
        const uint32_t size = sizeof(struct vpmt_site);
        want(download, log->sites + (site - 1) * size, size);
    }
}

/* A name that fills its field may go on in sites that no event names, and so do tallies. */
static void want_long_names(struct download *download)
{
    const struct region_copy *copy = &download->peer->copy;
    const struct vpmt_event_log *log = &copy->region.header.events;
    bool has_long_name = false;
    for (uint32_t i = 0; log->head && i < log->site_count; i++) {
        const struct vpmt_site *site = (const struct vpmt_site *)(copy->bytes + log->sites) + i;
        has_long_name |= site->name[sizeof site->name - 1] != '\0';
    }
    if (has_long_name || (log->head && copy->region.header.checks & VPMT_HAS_TALLIES))
        want(download, log->sites, log->site_count * (uint32_t)sizeof(struct vpmt_site));
}

static void want_header_again(struct download *download)
{
    memcpy(download->header, download->peer->copy.bytes, sizeof download->header);
    ask_for(download, 0, REGION_FACTS_BYTES);
}

static void (*const stages[STAGE_WHOLE])(struct download *download) = {
    [STAGE_HEADER] = want_header,    [STAGE_SECTIONS] = want_sections,  [STAGE_HEADS] = want_places,
    [STAGE_LOGS] = want_logs,        [STAGE_SNAPSHOT] = want_places,    [STAGE_SITES] = want_sites,
    [STAGE_NAMES] = want_long_names, [STAGE_CHECK] = want_header_again,
};

static void end_stage(struct download *download)
{
    struct peer *peer = download->peer;
    if (peer->stage == STAGE_HEADER)
        accept_header(download);
    if (peer->stage == STAGE_SECTIONS)
        accept_sections(download);
    if (peer->stage == STAGE_CHECK && !is_unchanged(download))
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
    if (peer->stage == STAGE_HEADER || peer->stage == STAGE_CHECK)
        memcpy((uint8_t *)download->header + request->offset, bytes, request->size);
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
