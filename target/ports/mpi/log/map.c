#include "map.h"

#include <stdlib.h>

static size_t home(const struct map *map, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & map->mask;
}

/* The key's entry, or the free one where it would go. */
static struct map_entry *find(const struct map *map, uint64_t key)
{
    size_t at = home(map, key);
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & map->mask;
    return &map->entries[at];
}

uintptr_t map_get(const struct map *map, uint64_t key)
{
    return map->entries ? find(map, key)->value : 0;
}

static __attribute__((noinline)) bool grow(struct map *map)
{
    const size_t size = map->entries ? 2 * (map->mask + 1) : 64;
    const struct map grown = {calloc(size, sizeof *map->entries), map->count, size - 1};
    if (!grown.entries)
        return false;
    for (size_t i = 0; map->entries && i <= map->mask; i++)
        if (map->entries[i].value)
            *find(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
    return true;
}

bool map_set(struct map *map, uint64_t key, uintptr_t value)
{
    if ((!map->entries || 2 * map->count > map->mask + 1) && !grow(map))
        return false;
    struct map_entry *entry = find(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
    return true;
}

/* Entries that had to pass the hole move back into it. */
uintptr_t map_remove(struct map *map, uint64_t key)
{
    const struct map_entry *entry = map->entries ? find(map, key) : NULL;
    const uintptr_t value = entry ? entry->value : 0;
    if (!value)
        return 0;
    size_t hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & map->mask; map->entries[at].value; at = (at + 1) & map->mask) {
        if (((at - home(map, map->entries[at].key)) & map->mask) >= ((at - hole) & map->mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
    return value;
}
