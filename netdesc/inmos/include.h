/* Finds included files as the INMOS toolsets do. */
#ifndef NETDESC_INMOS_INCLUDE_H
#define NETDESC_INMOS_INCLUDE_H

#include "base/source.h"
#include "netdesc/options.h"

/* Looks beside `including`, then in the -I folders, then in those of ISEARCH, in any letter case
 * and with either kind of slash. The caller frees the path; NULL if there is no such file. */
char *inmos_find_include(const char *including, const char *name,
                         const struct net_options *options);

/* Fails if writing `output` would replace one of these files. */
bool inmos_check_output(struct source *const *included, size_t count, const char *output,
                        struct error *error);

#endif
