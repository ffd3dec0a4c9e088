#include "host/analysis/graph/transit.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static size_t home_of(const struct transit *transit, struct transit_key key)
{
    const uint64_t pair = hash_of_number((uint64_t)key.from << 32 | key.to) + key.channel;
    return hash_of_number(pair << 32 | key.serial) & (transit->capacity - 1);
}

/* Its own, or else a free one. */
static struct transit_entry *place_of(const struct transit *transit, struct transit_key key)
{
    size_t at = home_of(transit, key);
    while (transit->entries[at].is_used && memcmp(&transit->entries[at].key, &key, sizeof key) != 0)
        at = (at + 1) & (transit->capacity - 1);
    return &transit->entries[at];
}

struct transit_entry *transit_find(const struct transit *transit, struct transit_key key)
{
    struct transit_entry *entry = transit->entries ? place_of(transit, key) : NULL;
    return entry && entry->is_used ? entry : NULL;
}

static bool grow(struct transit *transit)
{
    struct transit larger = {NULL, transit->count, transit->capacity ? 2 * transit->capacity : 64};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < transit->capacity; i++)
        if (transit->entries[i].is_used)
            *place_of(&larger, transit->entries[i].key) = transit->entries[i];
    free(transit->entries);
    *transit = larger;
    return true;
}

struct transit_entry *transit_get(struct transit *transit, struct transit_key key)
{
    if (2 * transit->count >= transit->capacity && !grow(transit))
        return NULL;
    struct transit_entry *entry = place_of(transit, key);
    if (!entry->is_used) {
        *entry = (struct transit_entry){key, .is_used = true};
        transit->count++;
    }
    return entry;
}

/* Later entries move up into the hole, so that no search stops short of them. */
void transit_remove(struct transit *transit, struct transit_entry *entry)
{
    const size_t mask = transit->capacity - 1;
    size_t hole = (size_t)(entry - transit->entries);
    for (size_t at = (hole + 1) & mask; transit->entries[at].is_used; at = (at + 1) & mask) {
        if (((at - home_of(transit, transit->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            transit->entries[hole] = transit->entries[at];
            hole = at;
        }
    }
    transit->entries[hole].is_used = false;
    transit->count--;
}
