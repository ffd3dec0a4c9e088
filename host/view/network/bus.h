/* Draws a bus at the playhead. */
#ifndef HOST_VIEW_NETWORK_BUS_H
#define HOST_VIEW_NETWORK_BUS_H

#include "host/view/network/network.h"

/* The stubs, and the bar in the colour of its load. `arrow` is as for flow_draw(). */
void bus_draw(struct network *network, struct canvas *canvas, const struct camera *camera,
              size_t bus, double arrow);

/* Its name and load, moved into `viewport` if its bar ends there. Gives their box. */
struct box bus_draw_name(struct network *network, struct canvas *canvas,
                         const struct camera *camera, size_t bus, struct box viewport);

#endif
