/* Things that are due, earliest first: a binary heap. Free `items` when done. */
#ifndef HOST_TRACE_TIME_QUEUE_H
#define HOST_TRACE_TIME_QUEUE_H

#include "base/array.h"

#include <stdint.h>

struct due {
    int64_t time;
    uint64_t order; /* among equal times */
    size_t what;
};

typedef ARRAY(struct due) time_queue; /* the earliest is items[0] */

/* False if memory runs out. */
bool time_queue_add(time_queue *queue, struct due due);

/* The queue must not be empty. */
void time_queue_replace_first(time_queue *queue, struct due due);
void time_queue_remove_first(time_queue *queue);

#endif
