/* Stopped transputers whose memory a test lays out, one at a time, in the `node` of inmos_node.h.
 * They are collected as from a link adapter. */
#ifndef TESTS_SUPPORT_STOPPED_NET_H
#define TESTS_SUPPORT_STOPPED_NET_H

#include "host/collect/postmortem/stopped.h"
#include "host/trace/trace.h"
#include "tests/support/inmos_node.h"

#define LINK_OUT(link) (VPMT_T_LINK_WORDS + 4U * (link))
#define LINK_IN(link) LINK_OUT(VPMT_T_LINKS + (link))

extern struct stopped_chip chip;

/* Begins a node that is at rest, and has no processes. */
void chip_build(const char *source);

/* Leaves a process just before that label, and puts it in the channel unless that is 0. */
void chip_park(uint32_t descriptor, const char *label, uint32_t channel);

void stopped_net_begin(const char *description);

/* Examines the chip as that node. With HOST_NOT_TOLD, the root's memory may show success. */
void stopped_net_add(uint32_t id, enum host_state host);

/* Collects the nodes, and gives a line for each finding. */
const char *stopped_net_findings(void);

/* These two are of the last collection. */
const struct run *stopped_net_run(void);
const struct run_wait *stopped_net_waits(uint32_t id, size_t expected_count);

int stopped_net_tear_down(void **state);

#endif
