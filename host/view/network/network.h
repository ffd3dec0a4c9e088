/* The network in its own shape: its state, its zoom and its keys. */
#ifndef HOST_VIEW_NETWORK_NETWORK_H
#define HOST_VIEW_NETWORK_NETWORK_H

#include "host/view/network/flow.h"
#include "host/view/widgets/panel.h"

/* Zeros show the whole network. */
struct zoom {
    double pitch;       /* ignored if it is less than what fits */
    struct point shift; /* of the middle of the box from that of the map, in the map's units */
};

struct network {
    struct view *view;
    struct map map;
    struct zoom zoom;
    struct box box;           /* where the map was last shown */
    struct lane_cache *lanes; /* by node */
};

extern const struct panel network_panel;
extern const struct binding network_keys[];

/* Call network_panel_free() whatever the result. */
bool network_panel_init(struct network *network, struct view *view, struct error *error);
void network_panel_free(struct network *network);

/* What the map gets of the panel's box, leaving room for the buttons and the host's tag. */
struct box network_map_box(const struct network *network, struct box box);

/* Also brings the selection into view, if that was asked for: selecting may change the box. */
void network_set_box(struct network *network, struct box box);
struct camera network_camera(const struct network *network);

/* A factor above 1 zooms in. What lies at `about` stays there. */
void network_zoom(struct network *network, struct point about, double factor);
void network_pan(struct network *network, struct point by);
bool network_is_fitted(const struct network *network);

/* For the playhead. */
struct flow_source network_flow_source(struct network *network);

/* In tooltips.c. */
void network_tip_node(struct network *network, uint32_t node);
void network_tip_wire(struct network *network, const struct net_wire *wire);
void network_tip_bus(struct network *network, const struct net_bus *bus);

#endif
