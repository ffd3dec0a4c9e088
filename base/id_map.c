#include "base/id_map.h"

#include <stdlib.h>

static struct id_entry *find(const struct id_table *table, uint64_t id)
{
    struct hash_search search = {.hash = hash_of_number(id)};
    for (uint32_t number; (number = hash_next(&table->index, &search));)
        if (table->entries.items[number - 1].id == id)
            return &table->entries.items[number - 1];
    return NULL;
}

bool id_table_set(struct id_table *table, uint64_t id, uint32_t number)
{
    struct id_entry *entry = find(table, id);
    if (entry)
        entry->number = number;
    return entry || (array_reserve(&table->entries, table->entries.count + 1) &&
                     hash_add(&table->index, hash_of_number(id)) &&
                     array_push(&table->entries, (struct id_entry){id, number}));
}

uint32_t id_table_get(const struct id_table *table, uint64_t id)
{
    const struct id_entry *entry = find(table, id);
    return entry ? entry->number : ID_ABSENT;
}

void id_table_free(struct id_table *table)
{
    free(table->entries.items);
    hash_free(&table->index);
}
