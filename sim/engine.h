/* The discrete-event engine. Timers fire in order of time, and then in the order they were set. */
#ifndef SIM_ENGINE_H
#define SIM_ENGINE_H

#include "base/array.h"

#include <stdint.h>

/* About 146 years. No run goes past it, so sums of times cannot overflow. */
#define ENGINE_END_OF_TIME (INT64_MAX / 2)

/* The time at which a run must stop; an `until_ns` of 0 means no limit. */
static inline int64_t engine_limit(int64_t until_ns)
{
    return until_ns ? MIN(until_ns, ENGINE_END_OF_TIME) : ENGINE_END_OF_TIME;
}

/* Its owner puts it first in a struct, which `fire` gets back by a cast. */
struct timer {
    void (*fire)(struct timer *timer);
    size_t position; /* 0 if it is not set; in the heap, from 1, if it has no leader */
    int64_t at;
    uint64_t order;
    struct timer *leader, *follower;
};

struct heap_entry {
    int64_t at;
    uint64_t order;
    struct timer *timer;
};

#define ENGINE_CHAIN_BITS 5

/* Timers set with the same delay are in order already. So they form a chain, of which only the
 * first is in the heap, and the heap stays small when many nodes do the same thing. */
struct engine {
    int64_t now; /* ns */
    uint64_t next_order;
    size_t timer_count, set_count;
    ARRAY(struct heap_entry) heap;
    struct timer *latest[1 << ENGINE_CHAIN_BITS]; /* the last one set, by a hash of the delay */
};

/* Makes room for the timer, so that setting it cannot fail. False if memory runs out. */
bool engine_add(struct engine *engine, struct timer *timer, void (*fire)(struct timer *timer));

/* A timer that is set already is moved. */
void engine_set(struct engine *engine, struct timer *timer, int64_t delay_ns);
void engine_cancel(struct engine *engine, struct timer *timer);

/* The first timer, or NULL if none is due by `limit`. */
static inline struct timer *engine_first(const struct engine *engine, int64_t limit)
{
    return engine->heap.count && engine->heap.items[0].at <= limit ? engine->heap.items[0].timer
                                                                   : NULL;
}

/* Advances to the first timer's time and unsets it, without firing it. */
void engine_take(struct engine *engine, struct timer *first);

/* Fires the first timer. False if none is due by `limit`. */
bool engine_step(struct engine *engine, int64_t limit);

void engine_free(struct engine *engine);

#endif
