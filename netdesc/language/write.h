/* Writes a network in the .net language. */
#ifndef NETDESC_LANGUAGE_WRITE_H
#define NETDESC_LANGUAGE_WRITE_H

#include "base/buffer.h"
#include "netdesc/net.h"

#include <stdio.h>

/* As a .net file with no loops or includes, which loads as the same network from any folder. */
void net_write_description(const struct net *net, FILE *stream);

/* Appends a size in the shortest exact way, as in 100K. */
void language_add_size(struct buffer *text, int64_t bytes);

#endif
