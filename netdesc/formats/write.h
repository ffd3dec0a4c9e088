/* Writes a network as a table, as JSON or for Graphviz. */
#ifndef NETDESC_FORMATS_WRITE_H
#define NETDESC_FORMATS_WRITE_H

#include "netdesc/language/write.h"

#include <stdio.h>

void net_write_text(const struct net *net, FILE *stream);
void net_write_json(const struct net *net, FILE *stream);
void net_write_dot(const struct net *net, FILE *stream);

#endif
