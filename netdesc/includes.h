/* The files that a description includes: finding them, and reading each once. */
#ifndef NETDESC_INCLUDES_H
#define NETDESC_INCLUDES_H

#include "base/source.h"
#include "netdesc/options.h"

struct includes {
    ARRAY(struct source *) files; /* each allocated alone, since tokens point to it */
    struct names paths;           /* number n is files[n - 1] */
    size_t bytes;                 /* of every inclusion so far, for the caller to limit */
};

/* Looks beside `including`, then in the -I folders, in any letter case and with either kind of
 * slash. The INMOS toolsets go on to those of ISEARCH. The caller frees the path;
 * NULL if there is none. */
char *includes_find(const char *including, const char *name, const struct net_options *options);
char *includes_find_inmos(const char *including, const char *name,
                          const struct net_options *options);

/* NULL on failure. */
const struct source *includes_read(struct includes *includes, const char *path,
                                   struct error *error);

/* Fails if writing `output` would replace one of the files. `including` may be NULL. */
bool includes_check_output(const struct includes *includes, const char *including,
                           const char *output, struct error *error);
void includes_free(struct includes *includes);

#endif
