/* Automatic layout of a network. */
#ifndef NETDESC_LAYOUT_LAYOUT_H
#define NETDESC_LAYOUT_LAYOUT_H

#include "netdesc/net.h"

/* Positions every node that has no position yet, the same way each time and in about linear
 * time. */
bool net_lay_out(struct net *net, struct error *error);

#endif
