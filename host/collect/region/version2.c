#include "host/collect/region/version2.h"

#include "base/array.h"

#include <string.h>

#define AT(field) ((uint32_t)offsetof(struct vpmt_region, field))

_Static_assert(AT(processor) <= REGION_HEADER_BYTES && VPMT_LOGS == VPMT_MOST_LOGS,
               "the host's struct must have the whole directory");

static bool holds(const struct vpmt_check *check, uint32_t sum)
{
    return sum == check->before || sum == check->after;
}

static uint32_t find_section(const uint8_t *bytes, uint32_t kind)
{
    const struct vpmt_region *stored = (const void *)bytes;
    return AT(directory) + 4 * kind < stored->header_bytes ? stored->directory[kind] : 0;
}

static uint32_t section_size(uint32_t index)
{
    return index == VPMT_PROCESSOR_LOG ? sizeof(struct vpmt_processor) : sizeof(struct vpmt_bank);
}

static bool layout_fits(const struct region_header *header, const struct vpmt_layout *layout,
                        uint32_t lanes)
{
    const uint64_t ring = (uint64_t)layout->segments * layout->segment;
    return layout->seal == vpmt_layout_seal(layout) &&
           layout->checkpoint_bytes == VPMT_CHECKPOINT_BYTES(lanes) &&
           region_holds(header, layout->checkpoints,
                        ((uint64_t)layout->segments + layout->slots) * layout->checkpoint_bytes) &&
           ring > VPMT_SCRATCH_BYTES && region_holds(header, layout->start, ring) &&
           layout->end == layout->start + ring && (layout->start | layout->segment) % 8 == 0;
}

static uint32_t sum_of(const struct vpmt_lane *lanes, uint32_t count)
{
    uint32_t sum = 0;
    for (uint32_t lane = 0; lane < count; lane++)
        sum += lanes[lane].sum + lanes[lane].falls;
    return sum;
}

static struct region_log decode_log(const struct region_header *header, const uint8_t *bytes,
                                    size_t size, uint32_t index)
{
    const uint32_t offset = find_section(bytes, VPMT_SECTION_LOGS + index);
    const uint32_t lanes = index == VPMT_PROCESSOR_LOG ? 1 : VPMT_BANK_LANES;
    if (!region_holds(header, offset, section_size(index)) || offset + section_size(index) > size)
        return (struct region_log){0};
    struct vpmt_bank bank;
    const struct vpmt_log *log = &bank.log;
    const struct vpmt_layout *layout = &log->layout;
    memcpy(&bank, bytes + offset, sizeof *log + lanes * sizeof *bank.lanes);
    const uint32_t head = log->head & ~VPMT_HEAD_FROZEN, scratch = layout->end - VPMT_SCRATCH_BYTES;
    const bool is_full = log->laps && header->config.options & VPMT_MODE_STOP;
    if (!layout_fits(header, layout, lanes) || head % 4 != 0 ||
        head < (is_full ? scratch : layout->start) || head > layout->end)
        return (struct region_log){0};
    const uint32_t each = layout->checkpoint_bytes;
    const uint32_t overview = layout->checkpoints + layout->segments * each;
    const uint32_t slots_used = log->stride > 2 ? layout->slots : MIN(log->count, layout->slots);
    /* While the stride is 1, every checkpoint goes into the overview. */
    const bool has_recent = log->stride > 2 || log->count > layout->slots;
    return (struct region_log){
        .lanes = lanes,
        .start = layout->start,
        .end = layout->end,
        .head = is_full ? scratch : head,
        .lanes_on = lanes > 1 ? log->state >> VPMT_LINK_CLOCK_BITS : (head & VPMT_HEAD_RUNNING) > 0,
        .since = log->since,
        .is_full = is_full,
        .has_wrapped = log->laps && !is_full,
        .checkpoint_bytes = each,
        .recent = {layout->checkpoints, has_recent ? layout->segments * each : 0},
        .overview = {overview, slots_used * each},
        .totals = {offset, (uint32_t)(sizeof *log + lanes * sizeof *bank.lanes)},
        .count = log->count,
        .salt = layout->salt,
        .segment = layout->segment,
        .slots = layout->slots,
        .next_slot = layout->slots ? overview + log->count % layout->slots * each : 0,
        .has_sum = log->check == vpmt_totals_check(layout->salt, log->state, bank.lanes, lanes),
        .sum = sum_of(bank.lanes, lanes),
    };
}

static struct region_log read_log(const struct region *region, uint32_t index)
{
    return decode_log(&region->header, region->bytes, region->header.config.size, index);
}

static struct part find_sections(const struct region_header *header, const uint8_t *bytes)
{
    uint32_t from = header->config.size, to = 0;
    for (uint32_t index = 0; index < VPMT_MOST_LOGS; index++) {
        const uint32_t offset = find_section(bytes, VPMT_SECTION_LOGS + index);
        if (header->logs >> index & 1 && region_holds(header, offset, section_size(index))) {
            from = MIN(from, offset);
            to = MAX(to, offset + section_size(index));
        }
    }
    if (header->tasks && region_holds(header, header->tasks, sizeof(struct vpmt_tasks))) {
        from = MIN(from, header->tasks);
        to = MAX(to, header->tasks + (uint32_t)sizeof(struct vpmt_tasks));
    }
    from = MIN(MAX(from, REGION_HEADER_BYTES), to);
    return (struct part){from, to - from};
}

/* These go on after a freeze, and so may have moved while they were read. If they then fail their
 * check, the ticks are taken to have come on time; `longest_gap` still tells if they did not. */
static bool decode_now(struct region_header *header, const struct vpmt_region *stored)
{
    const uint32_t sum = vpmt_sum(&stored->now, VPMT_NOW_WORDS);
    const struct vpmt_check *check = &stored->now_check;
    const bool lacks_carry =
        check->before != sum && check->before != check->after && check->after == sum + 1;
    header->now = vpmt_wide_get(&stored->now) + ((uint64_t)lacks_carry << 32);
    header->ticks = stored->ticks;
    if (holds(check, sum) || lacks_carry || header->config.options & VPMT_MPI_RANK)
        return true;
    header->now = MAX(header->frozen_at, header->finished);
    const double seconds = (double)(header->now - header->opened) / MAX(header->config.clock_hz, 1);
    header->ticks = (uint32_t)MIN(seconds * header->config.tick_hz, UINT32_MAX);
    return stored->frozen;
}

static bool decode_facts(struct region_header *header, const struct vpmt_region *stored)
{
    header->run = stored->run;
    header->logs = 1U << VPMT_PROCESSOR_LOG | 1U << VPMT_LINK_LOG(0) |
                   (stored->more_logs & ((1U << VPMT_MOST_LOGS) - 1));
    header->opened = vpmt_wide_get(&stored->opened);
    header->started = vpmt_wide_get(&stored->started);
    header->finished = vpmt_wide_get(&stored->finished);
    header->frozen_at = vpmt_wide_get(&stored->frozen_at);
    header->waiting_since = vpmt_wide_get(&stored->waiting_since);
    header->status = stored->status;
    header->frozen = stored->frozen;
    header->wait_count = stored->wait_count;
    header->reset_count = stored->reset_count;
    memcpy(header->resets, stored->resets, sizeof header->resets);
    return holds(&stored->facts_check,
                 vpmt_sum((const uint8_t *)stored + AT(wait_count), VPMT_FACTS_WORDS));
}

/* A text that fails its check may just be half written, so it is absent with no more said. */
static struct vpmt_place decode_place(const struct vpmt_place *place)
{
    return place->check == vpmt_place_check(place) ? *place : (struct vpmt_place){0};
}

static void decode_endings(struct region_header *header, const struct vpmt_region *stored)
{
    if (vpmt_text_check(stored->reason, sizeof stored->reason) == stored->reason_check)
        memcpy(header->reason, stored->reason, sizeof header->reason);
    header->halt = decode_place(&stored->halt);
    if (header->reset_count && header->status != VPMT_HALTED &&
        header->frozen != VPMT_FROZEN_BY_PROGRAM && header->reason[0]) {
        memcpy(header->earlier_halt.reason, header->reason, sizeof header->reason);
        header->earlier_halt.place = header->halt;
        header->reason[0] = '\0';
        header->halt = (struct vpmt_place){0};
    }
    for (uint32_t i = 0; i < MIN(header->wait_count, VPMT_WAITS); i++) {
        const struct vpmt_wait *wait = &stored->waits[i];
        if (wait->check == vpmt_wait_check(wait)) {
            header->waits[i] = *wait;
        } else {
            header->waits[i].flags = WAIT_OF_UNKNOWN_KIND;
            header->damage |= DAMAGED_WAITS;
        }
        header->waits[i].place = decode_place(&wait->place);
    }
}

static void decode_counts(struct region_header *header, const struct vpmt_region *stored)
{
    if (holds(&stored->traffic_check, vpmt_sum(stored->traffic, sizeof stored->traffic / 4)))
        memcpy(header->traffic, stored->traffic, sizeof header->traffic);
    else if (header->config.options & VPMT_COUNTS_TRAFFIC)
        header->damage |= DAMAGED_TRAFFIC;
    if (!(header->config.options & VPMT_EVENTS))
        return;
    if (holds(&stored->events.check, vpmt_sum(&stored->events, VPMT_EVENT_LOG_WORDS)))
        header->events = stored->events;
    else
        header->damage |= DAMAGED_EVENTS;
}

static bool read_header(struct region_header *header, const uint8_t *bytes, size_t size)
{
    struct vpmt_region stored;
    memcpy(&stored, bytes, AT(directory));
    header->config = stored.config;
    header->rank = find_section(bytes, VPMT_SECTION_RANK);
    header->tasks = find_section(bytes, VPMT_SECTION_TASKS);
    header->stacks = find_section(bytes, VPMT_SECTION_STACKS);
    header->profile = find_section(bytes, VPMT_SECTION_PROFILE);
    header->longest_gap = stored.longest_gap;
    header->collected = stored.collected;
    header->checks =
        stored.unlogged & (VPMT_UNLOGGED_CHECK | VPMT_HAS_TALLIES | VPMT_EXPECTS_PEERS);
    header->has_unlogged = stored.unlogged != header->checks;
    header->is_damaged = !decode_facts(header, &stored) || !decode_now(header, &stored);
    decode_endings(header, &stored);
    decode_counts(header, &stored);
    header->sections = find_sections(header, bytes);
    for (uint32_t index = 0; index < COUNT_OF(header->first_logs); index++)
        header->first_logs[index] = decode_log(header, bytes, size, index);
    return stored.check == vpmt_config_check(&stored.config);
}

static double decode_peak(uint32_t word)
{
    const uint32_t load = word >> 16;
    return word == load * VPMT_BOTH_HALVES && load <= VPMT_FULL_LOAD ? (double)load / VPMT_FULL_LOAD
                                                                     : 0;
}

static bool read_checkpoint(const struct region *region, const struct region_log *log,
                            uint32_t offset, struct checkpoint *checkpoint)
{
    struct {
        struct vpmt_checkpoint head;
        struct vpmt_lane lanes[VPMT_BANK_LANES];
    } stored;
    const struct vpmt_checkpoint *head = &stored.head;
    memcpy(&stored, region->bytes + offset, log->checkpoint_bytes);
    *checkpoint = (struct checkpoint){.time = vpmt_wide_get(&head->time),
                                      .tail = head->tail,
                                      .lanes_on = head->state >> VPMT_LINK_CLOCK_BITS,
                                      .number = head->number,
                                      .sum = sum_of(stored.lanes, log->lanes),
                                      .peak = decode_peak(head->peak)};
    for (uint32_t lane = 0; lane < log->lanes; lane++) {
        const uint32_t clock = checkpoint->lanes_on >> lane & 1 ? head->time.low : 0;
        checkpoint->totals[lane] = vpmt_lane_total(&stored.lanes[lane], clock);
        checkpoint->falls[lane] = stored.lanes[lane].falls;
    }
    if (log->lanes == 1) /* every other word is one, apart from markers */
        checkpoint->falls[0] = head->number * (log->segment / 8);
    return head->tail >= log->start && head->tail < log->end && head->tail % 4 == 0 &&
           head->seal == vpmt_checkpoint_seal(head, head->tail, log->salt) &&
           head->check == vpmt_totals_check(log->salt, head->state, stored.lanes, log->lanes);
}

static bool read_sample(const struct region *region, uint32_t link, enum vpmt_sync_phase phase,
                        struct clock_sample *sample)
{
    const uint32_t offset =
        find_section(region->bytes, VPMT_SECTION_LOGS + VPMT_LINK_LOG(link / VPMT_BANK_LINKS));
    *sample = (struct clock_sample){0};
    if (!region_holds(&region->header, offset, sizeof(struct vpmt_bank)))
        return false;
    const struct vpmt_bank *bank = (const void *)(region->bytes + offset);
    const struct vpmt_sample stored = bank->samples[link % VPMT_BANK_LINKS][phase];
    if (stored.check != vpmt_sample_check(&stored))
        return stored.round_trip == 0;
    *sample = (struct clock_sample){stored.round_trip, stored.id, stored.link,
                                    vpmt_wide_get(&stored.local), vpmt_wide_get(&stored.remote)};
    return true;
}

static void store_place(struct vpmt_place *stored, const struct vpmt_place *place)
{
    *stored = *place;
    stored->check = vpmt_place_check(stored);
}

static void store_additions(const struct region_header *header, uint8_t *bytes)
{
    struct vpmt_region *stored = (struct vpmt_region *)bytes;
    stored->collected = header->stands_still ? REGION_STOOD_STILL : stored->collected;
    store_place(&stored->halt,
                header->earlier_halt.reason[0] ? &header->earlier_halt.place : &header->halt);
    for (uint32_t i = 0; i < MIN(header->wait_count, VPMT_WAITS); i++)
        store_place(&stored->waits[i].place, &header->waits[i].place);
}

const struct region_format region_version2 = {
    .version = 2,
    .has_checks = true,
    .read_header = read_header,
    .read_log = read_log,
    .read_checkpoint = read_checkpoint,
    .read_sample = read_sample,
    .store_additions = store_additions,
};
