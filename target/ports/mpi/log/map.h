/* A hash table from 64-bit keys to values that are not 0. */
#ifndef VPMT_MPI_LOG_MAP_H
#define VPMT_MPI_LOG_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key;
    uintptr_t value;
};

struct map {
    struct map_entry *entries;
    size_t count, mask;
};

/* One key for two numbers. */
static inline uint64_t map_key(uint64_t a, uint64_t b)
{
    a = (a + 1) * UINT64_C(0x9E3779B97F4A7C15);
    a = ((a ^ a >> 29) + b) * UINT64_C(0xBF58476D1CE4E5B9);
    return a ^ a >> 32;
}

static inline uint64_t map_key_of_text(uint64_t key, const char *text)
{
    for (; text && *text; text++)
        key = map_key(key, (uint8_t)*text);
    return key;
}

/* 0 if the key is absent. */
uintptr_t map_get(const struct map *map, uint64_t key);

/* False if memory ran out. */
bool map_set(struct map *map, uint64_t key, uintptr_t value);

/* Gives the value that it had, or 0. */
uintptr_t map_remove(struct map *map, uint64_t key);

#endif
