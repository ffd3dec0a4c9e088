/* Where the events in sight lie. There are never more than the pixels can tell apart. */
#ifndef HOST_VIEW_TIMELINE_SHAPES_H
#define HOST_VIEW_TIMELINE_SHAPES_H

#include "host/view/timeline/scene.h"

/* A line. A message's runs the way the data goes, and a mark's has no length. */
struct shape {
    const struct event_ref *ref;
    struct point from, to;
    bool is_stub; /* of a message whose other end is out of sight or was not logged */
};

struct shape shape_of(const struct scene *scene, const struct event_ref *ref);

/* Visits the lowest first. Returns n, where one message in n was visited. */
size_t shapes_visit(const struct scene *scene, void (*visit)(void *context, struct shape shape),
                    void *context);

/* What lies under the pointer. */
struct item shapes_pick(const struct scene *scene, struct point at);

#endif
