/* A map from sparse 64-bit ids to small numbers. It starts as zeros. */
#ifndef BASE_ID_MAP_H
#define BASE_ID_MAP_H

#include "base/array.h"
#include "base/hash.h"

#define ID_ABSENT UINT32_MAX

struct id_entry {
    uint64_t id;
    uint32_t number;
};

struct id_map {
    ARRAY(struct id_entry) entries;
    struct hash_table index;
};

/* Replaces what the id had. False if memory runs out. */
bool id_map_set(struct id_map *map, uint64_t id, uint32_t number);
uint32_t id_map_get(const struct id_map *map, uint64_t id);
void id_map_free(struct id_map *map);

#endif
