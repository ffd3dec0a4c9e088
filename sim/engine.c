#include "sim/engine.h"

#include <stdlib.h>

static bool is_before(const struct heap_entry *a, const struct heap_entry *b)
{
    return (a->at < b->at) | ((a->at == b->at) & (a->order < b->order));
}

static void put(struct engine *engine, size_t index, struct heap_entry entry)
{
    engine->heap.items[index] = entry;
    entry.timer->position = index + 1;
}

/* Puts the entry in the hole at `index`, and sifts it down or up. */
static inline void sift(struct engine *engine, size_t index, struct heap_entry entry)
{
    const struct heap_entry *heap = engine->heap.items;
    const size_t count = engine->heap.count;
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        child += child + 1 < count && is_before(&heap[child + 1], &heap[child]);
        if (is_before(&entry, &heap[child]))
            break;
        put(engine, index, heap[child]);
    }
    for (; index > 0 && is_before(&entry, &heap[(index - 1) / 2]); index = (index - 1) / 2)
        put(engine, index, heap[(index - 1) / 2]);
    put(engine, index, entry);
}

bool engine_add(struct engine *engine, struct timer *timer, void (*fire)(struct timer *timer))
{
    *timer = (struct timer){.fire = fire};
    return array_reserve(&engine->heap, ++engine->timer_count);
}

static struct heap_entry entry_of(struct timer *timer)
{
    return (struct heap_entry){timer->at, timer->order, timer};
}

void engine_set(struct engine *engine, struct timer *timer, int64_t delay_ns)
{
    if (timer->position)
        engine_cancel(engine, timer);
    timer->at = engine->now + MIN(delay_ns, ENGINE_END_OF_TIME / 2);
    timer->order = engine->next_order++;
    engine->set_count++;
    struct timer **latest =
        &engine->latest[(uint64_t)delay_ns * 0x9E3779B97F4A7C15U >> (64 - ENGINE_CHAIN_BITS)];
    struct timer *leader = *latest;
    *latest = timer;
    if (leader && leader->position && !leader->follower && leader->at <= timer->at) {
        leader->follower = timer;
        timer->leader = leader;
        timer->position = SIZE_MAX;
    } else {
        sift(engine, engine->heap.count++, entry_of(timer));
    }
}

void engine_cancel(struct engine *engine, struct timer *timer)
{
    if (!timer->position)
        return;
    const size_t index = timer->position - 1;
    struct timer *leader = timer->leader, *follower = timer->follower;
    timer->position = 0;
    timer->leader = timer->follower = NULL;
    engine->set_count--;
    if (follower)
        follower->leader = leader;
    if (leader)
        leader->follower = follower;
    else if (follower)
        sift(engine, index, entry_of(follower));
    else if (index < --engine->heap.count)
        sift(engine, index, engine->heap.items[engine->heap.count]);
}

void engine_take(struct engine *engine, struct timer *first)
{
    const struct heap_entry *heap = engine->heap.items;
    const size_t count = engine->heap.count;
    struct timer *follower = first->follower;
    engine->now = first->at;
    if (!follower || (count > 1 && heap[1].at <= follower->at) ||
        (count > 2 && heap[2].at <= follower->at)) {
        engine_cancel(engine, first);
        return;
    }
    /* The usual case: the next timer of its chain is the earliest. */
    first->position = 0;
    first->follower = follower->leader = NULL;
    engine->set_count--;
    put(engine, 0, entry_of(follower));
}

bool engine_step(struct engine *engine, int64_t limit)
{
    struct timer *first = engine_first(engine, limit);
    if (!first)
        return false;
    engine_take(engine, first);
    first->fire(first);
    return true;
}

void engine_free(struct engine *engine)
{
    free(engine->heap.items);
    *engine = (struct engine){0};
}
