#include "host/collect/decode/mpi/key_table.h"

#include <stdlib.h>

static uint32_t hash_of_key(struct call_key key)
{
    const uint64_t first = hash_of_number((uint64_t)key.peer << 32 | key.channel) + key.kind;
    return hash_of_number(first << 32 | key.tag);
}

uint32_t key_table_find(const struct key_table *table, struct call_key key)
{
    struct hash_search search = {.hash = hash_of_key(key)};
    for (uint32_t number; (number = hash_next(&table->index, &search));) {
        const struct call_key *own = &table->keys.items[number - 1];
        if (own->kind == key.kind && own->peer == key.peer && own->channel == key.channel &&
            own->tag == key.tag)
            return number - 1;
    }
    return KEY_ABSENT;
}

uint32_t key_table_get(struct key_table *table, struct call_key key)
{
    const uint32_t number = key_table_find(table, key);
    if (number != KEY_ABSENT || !array_reserve(&table->keys, table->keys.count + 1) ||
        !hash_add(&table->index, hash_of_key(key)))
        return number;
    table->keys.items[table->keys.count] = key;
    return (uint32_t)table->keys.count++;
}

void key_table_free(struct key_table *table)
{
    free(table->keys.items);
    hash_free(&table->index);
    *table = (struct key_table){0};
}
