/* Checks that a program makes of itself: counts of its passes through a point, and the peers that
 * it may talk to. They need VPMT_EVENTS, but keep their tallies among the sites, which no event
 * overwrites. Firmware that never calls them does not link them. */
#ifndef VPMT_CHECKS_H
#define VPMT_CHECKS_H

#include <stddef.h>
#include <vpmt/monitor.h>
#include <vpmt/tally.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The tally of a point, which is good until the monitor's `run` changes; or NULL. */
volatile struct vpmt_tally *vpmt_monitor_point(vpmt_monitor *monitor, const char *name,
                                               const char *file, uint32_t line);
void vpmt_monitor_pass(vpmt_monitor *monitor, volatile struct vpmt_tally *tally);

/* From now on the node may talk only to the nodes with these ids or, given NULL, to any. The list
 * is copied, with interrupts masked. */
void vpmt_monitor_expect(vpmt_monitor *monitor, uint32_t site, const long *peers, size_t count);

/* Call as a send begins and as a receive ends. Gives the tally of an unexpected message that is the
 * first of its kind, and else NULL. */
volatile struct vpmt_tally *vpmt_monitor_check_peer(vpmt_monitor *monitor, uint32_t site,
                                                    enum vpmt_direction direction, uint32_t peer);

#ifdef __cplusplus
}
#endif

#endif
