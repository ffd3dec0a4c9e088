#include "base/hash.h"

#include "base/array.h"

#include <stdlib.h>

static void insert(const struct hash_table *table, struct hash_slot slot)
{
    size_t i = slot.hash;
    while (table->slots[i & (table->capacity - 1)].number)
        i++;
    table->slots[i & (table->capacity - 1)] = slot;
}

static bool grow(struct hash_table *table)
{
    struct hash_table larger = {.count = table->count, .capacity = MAX(16, 2 * table->capacity)};
    larger.slots = table->count < INT32_MAX ? calloc(larger.capacity, sizeof *larger.slots) : NULL;
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].number)
            insert(&larger, table->slots[i]);
    free(table->slots);
    *table = larger;
    return true;
}

bool hash_add(struct hash_table *table, uint32_t hash)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return false;
    insert(table, (struct hash_slot){hash, (uint32_t)++table->count});
    return true;
}

void hash_free(struct hash_table *table)
{
    free(table->slots);
    *table = (struct hash_table){0};
}

uint32_t hash_of_text(const char *text)
{
    uint64_t value = 14695981039346656037U; /* FNV-1a */
    for (; *text; text++)
        value = (value ^ (unsigned char)*text) * 1099511628211U;
    return hash_of_number(value);
}
