/* One stopped transputer, named "n", that runs built code. */
#ifndef TESTS_SUPPORT_INMOS_NODE_H
#define TESTS_SUPPORT_INMOS_NODE_H

#include "host/collect/symbols/inmos/program.h"
#include "tests/support/inmos_build.h"

#define NODE_WORKSPACE 0x80000400U
#define NODE_CODE 0x80002000U /* and the end of the workspace */
#define NODE_END 0x80004000U

struct inmos_node {
    struct built_unit unit; /* at NODE_CODE */
    uint8_t bytes[NODE_END - 0x80000000U];
    struct address_range lost;
    struct inmos_memory memory;
    struct buffer warnings;
    struct inmos_build *build;
    struct inmos_program *program;
    struct inmos_stack stack;
};

extern struct inmos_node node;

/* Begins again, with app.cah and app.map made from the source, and the process "app_p". */
void node_build(const char *source);

/* Reads app.map afresh. False if the node is not found. */
bool node_open(void);
int node_tear_down(void **state);

uint32_t node_label(const char *label);
void node_load(const struct built_unit *unit, uint32_t address);
void node_poke(uint32_t address, uint32_t word);

/* Such as "mid work.occ:19", "ChanIn", or "mid work.occ:19 < main app.c:3 < ?" with a gap. Each
 * text lasts until the next call of either. */
const char *node_place(uint32_t address);
const char *node_unwind(uint32_t address, uint32_t wptr);

#endif
