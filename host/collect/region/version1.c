#include "host/collect/region/version1.h"

#include "base/array.h"

#include <string.h>
#include <vpmt/region_v1.h>

#define AT(field) ((uint32_t)offsetof(struct vpmt_v1_region, field))

static bool fits(const struct region_header *header, uint32_t offset, uint64_t size)
{
    return offset >= sizeof(struct vpmt_v1_region) && region_holds(header, offset, size);
}

static struct region_log decode_log(const struct region_header *header,
                                    const struct vpmt_v1_log *log, uint32_t lanes)
{
    const uint32_t checkpoint = VPMT_V1_CHECKPOINT_BYTES(lanes);
    const uint32_t head = log->head & ~VPMT_HEAD_FROZEN;
    const uint32_t slots_used = log->stride == 1 ? log->slot : log->slots;
    const bool is_sound =
        log->start < log->end && fits(header, log->start, log->end - log->start) &&
        (log->start | log->end) % VPMT_V1_BLOCK_BYTES == 0 && head % 4 == 0 && head >= log->start &&
        head <= log->end && fits(header, log->cursors, 2 * (uint64_t)checkpoint) &&
        (log->cursor == log->cursors || log->cursor == log->cursors + checkpoint) &&
        fits(header, log->overview, (uint64_t)log->slots * checkpoint) && log->slot < log->slots &&
        (!log->full || header->config.options & VPMT_MODE_STOP);
    if (!is_sound)
        return (struct region_log){0};
    return (struct region_log){
        .lanes = lanes,
        .start = log->start,
        .end = log->end,
        .head = log->full ? log->end - VPMT_V1_BLOCK_BYTES : head,
        .lanes_on = lanes > 1 ? log->state >> VPMT_LINK_CLOCK_BITS : (head & VPMT_HEAD_RUNNING) > 0,
        .since = log->since,
        .is_full = log->full,
        .has_wrapped = slots_used > 0,
        .checkpoint_bytes = checkpoint,
        .overview = {log->overview, slots_used * checkpoint},
        .cursor = log->cursor,
    };
}

/* A tick notes the head in `seen`, and the end of a block clears that. */
static bool head_agrees(const struct vpmt_v1_log *log)
{
    return log->seen == 0 || (log->head & ~VPMT_HEAD_FROZEN) - log->seen <= VPMT_V1_BLOCK_BYTES;
}

/* The header has no checksum, but a monitor leaves only some combinations of its fields. */
static bool fields_agree(const struct region_header *header, const struct vpmt_v1_log *logs)
{
    if (header->config.sample_period) /* a sampler is a monitor of its own */
        return true;
    const bool was_reset = header->reset_count > 0;
    return head_agrees(&logs[0]) && head_agrees(&logs[1]) &&
           (header->status != VPMT_HALTED || header->frozen == VPMT_FROZEN_BY_PROGRAM) &&
           (header->status != VPMT_BOOTING || was_reset || !header->finished) &&
           (header->frozen != VPMT_FROZEN_BY_RESET || was_reset) &&
           (!was_reset || header->config.options & VPMT_CONTINUE_ON_RESET ||
            (header->frozen && !(header->config.options & VPMT_SIMULATED)));
}

/* The samples and both cursors, which follow the header in every monitor's region. */
static struct part find_sections(const struct region_log *logs)
{
    uint32_t end = AT(config);
    for (size_t i = 0; i < 2; i++)
        end = MAX(end, logs[i].cursor + logs[i].checkpoint_bytes);
    return (struct part){AT(neighbours), end - AT(neighbours)};
}

static void decode_endings(struct region_header *header, const struct vpmt_v1_region *stored)
{
    memcpy(header->reason, stored->reason, sizeof header->reason);
    memcpy(&header->halt, &stored->halt, sizeof stored->halt);
    for (uint32_t i = 0; i < VPMT_WAITS; i++) {
        const struct vpmt_v1_wait *wait = &stored->waits[i];
        header->waits[i] = (struct vpmt_wait){.lanes = {wait->what >> VPMT_LINK_CLOCK_BITS, 0},
                                              .flags = wait->what & VPMT_LINK_CLOCK_MASK,
                                              .peer = wait->peer};
        memcpy(&header->waits[i].place, &wait->place, sizeof wait->place);
    }
}

static bool read_header(struct region_header *header, const uint8_t *bytes, size_t size)
{
    struct vpmt_v1_region stored;
    memcpy(&stored, bytes, sizeof stored);
    memcpy(&header->config, stored.config, sizeof stored.config);
    const bool is_rank = header->config.options & VPMT_MPI_RANK;
    header->run = is_rank || header->config.options & VPMT_SIMULATED ? header->config.build : 0;
    header->logs = 1U << VPMT_PROCESSOR_LOG | 1U << VPMT_LINK_LOG(0);
    header->rank = is_rank ? stored.logs[1].end : 0;
    header->now = vpmt_wide_get(&stored.now);
    header->opened = vpmt_wide_get(&stored.opened);
    header->started = vpmt_wide_get(&stored.started);
    header->finished = vpmt_wide_get(&stored.finished);
    header->frozen_at = vpmt_wide_get(&stored.frozen_at);
    header->waiting_since = vpmt_wide_get(&stored.waiting_since);
    header->ticks = stored.ticks;
    header->status = stored.status;
    header->frozen = stored.frozen;
    header->collected = stored.collected;
    header->wait_count = stored.wait_count;
    header->reset_count = stored.reset_count;
    decode_endings(header, &stored);
    if (header->config.options & VPMT_HAS_SAMPLER && size >= VPMT_SAMPLER_TABLES)
        memcpy(&header->sampler, bytes + VPMT_SAMPLER_AT, sizeof header->sampler);
    memcpy(header->resets, stored.resets, sizeof header->resets);
    memcpy(header->traffic, stored.traffic, sizeof header->traffic);
    memcpy(&header->events, stored.events, sizeof stored.events);
    header->first_logs[0] = decode_log(header, &stored.logs[0], 1);
    header->first_logs[1] = decode_log(header, &stored.logs[1], VPMT_BANK_LANES);
    header->sections = find_sections(header->first_logs);
    header->is_damaged = !fields_agree(header, stored.logs);
    return stored.check == vpmt_hash(stored.config, sizeof stored.config);
}

static bool read_checkpoint(const struct region *region, const struct region_log *log,
                            uint32_t offset, struct checkpoint *checkpoint)
{
    const struct vpmt_v1_checkpoint *stored = (const void *)(region->bytes + offset);
    const struct vpmt_v1_lane *lanes = (const void *)(stored + 1);
    *checkpoint = (struct checkpoint){
        .time = vpmt_wide_get(&stored->time), .tail = stored->tail, .lanes_on = stored->state};
    for (uint32_t lane = 0; lane < log->lanes; lane++) {
        const uint64_t sum = vpmt_wide_get(&lanes[lane].sum);
        checkpoint->totals[lane] = checkpoint->lanes_on >> lane & 1 ? checkpoint->time - sum : sum;
        checkpoint->falls[lane] = lanes[lane].edges / 2;
    }
    return offset == log->cursor ? checkpoint->tail % VPMT_V1_BLOCK_BYTES == 0 : checkpoint->tail;
}

static bool read_sample(const struct region *region, uint32_t link, enum vpmt_sync_phase phase,
                        struct clock_sample *sample)
{
    const struct vpmt_v1_neighbour neighbour =
        ((const struct vpmt_v1_region *)region->bytes)->neighbours[link];
    const struct vpmt_v1_sample *stored = &neighbour.samples[phase];
    *sample = (struct clock_sample){stored->round_trip, neighbour.id, neighbour.link,
                                    vpmt_wide_get(&stored->local), vpmt_wide_get(&stored->remote)};
    return true;
}

static void store_additions(const struct region_header *header, uint8_t *bytes)
{
    struct vpmt_v1_region *stored = (struct vpmt_v1_region *)bytes;
    memcpy(stored->config, &header->config, sizeof stored->config);
    stored->check = vpmt_hash(stored->config, sizeof stored->config);
    stored->collected = header->stands_still ? REGION_STOOD_STILL : stored->collected;
    stored->status = header->status;
    stored->wait_count = header->wait_count;
    stored->waiting_since = (struct vpmt_wide){(uint32_t)header->waiting_since,
                                               (uint32_t)(header->waiting_since >> 32)};
    memcpy(stored->reason, header->reason, sizeof stored->reason);
    memcpy(&stored->halt, &header->halt, sizeof stored->halt);
    for (uint32_t i = 0; i < VPMT_WAITS; i++) {
        const struct vpmt_wait *wait = &header->waits[i];
        stored->waits[i].what = wait->lanes.low << VPMT_LINK_CLOCK_BITS | wait->flags;
        stored->waits[i].peer = wait->peer;
        memcpy(&stored->waits[i].place, &wait->place, sizeof stored->waits[i].place);
    }
}

const struct region_format region_version1 = {
    .version = 1,
    .read_header = read_header,
    .read_checkpoint = read_checkpoint,
    .read_sample = read_sample,
    .store_additions = store_additions,
};
