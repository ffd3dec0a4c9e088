/* A node's square, as the network, the timeline and the legend draw it. */
#ifndef HOST_VIEW_WIDGETS_NODE_SYMBOL_H
#define HOST_VIEW_WIDGETS_NODE_SYMBOL_H

#include "host/view/moment.h"

#define SYMBOL_HOST_WIDTH 36.0
#define SYMBOL_HOST_HEIGHT 18.0

uint32_t symbol_colour(const struct theme *theme, struct reading reading);

/* Whether a square of that size can show the name, or at least a useful part of it. */
bool symbol_has_room_for(const struct canvas *canvas, double size, const char *name);

/* `name` may be NULL. The percentage appears if there is room. */
void symbol_node(struct canvas *canvas, const struct theme *theme, struct box box,
                 struct reading reading, const char *name);

/* A ring just outside a node's square. */
void symbol_ring(struct canvas *canvas, const struct theme *theme, struct box box, double thickness,
                 uint32_t colour);

/* The host's tag, on that side of its node's square and `extra` further off than usual. */
struct box symbol_host_box(struct box node, struct point side, double extra);
void symbol_host(struct canvas *canvas, const struct theme *theme, struct box node,
                 struct point side, struct box tag);

#endif
