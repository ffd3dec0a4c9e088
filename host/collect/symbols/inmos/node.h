/* Where one node has its linked units. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_NODE_H
#define HOST_COLLECT_SYMBOLS_INMOS_NODE_H

#include "host/collect/symbols/inmos/unit.h"

struct inmos_placing {
    const struct map_code *code;
    enum inmos_owner owner;
    struct inmos_unit *unit; /* NULL if its text is not known */
};

struct inmos_program {
    struct inmos_files *files;
    const struct map_node *map;
    /* Sorted, but with the system's after the others: the program may overwrite those. */
    ARRAY(struct inmos_placing) placings;
    size_t first_system;
    struct buffer channel_name;
};

/* What is known of an address. Each pointer may be NULL, and then so are those after it. */
struct inmos_site {
    const struct inmos_placing *placing;
    const struct inmos_unit *unit; /* studied */
    const struct inmos_module *module;
    const struct inmos_mark *mark;
    uint32_t offset; /* in the unit */
};

struct inmos_site inmos_node_site(const struct inmos_program *program, uint32_t address);

/* Fills in the anchors of the site's body and of those around it, by level; see flow.h. False if no
 * path leads to the site, or the memory does not bear it out. */
bool inmos_node_anchors(const struct inmos_site *site, const struct inmos_memory *memory,
                        uint32_t wptr, uint32_t anchors[FLOW_MOST_LEVELS]);

#endif
