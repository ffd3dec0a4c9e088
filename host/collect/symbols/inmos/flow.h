/* Where each instruction's workspace lies, found by following the code from its procedure's entry.
 * It needs no debugging records, and is exact between two statements too, where they are not.
 *
 * A workspace lies some words, its depth, below an anchor. A procedure's anchor is the word that
 * holds its return address. A branch of a PAR shares its parent's anchor, except that each copy in
 * a replicated PAR has its own: the word that points to its parent's workspace. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_FLOW_H
#define HOST_COLLECT_SYMBOLS_INMOS_FLOW_H

#include "base/id_map.h"
#include "host/collect/symbols/inmos/memory.h"
#include "host/collect/symbols/inmos/opcodes.h"

#define FLOW_MOST_LEVELS 32U

/* The code that shares an anchor. Bodies are numbered from 1. */
struct flow_body {
    uint32_t entry; /* of the procedure */
    uint32_t level; /* how many replicated PARs it is in */
    uint32_t parent, parent_depth;
    bool hands_over; /* it may jump to another procedure, which then returns for it */
};

struct flow_step {
    uint32_t depth;
    unsigned body : 30; /* 0 if no path leads here */
    bool is_branch : 1, is_entry : 1;
};

struct flow {
    struct flow_step *steps; /* for each byte */
    uint32_t size;
    ARRAY(struct flow_body) bodies;
    ARRAY(uint32_t) entries;
    ARRAY(struct address_range) modules; /* sorted; no path leaves one but by a jump */
    struct id_map alts;                  /* from the start of each altwt to that of its alt */
};

/* Open it, add the entries and modules that are known, and trace it. When memory runs out, fewer
 * steps are known. */
void flow_open(struct flow *flow, uint32_t size);
void flow_add_entry(struct flow *flow, uint32_t offset);
void flow_trace(struct flow *flow, const struct buffer *text);
void flow_free(struct flow *flow);

/* NULL if no path leads to the offset. */
const struct flow_body *flow_body_at(const struct flow *flow, uint32_t offset);

/* Empty if the offset is in none. */
struct address_range flow_module_at(const struct flow *flow, uint32_t offset);

/* For code that no known entry leads to: the depth that a path from there to a return implies. */
bool flow_look_ahead(const struct flow *flow, const struct buffer *text, uint32_t offset,
                     uint32_t *depth);

#endif
