/* What instrumenting a .pgm and a .cfs have in common: the nodes' reserves, the monitor's source,
 * and the commands that rebuild. */
#ifndef NETDESC_INMOS_MONITORS_H
#define NETDESC_INMOS_MONITORS_H

#include "netdesc/options.h"

enum inmos_language { INMOS_OCCAM, INMOS_C };

/* What a node's monitor is started with, in this order, after the node's id. */
struct inmos_monitor {
    int64_t base; /* the node's memory less the reserve, which is what the configurer is told */
    int64_t size; /* 0 if the node gets no monitor */
    int64_t stop_mode, period_us, halt_after_ms;
};

/* One for each node of a net that has no monitor yet, for the caller to free; NULL on failure.
 * A small node gets a smaller reserve and a 16-bit one none, each with a notice. */
struct inmos_monitor *inmos_plan_monitors(const struct net *net, const struct net_request *request,
                                          const struct warnings *warnings, struct error *error);

/* Gives such a net the reserves that instrumenting it with the defaults would. */
bool inmos_add_monitors(struct net *net, const struct warnings *warnings, struct error *error);

/* Puts the monitor's source beside `output`, and appends the commands that rebuild to
 * `request->advice`. The unit to use is vpmtmon.cah for occam, and vpmtmon.lku for C. */
bool inmos_provide_monitor(enum inmos_language language, const char *output,
                           const struct net_request *request, struct error *error);

#endif
