/* The messages or collectives that are under way, by their identity. It starts as zeros. */
#ifndef HOST_ANALYSIS_GRAPH_TRANSIT_H
#define HOST_ANALYSIS_GRAPH_TRANSIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct transit_key {
    uint32_t from, to, channel, serial;
};

struct transit_entry {
    struct transit_key key;
    uint32_t steps[3];
    bool is_used, is_open[2];
};

struct transit {
    struct transit_entry *entries; /* free them when done */
    size_t count, capacity;
};

/* An entry holds until the next is added or removed. NULL if there is none. */
struct transit_entry *transit_find(const struct transit *transit, struct transit_key key);

/* The same, but it is added if need be. NULL if memory runs out. */
struct transit_entry *transit_get(struct transit *transit, struct transit_key key);

void transit_remove(struct transit *transit, struct transit_entry *entry);

#endif
