/* Numbers for the things that calls are matched by, from 0 in the order of their first use. */
#ifndef HOST_COLLECT_DECODE_MPI_KEY_TABLE_H
#define HOST_COLLECT_DECODE_MPI_KEY_TABLE_H

#include "base/array.h"
#include "base/hash.h"

#define KEY_ABSENT UINT32_MAX

struct call_key {
    uint32_t kind, peer, channel, tag;
};

/* It starts as zeros. */
struct key_table {
    ARRAY(struct call_key) keys;
    struct hash_table index;
};

uint32_t key_table_find(const struct key_table *table, struct call_key key);

/* The same, but it is added if need be. KEY_ABSENT if memory runs out. */
uint32_t key_table_get(struct key_table *table, struct call_key key);

void key_table_free(struct key_table *table);

#endif
