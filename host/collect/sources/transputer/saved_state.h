/* What Analyse leaves of a node's processes, and what that says about how the node ended. */
#ifndef HOST_COLLECT_SOURCES_TRANSPUTER_SAVED_STATE_H
#define HOST_COLLECT_SOURCES_TRANSPUTER_SAVED_STATE_H

#include "host/collect/region/region.h"
#include "host/collect/sources/transputer/tree.h"

/* The node before its agent came. */
struct snapshot {
    uint8_t low[AGENT_END];
    bool held_agent; /* of an earlier collection */
    struct agent_greeting registers;
};

/* Only 32-bit words, because it is stored on the node for the next collection. */
struct saved_state {
    uint32_t is_known; /* else the node was reset, and the rest is 0 */
    uint32_t has_error, is_halted;
    uint32_t iptr; /* of the error, or else where the last process was */
    uint32_t is_low_busy;
    uint32_t high_ready, high_sleepers; /* each counts up to 2; one may be the monitor */
    uint32_t has_low_sleeper, awaits_event;
    uint32_t wait_count;
    struct {
        uint32_t what, address;
    } waits[VPMT_WAITS];
    uint32_t high_alarm; /* when the first of the high sleepers was to wake */
};

/* The node's agent must have started. False if the tree is lost. */
bool saved_state_read(struct saved_state *saved, struct tree *tree, uint32_t node,
                      const struct snapshot *snapshot);

/* Whether a monitor that writes to this region was asleep between two samples. */
bool saved_state_shows_monitor(const struct saved_state *saved, const struct region_header *header);

/* Whether this region's monitor should have been running, and was not. */
bool saved_state_lacks_monitor(const struct saved_state *saved, const struct region_header *header);

/* Puts the halt or the waits into the collector's copy of the header. */
void saved_state_apply(const struct saved_state *saved, struct region *region);

#endif
