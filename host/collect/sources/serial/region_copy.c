#include "host/collect/sources/serial/region_copy.h"

#include <string.h>

void region_copy_store(struct region_copy *copy, uint32_t offset, const uint8_t *bytes,
                       uint32_t size)
{
    memcpy(copy->bytes + offset, bytes, size);
    for (uint32_t at = offset; at < offset + size; at += 4)
        copy->present[at / 32] |= (uint8_t)(1U << at / 4 % 8);
}

void region_copy_forget(struct region_copy *copy, struct part part)
{
    for (uint32_t at = part.offset; at < part.offset + part.size; at += 4)
        copy->present[at / 32] &= (uint8_t) ~(1U << at / 4 % 8);
}

bool region_copy_next_gap(const struct region_copy *copy, struct part *rest, struct part *gap)
{
    const uint32_t end = rest->offset + (rest->size & ~3U);
    uint32_t from = rest->offset;
    while (from < end && region_copy_has(copy, from))
        from += 4;
    uint32_t to = from;
    while (to < end && !region_copy_has(copy, to))
        to += 4;
    *gap = (struct part){from, to - from};
    *rest = (struct part){to, end - to};
    return to > from;
}
