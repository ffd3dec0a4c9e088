/* What a draft holds for one node, between draft.c and builder_finish.c. */
#ifndef HOST_FORMATS_IMPORT_BUILDER_NODE_H
#define HOST_FORMATS_IMPORT_BUILDER_NODE_H

#include "host/trace/file/events.h"

/* A stored span is twice its value, plus 1 if a gap since the one before follows; that gap; its
 * length; and for an overview, its running time. */
struct builder_node {
    struct buffer spans;
    int64_t end; /* of the one before */
    bool is_unsorted;
    size_t recent_size;
    uint8_t recent[160]; /* the newest spans: nodes take turns, and their buffers lie far apart */
    struct buffer events;
    struct event_history history;
    uint32_t serial;
};

static inline void store_recent(struct builder_node *node)
{
    if (node->recent_size > 0)
        buffer_add(&node->spans, node->recent, node->recent_size);
    node->recent_size = 0;
}

static inline void free_records(struct builder_node *node)
{
    buffer_free(&node->spans);
    buffer_free(&node->events);
}

#endif
