/* A first pass over a region's logs, which checks them and finds how far they reach. */
#ifndef HOST_COLLECT_DECODE_SUMMARY_H
#define HOST_COLLECT_DECODE_SUMMARY_H

#include "host/collect/decode/tick_gaps.h"

struct transfer_end {
    uint32_t number; /* transfers on this lane, this one included */
    uint64_t time;
};

/* A lane's transfers, with the ends of a few spread over the ring. They are those whose number is
 * a multiple of a power of two, so the two ends of a wire keep the same ones. */
struct transfers {
    uint32_t count;
    ARRAY(struct transfer_end) ends;
};

struct summary_log {
    struct region_log log; /* with its cursor; it has no lanes if the region lacks it */
    int64_t shift;         /* see tick_gaps_find_shift() */
};

struct summary_bank {
    struct summary_log links, buses;
    struct transfers transfers[VPMT_BANK_LANES];
};

/* Times are ticks of the node's clock. */
struct summary {
    uint64_t start;
    uint64_t last_event;       /* the last thing that the program did */
    uint64_t end;              /* the freeze, or the last sign of life */
    uint64_t last_link_change; /* 0 if the rings have none */
    bool is_running;
    bool has_lost_cursor; /* see log_cursor_is_lost() */
    bool lacks_transfers; /* a link log stopped when it was full, or is damaged */
    uint32_t damage;      /* enum region_damage */
    struct tick_gaps gaps;
    uint64_t link_lanes; /* which were on at the end */
    struct summary_log processor;
    struct summary_bank *banks;
    uint32_t bank_count;
};

/* None, if the link has no log. */
const struct transfers *summary_transfers(const struct summary *summary,
                                          enum vpmt_direction direction, uint32_t link);

/* False, with the reason, if the region is damaged. Call summary_free() whatever the result. */
bool summary_make(struct summary *summary, const struct region *region, struct error *error);
void summary_free(struct summary *summary);

#endif
