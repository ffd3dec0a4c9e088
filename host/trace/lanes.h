/* When each link of each node was in use, as lists that can be searched. */
#ifndef HOST_TRACE_LANES_H
#define HOST_TRACE_LANES_H

#include "host/trace/trace.h"

struct interval {
    int64_t start, end;
};

typedef ARRAY(struct interval) interval_list;

/* One link track or bus track of one node. */
struct bank {
    interval_list on[TRACK_LANES];
    struct interval detail; /* the track has every change in here */
    struct net_end far[NET_BANK_LINKS];
    uint32_t next;     /* the index of another of the node's banks, or 0 */
    uint8_t track;     /* enum track */
    uint8_t still_on;  /* a bit for each lane on which it was blocked at the end of the run */
    bool has_overview; /* so the lists lack some uses */
};

struct lanes {
    const struct trace *trace;
    struct interval window;
    ARRAY(struct bank) banks; /* each node's first link track, by node, and then the rest */
};

/* The lists are cut to the window. False if memory runs out; call lanes_free() either way. */
bool lanes_read(struct lanes *lanes, const struct trace *trace, int64_t from, int64_t to);
void lanes_free(struct lanes *lanes);

/* The spans of a link track or a bus track that have detail, cut to a window. */
struct detail_cursor {
    struct span_cursor spans;
    struct interval window;
    int64_t stop, seen_to;
    struct interval detail; /* as in a bank, so far */
    bool has_overview;
};

struct detail_cursor lanes_seek_detail(const struct trace *trace, uint32_t node, enum track track,
                                       struct interval window);
bool lanes_next_detail(struct detail_cursor *cursor, struct span *span);

/* How long a bank's lists would be, and where they would end, found without holding them. */
struct lane_uses {
    int64_t count[TRACK_LANES], last_end[TRACK_LANES];
};

struct lane_uses lanes_count_uses(const struct trace *trace, uint32_t node, enum track track,
                                  struct interval window);

/* A node's link tracks come in order, and then its bus tracks. NULL after the last. */
static inline const struct bank *lanes_next(const struct lanes *lanes, const struct bank *bank)
{
    return bank->next ? &lanes->banks.items[bank->next] : NULL;
}

/* Runs the statement that follows for each of the node's link tracks. */
#define for_each_bank(name, lanes, node)                                                           \
    for (const struct bank *(name) = &(lanes)->banks.items[node];                                  \
         (name) && (name)->track < TRACK_BUSES; (name) = lanes_next(lanes, name))

/* It is empty, with no detail, if the node has no such track. */
static inline const struct bank *lanes_bank(const struct lanes *lanes, uint32_t node,
                                            enum track track)
{
    static const struct bank none;
    const struct bank *bank = &lanes->banks.items[node];
    while (bank && bank->track != track)
        bank = lanes_next(lanes, bank);
    return bank ? bank : &none;
}

/* `first` is TRACK_LINKS or TRACK_BUSES. */
static inline const interval_list *lanes_on(const struct lanes *lanes, uint32_t node,
                                            enum track first, uint32_t lane)
{
    return &lanes_bank(lanes, node, first + lane / TRACK_LANES)->on[lane % TRACK_LANES];
}

/* The lane of a wire's far end that goes with this one. */
static inline uint32_t lane_facing(uint32_t lane, struct net_end far)
{
    return lane_is_input(lane) ? LANE_OUTPUT(far.link) : LANE_INPUT(far.link);
}

/* The far end of a link's wire. Its node is NET_NONE unless that is a link of a node. */
struct net_end lanes_far_end(const struct run *run, uint32_t node, uint32_t link);

/* It may end before it starts. */
static inline struct interval interval_meet(struct interval a, struct interval b)
{
    return (struct interval){MAX(a.start, b.start), MIN(a.end, b.end)};
}

/* The first interval that ends after `time`, or NULL. */
const struct interval *intervals_after(const interval_list *list, int64_t time);

#endif
