/* What the pointer does in the timeline. */
#ifndef HOST_VIEW_TIMELINE_MOUSE_H
#define HOST_VIEW_TIMELINE_MOUSE_H

#include "host/view/timeline/scene.h"

/* What a press there would take hold of. */
enum grip mouse_grip_at(const struct scene *scene, struct point at);

void mouse_handle(void *state, struct box box, struct pointer_event event);

#endif
