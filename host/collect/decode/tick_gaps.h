/* Where a node's periodic tick stopped while its clock ran on: masked interrupts, deep sleep or a
 * debugger's halt. A region does not record that, so it is worked out from the count of ticks, the
 * time of the last one, and the stretches in which the processor did not switch. A region with
 * tasks logs every wake, so there an idle stretch needs no tick to be known. */
#ifndef HOST_COLLECT_DECODE_TICK_GAPS_H
#define HOST_COLLECT_DECODE_TICK_GAPS_H

#include "host/collect/decode/log.h"

/* What the node did from `from` to `to` is not known. */
struct tick_gap {
    uint64_t from, to;
    uint64_t ticked; /* but for this much of it, the processor was in the state that it logged */
};

/* Words with 24 clock bits may have lost whole wraps between these. Those before hold as they are,
 * and those after once they are shifted to end where their log does. */
struct slips {
    uint64_t from, to;
};

/* Times are ticks of the node's clock. */
struct tick_gaps {
    ARRAY(struct tick_gap) list; /* in order of time; only those that could be placed */
    uint64_t missed;             /* before the tick came back, placed or not */
    size_t missed_count;         /* so many of the list were placed in that time */
    uint64_t at_end;             /* how long it had been away when the log ended */
    bool is_end_logged;          /* interrupts went on writing words in that time */
    bool is_lost;                /* it was away at the end, and not for a sleep */
    uint64_t slept;              /* the longest known sleep, if that was too long for a tick */
    bool has_slipped;            /* some link log has a shift */
    struct slips link_slips, task_slips;
    uint64_t period; /* of the tick, or 0 */
};

/* `end` is when the log ends, and `link_time` what the first bank's words add up to. False if
 * memory runs out. Free `list` whatever the result. */
bool tick_gaps_find(struct tick_gaps *gaps, const struct region *region,
                    const struct region_log *processor, uint64_t end, uint64_t link_time);

/* The later of `end` and the last hook of a task or an interrupt, which may outlast the tick. */
uint64_t tick_gaps_last_hook(const struct region *region, uint64_t end);

/* Link words that were written in a gap can gain or lose wraps of their 24 clock bits. *shift must
 * be added to the times of all later ones. False if no gap explains what the words add up to. */
bool tick_gaps_find_shift(const struct region *region, const struct region_log *log, uint64_t end,
                          uint64_t link_time, int64_t *shift);

/* From `from` to `to`, a log's times hold once `shift` is added to them. */
struct known_part {
    uint64_t from, to;
    int64_t shift;
};

/* The parts of a log between its gaps, in order, from index 0. False after the last. */
bool tick_gaps_known_part(const struct tick_gaps *gaps, bool is_link, int64_t shift, size_t index,
                          struct known_part *part);

#endif
