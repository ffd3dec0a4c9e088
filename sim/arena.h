/* Cleared memory that costs nothing until it is touched, from a few large mappings. */
#ifndef SIM_ARENA_H
#define SIM_ARENA_H

#include "base/array.h"

struct arena_chunk {
    char *memory;
    size_t size, used;
};

struct arena {
    ARRAY(struct arena_chunk) chunks;
    bool is_small; /* so it may use huge pages: quicker, but one touched byte costs 2 MB */
};

/* NULL if there is no room. `alignment` is a power of two, and at most a page. */
void *arena_take(struct arena *arena, size_t size, size_t alignment);

/* Whether the address lies in what it has given out. */
bool arena_holds(const struct arena *arena, const void *address);

void arena_free(struct arena *arena);

/* Blocks that are used alike, such as stacks, compete for a few sets of the host's caches unless
 * they lie an odd number of pages apart, each at another offset in its page. */
static inline size_t odd_pages(size_t size, size_t page)
{
    return (size + page - 1) / page * page | page;
}

static inline size_t stagger(size_t number)
{
    return number % 8 * 320;
}

static inline size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
