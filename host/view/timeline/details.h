/* Describes a span, an event or the marked range, for the tooltip or the timeline's footer. */
#ifndef HOST_VIEW_TIMELINE_DETAILS_H
#define HOST_VIEW_TIMELINE_DETAILS_H

#include "host/view/timeline/timeline.h"

/* An ITEM_SPAN's span, cut where its node stopped. */
struct span details_span(struct view *view, struct item item);

void details_of_item(struct tooltip *lines, const struct timeline *timeline, struct item item);
void details_of_marked(struct tooltip *lines, struct timeline *timeline);

/* A node's name, or words for NET_HOST and NET_NONE. */
const char *details_peer_name(const struct run *run, uint32_t peer);

/* What a link leads to: a node, the host or a bus. */
struct phrase details_far_name(const struct run *run, uint32_t node, uint32_t link);

#endif
