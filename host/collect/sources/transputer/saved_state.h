/* What Analyse has left of a node, which its agent must not spoil for a later collection. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_SAVED_STATE_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_SAVED_STATE_H

#include "host/collect/sources/transputer/tree.h"

/* The link words, Event, the timer queues, and the interrupted process with its Iptr. */
#define SAVED_LOWEST_WORDS 13U

/* Only 32-bit words, because it is stored on the node. */
struct saved_notes {
    uint32_t is_known;   /* else the node was reset, and the rest is 0 */
    uint32_t copy;       /* the address of a copy of all that the agent has overwritten, or 0 */
    uint32_t high_alarm; /* when the first sleeper of high priority was to wake */
    struct vpmt_t_state state;
    uint32_t lowest[SAVED_LOWEST_WORDS];
};

struct saved_state {
    struct saved_notes notes;
    uint8_t low[AGENT_END]; /* the memory before any agent came */
    uint32_t low_size;      /* the rest of that is lost */
};

/* Call it as soon as the agent has started, with `low` as it was peeked before. `held_agent`: an
 * earlier collection's was there. False if the tree is lost. */
bool saved_state_read(struct saved_state *saved, struct tree *tree, uint32_t node,
                      const struct agent_greeting *greeting, bool held_agent);

/* Keeps `low` in AGENT_END bytes at that address, unless it is lost or kept already. */
bool saved_state_keep(struct saved_state *saved, struct tree *tree, uint32_t node,
                      uint32_t address);

bool saved_state_has_high_sleeper(const struct saved_state *saved);

#endif
