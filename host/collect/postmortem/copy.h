/* A transputer's memory, or a part of it, that the host has whole. */
#ifndef HOST_COLLECT_POSTMORTEM_COPY_H
#define HOST_COLLECT_POSTMORTEM_COPY_H

#include "host/collect/postmortem/stopped.h"

#include <string.h>

struct memory_copy {
    const uint8_t *bytes;
    struct address_range range;
};

/* These two are for a struct inmos_memory and a struct stopped_chip. */
static inline bool memory_copy_read(void *context, uint32_t address, void *bytes, uint32_t size)
{
    const struct memory_copy *copy = context;
    return range_holds(copy->range, address) && size <= copy->range.end - address &&
           memcpy(bytes, copy->bytes + (address - copy->range.start), size);
}

static inline uint32_t memory_copy_skip(void *context, uint32_t address, uint32_t top)
{
    const struct memory_copy *copy = context;
    const struct address_range memory = {VPMT_T414_MEMSTART, top};
    while (address < top &&
           !range_holds(memory, vpmt_get32(copy->bytes + (address - copy->range.start))))
        address += 4;
    return address;
}

#endif
