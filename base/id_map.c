#include "base/id_map.h"

#include <stdlib.h>

static struct id_entry *find(const struct id_map *map, uint64_t id)
{
    struct hash_search search = {.hash = hash_of_number(id)};
    for (uint32_t number; (number = hash_next(&map->index, &search));)
        if (map->entries.items[number - 1].id == id)
            return &map->entries.items[number - 1];
    return NULL;
}

bool id_map_set(struct id_map *map, uint64_t id, uint32_t number)
{
    struct id_entry *entry = find(map, id);
    if (entry)
        entry->number = number;
    return entry || (array_reserve(&map->entries, map->entries.count + 1) &&
                     hash_add(&map->index, hash_of_number(id)) &&
                     array_push(&map->entries, (struct id_entry){id, number}));
}

uint32_t id_map_get(const struct id_map *map, uint64_t id)
{
    const struct id_entry *entry = find(map, id);
    return entry ? entry->number : ID_ABSENT;
}

void id_map_free(struct id_map *map)
{
    free(map->entries.items);
    hash_free(&map->index);
}
