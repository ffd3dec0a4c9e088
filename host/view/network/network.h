/* The user's zoom and pan of the network. */
#ifndef HOST_VIEW_NETWORK_NETWORK_H
#define HOST_VIEW_NETWORK_NETWORK_H

#include "host/view/network/map.h"
#include "host/view/selection.h"

/* Zeros show the whole network. */
struct zoom {
    double pitch;           /* counts only where it is more than what fits */
    struct point shift;     /* of the middle of the box from that of the map, in the map's units */
    struct box box;         /* where the network was last shown */
    bool reveals_selection; /* waits for zoom_set_box(), since selecting may change the box */
};

struct camera zoom_camera(const struct zoom *zoom, const struct map *map, struct box box);
void zoom_set_box(struct zoom *zoom, const struct map *map, const struct selection *selection,
                  struct box box);

/* A factor above 1 zooms in. What lies at `about` stays there. */
void zoom_by(struct zoom *zoom, const struct map *map, struct point about, double factor);
void zoom_pan(struct zoom *zoom, const struct map *map, struct point by);
void zoom_fit(struct zoom *zoom);
bool zoom_is_fitted(const struct zoom *zoom);

#endif
