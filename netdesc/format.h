/* What each description format provides. The table of formats is in formats/load.c. */
#ifndef NETDESC_FORMAT_H
#define NETDESC_FORMAT_H

#include "base/source.h"
#include "netdesc/options.h"

/* Whether the text is plainly in this format, even if it has mistakes. */
typedef bool net_recogniser(const struct source *source);

/* Reads into an empty net, which the caller frees whether or not it succeeds. */
typedef bool net_loader(struct net *net, const struct source *source,
                        const struct net_options *options, struct error *error);

/* Reads the same way, and makes its changes in the editor, for a file to be saved as `output`. */
typedef bool net_instrumenter(struct net *net, struct source_editor *editor, const char *output,
                              const struct net_request *request, const struct net_options *options,
                              struct error *error);

net_recogniser language_recognises, occam_recognises, cfs_recognises, icollect_recognises,
    ispy_recognises;
net_loader language_load, occam_load, cfs_load, icollect_load, ispy_load;
net_instrumenter language_instrument, occam_instrument, cfs_instrument;

#endif
