/* The .net language, as a row of the formats table. See docs/reference/description-language.md. */
#ifndef NETDESC_LANGUAGE_LANGUAGE_H
#define NETDESC_LANGUAGE_LANGUAGE_H

#include "base/source.h"
#include "netdesc/options.h"

bool language_recognises(const struct source *source);
bool language_load(struct net *net, const struct source *source, const struct net_options *options,
                   struct error *error);
bool language_instrument(struct source_editor *editor, const char *output,
                         const struct net_request *request, const struct net_options *options,
                         struct error *error);

/* Appends a size in the shortest exact way, as in 100K. */
void language_add_size(struct buffer *text, int64_t bytes);

#endif
