#include "host/collect/postmortem/examiner.h"

#include "base/text.h"
#include "host/collect/region/sampler.h"
#include "host/collect/symbols/stacks.h"

#include <inttypes.h>
#include <stdlib.h>

#define HIGH_PRIORITY "(high priority)"

/* No sample is further beyond the time that its monitor last stored. */
#define MOST_LAG (1U << 24)

void examiner_open(struct examiner *examiner, struct inmos_program *program)
{
    *examiner = (struct examiner){program,
                                  {.wakes_from = UINT64_MAX},
                                  .places = {&examiner->stacks, .texts = &examiner->texts}};
}

void examiner_close(struct examiner *examiner, const struct region_header *header,
                    struct buffer *bytes)
{
    postmortem_write(&examiner->places.postmortem, &examiner->found);
    places_write(bytes, &examiner->places, header);
    bytes->failed |= examiner->failed || examiner->texts.failed;
    postmortem_free(&examiner->found);
    places_free(&examiner->places);
    stack_table_free(&examiner->stacks);
    names_free(&examiner->texts);
    id_map_free(&examiner->entries);
    free(examiner->workspaces.items);
}

static uint32_t name_work(struct examiner *examiner, uint32_t address)
{
    const struct phrase text = phrase("0x%" PRIx32, address);
    struct inmos_frame place = {.frame = {FRAME_ADDRESS, .function = text.text}};
    if (address == 0)
        place.frame = (struct stack_frame){FRAME_CALLED, .function = HIGH_PRIORITY};
    else if (examiner->program)
        place = inmos_program_place(examiner->program, address);
    if (place.owner == INMOS_MONITOR)
        place.frame = (struct stack_frame){FRAME_CALLED, .function = STACKS_OWN_CODE};
    place.frame.caller = stack_add(&examiner->stacks, &examiner->texts,
                                   (struct stack_frame){FRAME_GAP, .function = STACKS_NOT_SAMPLED});
    return stack_add(&examiner->stacks, &examiner->texts, place.frame);
}

uint32_t examiner_add_work(struct examiner *examiner, uint32_t address, uint64_t weight)
{
    struct postmortem *found = &examiner->found;
    uint32_t stack = name_work(examiner, address);
    if (id_map_get(&examiner->entries, stack) == ID_ABSENT &&
        found->weights.count >= PROFILE_MOST_ENTRIES - 1)
        stack = 0;
    uint32_t entry = id_map_get(&examiner->entries, stack);
    if (entry == ID_ABSENT) {
        entry = (uint32_t)found->weights.count;
        examiner->failed |= !array_push(&found->weights, 0) ||
                            !id_map_set(&examiner->entries, stack, entry) ||
                            !stack_list_set(&examiner->places.entries, entry, stack);
    }
    if (!examiner->failed)
        found->weights.items[entry] += weight;
    return entry;
}

/* A place has only the low word of its time, which tells it in a run of under one wrap. */
static void add_places(struct examiner *examiner, const struct region *region, struct part part)
{
    const struct region_header *header = &region->header;
    const uint64_t latest = header->now + MOST_LAG;
    const bool has_times = latest - header->opened <= UINT32_MAX;
    examiner->found.heaviest = 1;
    for (uint32_t at = part.offset; at < part.offset + part.size;
         at += sizeof(struct vpmt_sampled_place)) {
        const uint32_t entry = examiner_add_work(examiner, region_word(region, at), 1);
        const uint32_t age = (uint32_t)latest - region_word(region, at + 4);
        if (has_times && age <= latest)
            examiner->failed |= !array_push(&examiner->found.samples,
                                            (struct postmortem_sample){latest - age, entry});
    }
}

static void add_wakes(struct examiner *examiner, const struct region *region, struct part part)
{
    const struct region_header *header = &region->header;
    const uint32_t count = part.size / 4, taken = header->sampler.wakes;
    const uint64_t latest = header->now >> VPMT_SAMPLER_WAKE_SHIFT;
    /* The timer ended between that sample and the one before. */
    const uint64_t lateness = header->config.sample_period / 2;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t age =
            (uint32_t)latest - region_word(region, part.offset + 4 * ((taken + i) % count));
        const uint64_t time = (2 * (latest - MIN(age, latest)) + 1)
                              << (VPMT_SAMPLER_WAKE_SHIFT - 1);
        examiner->failed |= !array_push(&examiner->found.wakes, time - MIN(lateness, time));
    }
    examiner->found.wakes_from =
        taken > count && examiner->found.wakes.count > 0 ? examiner->found.wakes.items[0] : 0;
}

void examiner_add_samples(struct examiner *examiner, const struct region *region)
{
    const struct sampler_tables tables = sampler_find_tables(&region->header);
    if (tables.spare.size == 0)
        return;
    add_places(examiner, region, tables.places);
    add_wakes(examiner, region, tables.wakes);
}
