/* What instrumenting a .pgm and a .cfs have in common: the settings, and the nodes' reserves. */
#ifndef NETDESC_INMOS_MONITORS_H
#define NETDESC_INMOS_MONITORS_H

#include "netdesc/options.h"

enum inmos_language { INMOS_OCCAM, INMOS_C };

/* The reserve that was asked for, or -1; and what every monitor is started with, in this order,
 * after its node's id, base and reserve. */
struct inmos_plan {
    int64_t reserve;
    int64_t stop_mode, period_us, halt_after_ms;
};

/* Applies the request to a plan that holds what an earlier run wrote, and gives each node of a net
 * that has no monitor yet its reserve. A small node gets a smaller one and a 16-bit node none, each
 * with a notice. */
bool inmos_add_monitors(struct net *net, struct inmos_plan *plan, const struct net_request *request,
                        const struct warnings *warnings, struct error *error);

/* The last step of loading: the default monitors, if `add_monitor` is set and the net has none. */
bool inmos_finish_loading(struct net *net, const struct net_options *options, struct error *error);

/* A monitored node's memory less its reserve, which is what the configurer is told. */
int64_t inmos_base(const struct net *net, uint32_t node);

#endif
