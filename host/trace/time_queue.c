#include "host/trace/time_queue.h"

static bool is_before(const struct due *a, const struct due *b)
{
    return a->time != b->time ? a->time < b->time : a->order < b->order;
}

bool time_queue_add(time_queue *queue, struct due due)
{
    if (!array_reserve(queue, queue->count + 1))
        return false;
    size_t at = queue->count++;
    for (; at > 0 && is_before(&due, &queue->items[(at - 1) / 2]); at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = due;
    return true;
}

void time_queue_replace_first(time_queue *queue, struct due due)
{
    struct due *items = queue->items;
    size_t at = 0;
    for (size_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count && is_before(&items[child + 1], &items[child]);
        if (!is_before(&items[child], &due))
            break;
        items[at] = items[child];
    }
    items[at] = due;
}

void time_queue_remove_first(time_queue *queue)
{
    queue->count--;
    time_queue_replace_first(queue, queue->items[queue->count]);
}
