/* Draws what lies in the timeline's plot: spans, then events. */
#ifndef HOST_VIEW_TIMELINE_PAINT_H
#define HOST_VIEW_TIMELINE_PAINT_H

#include "host/view/timeline/painter.h"

void paint_spans(struct painter *painter);

/* Also marks how each node ended. Returns n, where one message in n was drawn. */
size_t paint_events(struct painter *painter);

/* Highlights an item, if it is visible. */
void paint_emphasis(struct painter *painter, struct item item, uint32_t colour);

#endif
