/* Writes a network in the .net language. */
#ifndef NETDESC_LANGUAGE_WRITE_H
#define NETDESC_LANGUAGE_WRITE_H

#include "base/units.h"
#include "netdesc/net.h"

#include <stdio.h>

/* As a .net file with no loops or includes, which loads as the same network from any folder. */
void net_write_description(const struct net *net, FILE *stream);

/* What follows a node's name, as in ".3"; empty for NET_NONE. */
const char *language_link_suffix(uint32_t link);

/* In the shortest exact way, as in 100K. `step` is 1,024 for sizes and 1,000 for rates. */
struct quantity language_amount(int64_t amount, int64_t step);

#endif
