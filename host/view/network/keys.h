/* What the keys of the network panel do. Each is an `act` of keys.h. */
#ifndef HOST_VIEW_NETWORK_KEYS_H
#define HOST_VIEW_NETWORK_KEYS_H

#include "host/view/view.h"

void network_zoom(struct view *view, double factor);
void network_fit(struct view *view, double unused);
void network_select_all(struct view *view, double unused);
void network_search(struct view *view, double unused);

/* The efficiency window: longer if `direction` is positive, and else shorter. */
void network_change_window(struct view *view, double direction);

#endif
