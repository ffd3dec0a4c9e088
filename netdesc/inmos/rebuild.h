/* What the user needs to build an instrumented configuration: the monitor's source, and the
 * commands. */
#ifndef NETDESC_INMOS_REBUILD_H
#define NETDESC_INMOS_REBUILD_H

#include "netdesc/inmos/monitors.h"
#include "netdesc/inmos/units.h"

struct inmos_build {
    enum inmos_language language;
    const struct inmos_units *units; /* the user's, which tell the toolset and its options */
    bool reorders;                   /* a .pgm sets an order or a location */
};

/* Puts the monitor's source beside `output`, and appends the commands that rebuild to
 * `request->advice`. The unit to use is vpmtmon.cah for occam, and vpmtmon.lku for C. */
bool inmos_provide_monitor(struct inmos_build build, const char *output,
                           const struct net_request *request, struct error *error);

#endif
