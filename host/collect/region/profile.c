#include "host/collect/region/profile.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

static bool fits(const struct region_header *header, const struct vpmt_profile *head)
{
    const struct vpmt_profile_layout *layout = &head->layout;
    return layout->seal == vpmt_sum(layout, sizeof *layout / 4 - 1) &&
           layout->kind <= VPMT_PROFILE_OF_STACKS && layout->task_count - 1 <= VPMT_MOST_TASKS &&
           layout->capacity <= VPMT_PROFILE_MOST_ENTRIES &&
           region_holds(header, header->profile,
                        sizeof *head + layout->capacity * sizeof(struct vpmt_profile_entry)) &&
           (!layout->slack ||
            region_holds(header, layout->slack, layout->capacity * sizeof(struct vpmt_wide))) &&
           region_holds(header, layout->samples,
                        (uint64_t)layout->slots * sizeof(struct vpmt_profile_sample));
}

bool region_read_profile(const struct region *region, struct region_profile *profile,
                         uint32_t *damage)
{
    const struct region_header *header = &region->header;
    const struct vpmt_profile *head = &profile->head;
    if (!header->profile)
        return false;
    const bool has_head = region_holds(header, header->profile, sizeof *head);
    if (has_head)
        memcpy(&profile->head, region->bytes + header->profile, sizeof *head);
    const bool is_laid_out = has_head && fits(header, head);
    if (is_laid_out && head->salt != header->first_logs[VPMT_PROCESSOR_LOG].salt)
        return false;
    if (!is_laid_out || head->count < head->layout.task_count ||
        head->count > head->layout.capacity || head->kept > head->layout.slots) {
        *damage |= DAMAGED_PROFILE;
        return false;
    }
    profile->table = (struct part){header->profile + (uint32_t)sizeof *head,
                                   head->count * (uint32_t)sizeof *profile->entries};
    profile->kept =
        (struct part){head->layout.samples, head->kept * (uint32_t)sizeof *profile->samples};
    profile->slack_part =
        (struct part){head->layout.slack,
                      head->layout.slack ? head->count * (uint32_t)sizeof *profile->slack : 0};
    profile->slack = head->layout.slack ? (const void *)(region->bytes + head->layout.slack) : NULL;
    profile->entries = (const void *)(region->bytes + profile->table.offset);
    profile->samples = (const void *)(region->bytes + profile->kept.offset);
    return true;
}

/* A node that was stopped in a sample may have counted it, or an entry that gave up its room, on
 * one side only. */
bool region_profile_adds_up(const struct region_profile *profile)
{
    const struct vpmt_profile *head = &profile->head;
    const double total = (double)vpmt_wide_get(&head->total);
    double sum = 0;
    for (uint32_t i = 0; i < head->count; i++) {
        const struct vpmt_profile_entry *entry = &profile->entries[i];
        if (entry->task >= head->layout.task_count ||
            (head->layout.kind == VPMT_PROFILE_OF_STACKS && entry->caller >= head->count))
            return false;
        sum += (double)vpmt_wide_get(&entry->weight);
    }
    return fabs(sum - total) <= head->heaviest + total / 1024;
}

uint32_t region_profile_addresses(const struct region_profile *profile, uint32_t entry,
                                  uint32_t *addresses, uint32_t room)
{
    const struct vpmt_profile *head = &profile->head;
    uint32_t count = 0;
    for (; entry >= head->layout.task_count && entry < head->count && count < room; count++) {
        addresses[count] = profile->entries[entry].address;
        entry = head->layout.kind == VPMT_PROFILE_OF_STACKS ? profile->entries[entry].caller : 0;
    }
    return count;
}
