/* Reads or instruments a description in any format that we know. */
#ifndef NETDESC_FORMATS_LOAD_H
#define NETDESC_FORMATS_LOAD_H

#include "netdesc/options.h"

#include <stdio.h>

/* "-" is standard input, and `options` may be NULL. On failure there is nothing to free. */
bool net_load(struct net *net, const char *path, const struct net_options *options,
              struct error *error);

/* Adds the monitor, and leaves all else as the user wrote it.
 * `output` may be the input, or "-". It is written whole or not at all. `options` may be NULL. */
bool net_instrument(const char *input, const char *output, const struct net_request *request,
                    const struct net_options *options, bool *has_changed, struct error *error);

void net_print_formats(FILE *stream);

#endif
