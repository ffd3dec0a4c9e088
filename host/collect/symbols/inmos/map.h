/* Reads where icollect's map puts things in each processor's memory. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_MAP_H
#define HOST_COLLECT_SYMBOLS_INMOS_MAP_H

#include "base/error.h"
#include "base/names.h"
#include "host/collect/symbols/inmos/memory.h"

struct map_code {
    const char *file, *process;
    uint32_t offset; /* of the linked unit in the file */
    struct address_range range;
    uint32_t entry; /* or 0, if the process starts in other code */
};

/* A process's workspace, stack or heap. */
struct map_space {
    const char *process;
    struct address_range range;
};

struct map_node {
    ARRAY(struct map_code) codes;
    ARRAY(struct map_space) spaces;
};

struct inmos_map {
    struct names names; /* number n is nodes[n - 1] */
    ARRAY(struct map_node) nodes;
};

/* The map starts as zeros, and must be freed in any case. Its texts are kept in `texts`. */
bool inmos_map_read(struct inmos_map *map, const char *path, struct names *texts,
                    struct error *error);
void inmos_map_free(struct inmos_map *map);

#endif
