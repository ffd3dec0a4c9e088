#include "host/analysis/time/collectives.h"

struct gatherer {
    joinings *list;
    uint32_t node;
};

static bool add_joining(void *context, const struct event *event)
{
    const struct gatherer *gatherer = context;
    return event->kind != EVENT_COLLECTIVE || event->flags & EVENT_UNFINISHED ||
           array_push(gatherer->list, (struct joining){gatherer->node, event->channel,
                                                       event->serial, event->start, event->end, 0});
}

static int by_collective_then_start(const void *first, const void *second)
{
    const struct joining *a = first, *b = second;
    if (a->channel != b->channel)
        return ORDER(a->channel, b->channel);
    return a->serial != b->serial ? ORDER(a->serial, b->serial) : ORDER(a->start, b->start);
}

static size_t find_awaited(const joinings *list, size_t own)
{
    struct joining at_end = list->items[own];
    at_end.start = at_end.end;
    size_t low = own, high = list->count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (by_collective_then_start(&list->items[middle], &at_end) < 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

bool collectives_list(joinings *list, const struct trace *trace)
{
    const struct run *run = trace_run(trace);
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (!trace_visit_events(trace, node, 0, run->duration, add_joining,
                                &(struct gatherer){list, node}))
            return false;
    array_sort(list, by_collective_then_start);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].awaited = find_awaited(list, i);
    return true;
}
