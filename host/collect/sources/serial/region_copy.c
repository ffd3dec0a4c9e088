#include "host/collect/sources/serial/region_copy.h"

#include "base/array.h"

#include <string.h>

void region_copy_store(struct region_copy *copy, uint32_t offset, const uint8_t *bytes,
                       uint32_t size)
{
    memcpy(copy->bytes + offset, bytes, size);
    for (uint32_t at = offset; at < offset + size; at += 4)
        copy->present[at / 32] |= (uint8_t)(1U << at / 4 % 8);
}

/* The header without the fields that go on changing while the logs are frozen. */
static struct vpmt_region frozen_fields(const struct vpmt_region *header)
{
    struct vpmt_region part = *header;
    part.ticks = part.collected = part.reset_count = 0;
    part.now = (struct vpmt_wide){0};
    memset(part.resets, 0, sizeof part.resets);
    memset(part.neighbours, 0, sizeof part.neighbours);
    for (size_t i = 0; i < COUNT_OF(part.logs); i++)
        part.logs[i].seen = part.logs[i].since = part.logs[i].marker = 0;
    return part;
}

bool region_copy_matches(const struct vpmt_region *one, const struct vpmt_region *other)
{
    const struct vpmt_region a = frozen_fields(one), b = frozen_fields(other);
    return memcmp(&a, &b, sizeof a) == 0;
}
