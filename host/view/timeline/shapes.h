/* The shapes of the visible events, thinned to what the pixels can show. */
#ifndef HOST_VIEW_TIMELINE_SHAPES_H
#define HOST_VIEW_TIMELINE_SHAPES_H

#include "host/view/timeline/scene.h"

/* A line: from sender to receiver for a message, and of no length for a mark. */
struct shape {
    const struct event_ref *ref;
    struct point from, to;
    bool is_stub; /* of a message whose other end is not visible or not logged */
};

struct shape shape_of(const struct scene *scene, const struct event_ref *ref);

/* Visits in drawing order. Returns n, where one message in n was visited. */
size_t shapes_visit(const struct scene *scene, void (*visit)(void *context, struct shape shape),
                    void *context);

/* What lies under the pointer. */
struct item shapes_pick(const struct scene *scene, struct point at);

#endif
