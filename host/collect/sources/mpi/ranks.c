#include "host/collect/sources/mpi/ranks.h"

#include "base/units.h"
#include "host/collect/decode/event_log.h"
#include "host/collect/sources/mpi/folder.h"

#include <stdlib.h>
#include <string.h>

/* In version 1 the structs are shorter, and the rest of each reads as zeros. */
#define CALL_BYTES_V1 offsetof(struct vpmt_call, signature)
#define SLOT_BYTES_V1 (CALL_BYTES_V1 + SLOT_TAIL_BYTES_V1)
#define SLOT_TAIL_BYTES_V1                                                                         \
    (offsetof(struct vpmt_open_call, wait_number) - offsetof(struct vpmt_open_call, group))

static bool is_version_1(const struct region *region)
{
    return region->header.format->version == 1;
}

static bool holds_array(const struct region *region, struct vpmt_array array, size_t item_size)
{
    return array.count == 0 ||
           array.offset + (uint64_t)array.count * item_size <= region->header.config.size;
}

static bool is_sound(const struct region *region, const struct vpmt_rank *facts)
{
    return facts->job_size > 0 && facts->job_size <= NET_MAX_NODES &&
           region->header.config.id / facts->job_size <
               (is_version_1(region) ? 1 : VPMT_RANK_MOST_THREADS) &&
           facts->host < facts->job_size && vpmt_wide_get(&facts->alive) <= LOG_LATEST_TIME &&
           vpmt_wide_get(&facts->ending_time) <= LOG_LATEST_TIME &&
           holds_array(region, facts->open,
                       is_version_1(region) ? SLOT_BYTES_V1 : sizeof(struct vpmt_open_call)) &&
           holds_array(region, facts->totals, sizeof(struct vpmt_total)) &&
           holds_array(region, facts->pauses, sizeof(struct vpmt_pause)) &&
           holds_array(region, facts->streams, sizeof(struct vpmt_stream)) &&
           holds_array(region, facts->communicators, sizeof(struct vpmt_communicator)) &&
           holds_array(region, facts->buffers, sizeof(struct vpmt_buffer)) &&
           holds_array(region, facts->mistakes, sizeof(struct vpmt_mistake));
}

static bool copy_facts(const struct region *region, struct vpmt_rank *facts)
{
    const struct region_header *header = &region->header;
    const bool is_old = is_version_1(region);
    const size_t size = is_old ? offsetof(struct vpmt_rank, entered) : sizeof *facts;
    if (!region_holds(header, header->rank, size) ||
        header->events.record_bytes < (is_old ? CALL_BYTES_V1 : sizeof(struct vpmt_call)) ||
        !(header->config.options & VPMT_EVENTS))
        return false;
    *facts = (struct vpmt_rank){0};
    memcpy(facts, region->bytes + header->rank, size);
    if (is_old) { /* its threads shared the region, and cannot be told apart */
        facts->unseen = facts->threads > 1;
        facts->threads = 1;
    }
    return is_sound(region, facts);
}

struct call_ring ranks_call_ring(const struct region *region)
{
    const struct vpmt_event_log *log = &region->header.events;
    struct call_ring ring = {region->bytes + log->start, event_log_count(region),
                             .record_bytes = log->record_bytes,
                             .is_version_1 = is_version_1(region)};
    if (ring.count > 0) {
        ring.room = (log->end - log->start) / log->record_bytes;
        ring.oldest = (uint32_t)(event_log_record(region, 0) - ring.bytes) / log->record_bytes;
    }
    return ring;
}

struct vpmt_open_call ranks_read_slot(const struct region *region, const struct vpmt_rank *facts,
                                      uint32_t index)
{
    struct vpmt_open_call open = {0};
    if (!is_version_1(region)) {
        ranks_read_item(region, facts->open, index, &open);
        return open;
    }
    const uint8_t *slot = region->bytes + facts->open.offset + index * SLOT_BYTES_V1;
    memcpy(&open.call, slot, CALL_BYTES_V1);
    memcpy((uint8_t *)&open + offsetof(struct vpmt_open_call, group), slot + CALL_BYTES_V1,
           SLOT_TAIL_BYTES_V1);
    open.waiter = open.waiter != 0;
    return open;
}

bool ranks_read_facts(const struct region *region, struct vpmt_rank *facts, struct error *error)
{
    return region_check_layout(&region->header, error) &&
           (copy_facts(region, facts) ||
            fail(error, "its record of the MPI job is damaged; run the job again"));
}

/* All zeros if no log is sound. */
static struct vpmt_rank find_newest_job(const struct raw_regions *raw)
{
    struct vpmt_rank newest = {0}, facts;
    struct error unused;
    for (size_t i = 0; i < raw->regions.count; i++)
        if (region_is_of_rank(&raw->regions.items[i]) &&
            ranks_read_facts(&raw->regions.items[i], &facts, &unused) &&
            vpmt_wide_get(&facts.began) >= vpmt_wide_get(&newest.began))
            newest = facts;
    return newest;
}

static bool keep_job(struct raw_regions *raw, uint32_t run, struct error *error)
{
    size_t kept = 0, stale = 0;
    for (size_t i = 0; i < raw->regions.count; i++) {
        const struct region region = raw->regions.items[i];
        struct vpmt_rank facts;
        struct error why;
        if (!region_is_of_rank(&region))
            return fail(error, "the sources hold both an MPI job and other nodes, which are two "
                               "runs; collect each with a command of its own");
        folder_allow_live_log(&region);
        if (run && region.header.run != run)
            stale++;
        else if (ranks_read_facts(&region, &facts, &why))
            raw->regions.items[kept++] = region;
        else
            raw_regions_lose(raw, region.header.config.id, why.text);
    }
    raw->regions.count = kept;
    if (stale > 0)
        warn(raw->warnings,
             "left out %zu log%s of an earlier MPI job, and took the newest; name each job's "
             "folders in a command of its own",
             stale, plural(stale));
    return true;
}

/* Decoding ignores the loss of a rank whose region it has. */
static bool expect_all_ranks(struct raw_regions *raw, uint32_t size, struct error *error)
{
    bool *is_lost = calloc(size + 1, sizeof *is_lost);
    if (!is_lost)
        return fail_memory(error);
    for (size_t i = 0; i < raw->losses.count; i++)
        if (raw->losses.items[i].id < size)
            is_lost[raw->losses.items[i].id] = true;
    for (uint32_t id = 0; id < size; id++)
        if (!is_lost[id])
            raw_regions_lose(raw, id,
                             "its log was not found; if it wrote to another host's disk, copy that "
                             "folder here and name it too");
    free(is_lost);
    return true;
}

bool ranks_select(struct raw_regions *raw, struct error *error)
{
    const struct vpmt_rank newest = find_newest_job(raw);
    raw->failed |= !array_push(&raw->followups, (struct followup){folder_write_receipts, raw});
    return keep_job(raw, newest.began.low, error) && expect_all_ranks(raw, newest.job_size, error);
}
