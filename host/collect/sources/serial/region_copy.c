#include "host/collect/sources/serial/region_copy.h"

#include <string.h>

void region_copy_store(struct region_copy *copy, uint32_t offset, const uint8_t *bytes,
                       uint32_t size)
{
    memcpy(copy->bytes + offset, bytes, size);
    for (uint32_t at = offset; at < offset + size; at += 4)
        copy->present[at / 32] |= (uint8_t)(1U << at / 4 % 8);
}
