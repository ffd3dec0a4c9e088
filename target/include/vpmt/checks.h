/* Checks that a program makes of itself: counts of its passes through a point, and the peers that
 * it may talk to. They need VPMT_EVENTS, but keep their tallies among the sites, which no event
 * overwrites. Firmware that never calls them does not link them. */
#ifndef VPMT_CHECKS_H
#define VPMT_CHECKS_H

#include <stddef.h>
#include <vpmt/monitor.h>

#ifdef __cplusplus
extern "C" {
#endif

enum vpmt_tally_kind {
    VPMT_TALLY_PASSES = 1,
    VPMT_TALLY_SENDS, /* to a peer that was not expected */
    VPMT_TALLY_RECEIVES
};

#define VPMT_TALLY_FILE "/"

/* It takes a slot of the sites. So does the list of expected peers, whose kind is 0. */
struct vpmt_tally {
    uint32_t hash, line;
    uint32_t kind; /* enum vpmt_tally_kind */
    uint32_t site;
    struct vpmt_wide count;
    struct vpmt_wide time; /* of the first message */
    uint32_t peer, rule;   /* the second is the site that declared the peers */
    char file[24];         /* VPMT_TALLY_FILE */
};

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
