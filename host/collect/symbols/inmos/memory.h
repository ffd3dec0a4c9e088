/* The memory of a transputer that has stopped. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_MEMORY_H
#define HOST_COLLECT_SYMBOLS_INMOS_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <vpmt/wire.h>

struct address_range {
    uint32_t start, end;
};

static inline bool range_holds(struct address_range range, uint32_t address)
{
    return address - range.start < range.end - range.start;
}

struct inmos_memory {
    /* False if some of the bytes lie outside the memory, or are lost. Small reads are cheap. */
    bool (*read)(void *context, uint32_t address, void *bytes, uint32_t size);
    void *context;
};

static inline bool inmos_read_word(const struct inmos_memory *memory, uint32_t address,
                                   uint32_t *word)
{
    uint8_t bytes[4] = {0};
    const bool ok = memory->read(memory->context, address & ~3U, bytes, sizeof bytes);
    *word = vpmt_get32(bytes);
    return ok;
}

#endif
