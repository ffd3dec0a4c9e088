/* A hash table of item numbers. The caller keeps the items in an array, and compares the keys. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hash_slot {
    uint32_t hash;
    uint32_t number; /* from 1; 0 in a free slot */
};

/* It starts as zeros. */
struct hash_table {
    struct hash_slot *slots;
    size_t count, capacity;
};

/* Adds the next number, which is `count` + 1. False if memory runs out. */
bool hash_add(struct hash_table *table, uint32_t hash);
void hash_free(struct hash_table *table);

uint32_t hash_of_text(const char *text);

static inline uint32_t hash_of_number(uint64_t key)
{
    key *= 0x9E3779B97F4A7C15U;
    return (uint32_t)((key ^ key >> 32) * 0xBF58476D1CE4E5B9U >> 32);
}

/* Set `hash`, then call hash_next() until the key matches. */
struct hash_search {
    uint32_t hash, probes;
};

/* The next number that was added with that hash, or 0. */
static inline uint32_t hash_next(const struct hash_table *table, struct hash_search *search)
{
    while (table->slots) {
        const struct hash_slot slot =
            table->slots[(search->hash + search->probes++) & (table->capacity - 1)];
        if (!slot.number || slot.hash == search->hash)
            return slot.number;
    }
    return 0;
}

#endif
