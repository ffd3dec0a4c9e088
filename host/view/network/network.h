/* The user's zoom and pan of the network. */
#ifndef HOST_VIEW_NETWORK_NETWORK_H
#define HOST_VIEW_NETWORK_NETWORK_H

#include "host/view/network/map.h"
#include "host/view/selection.h"

/* Zeros show the whole network. */
struct lens {
    double pitch;         /* counts only where it is more than what fits */
    struct point shift;   /* of the middle of the box from that of the map, in the map's units */
    struct box box;       /* where the network was last shown */
    bool seeks_selection; /* waits for lens_place(), since selecting may change the box */
};

struct camera lens_camera(const struct lens *lens, const struct map *map, struct box box);
void lens_place(struct lens *lens, const struct map *map, const struct selection *selection,
                struct box box);

/* A factor above 1 zooms in. What lies at `about` stays there. */
void lens_zoom(struct lens *lens, const struct map *map, struct point about, double factor);
void lens_pan(struct lens *lens, const struct map *map, struct point by);
void lens_fit(struct lens *lens);
bool lens_is_fitted(const struct lens *lens);

#endif
