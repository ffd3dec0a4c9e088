/* What the readers of icollect's map must agree on. */
#ifndef NETDESC_INMOS_LISTING_MAP_H
#define NETDESC_INMOS_LISTING_MAP_H

#include "base/text.h"
#include "netdesc/inmos/listing/rows.h"

/* Whether the row begins a processor's part of the map; and if so, the name of its node. */
bool icollect_names_node(const struct rows *rows, struct phrase *name);

#endif
