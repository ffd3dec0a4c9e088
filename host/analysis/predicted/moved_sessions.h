/* A task that serves whoever comes first has served its peers in another order in the replay. Its
 * steps keep their order, so its calls must change places. */
#ifndef HOST_ANALYSIS_PREDICTED_MOVED_SESSIONS_H
#define HOST_ANALYSIS_PREDICTED_MOVED_SESSIONS_H

#include "host/analysis/predicted/moved_node.h"

struct offer {
    uint32_t peer, step; /* the first is the first of the peer's resources */
};

/* Those made to any chooser, by peer and then in order. Free the items when done. */
typedef ARRAY(struct offer) offer_list;

/* False if memory runs out. */
bool offers_read(offer_list *offers, const struct event_graph *graph);

/* After moved_calls_find(). */
void moved_sessions_reorder(struct moved_node *node, const offer_list *offers);

#endif
