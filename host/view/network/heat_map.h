/* A network of very many nodes as one image. */
#ifndef HOST_VIEW_NETWORK_HEAT_MAP_H
#define HOST_VIEW_NETWORK_HEAT_MAP_H

#include "host/view/moment.h"
#include "host/view/network/map.h"

/* Nodes that share a cell show their mean, unless one is halted, blocked or has no record. With
 * `selected`, which is by node, the others are dimmed. Draws nothing if memory runs out. */
void heat_map_draw(struct canvas *canvas, const struct theme *theme, const struct map *map,
                   const struct camera *camera, const struct reading *readings,
                   const bool *selected);

#endif
