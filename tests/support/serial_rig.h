/* The collector on simulated serial lines with real agents, all in simulated time. */
#ifndef TESTS_SUPPORT_SERIAL_RIG_H
#define TESTS_SUPPORT_SERIAL_RIG_H

#include "host/collect/sources/serial/serial.h"
#include "host/trace/model/run.h"
#include "sim/serial/lines.h"

#include <vpmt/wire.h>

struct serial_rig {
    struct byte_line line;
    struct network network;
    struct lines *lines;
    struct line_options wires;
    struct source_options options;

    /* A test may set these. `act` is called once, at that many bytes or that time. */
    const char *description; /* a path, as with --net */
    bool fails_to_write, is_cut;
    sig_atomic_t interrupted;
    uint32_t version_1; /* a bit for each id whose status comes as version 1 gives it */
    void (*act)(struct serial_rig *rig);
    uint64_t act_at_byte;
    int64_t act_at_time;

    /* Of the last collection. */
    uint64_t received;
    int64_t took;
    size_t region_count;
    bool is_partial;
    struct buffer said; /* warnings, losses and any error */
    struct run run;     /* as the regions give it, with no description */
    size_t unasked;     /* the agents' frames on the cable that the last request did not call for */

    /* When the first and the last piece of the logs at the end of a pipeline came. */
    int64_t first_log_at, last_log_at;
    struct vpmt_frame request, reply;
    uint32_t first_log_tag, last_log_tag;

    uint32_t last_tag;
    struct vpmt_frame old_reply; /* with `version_1`, what the host is being given */
    size_t old_size, old_taken;
};

/* Starts each node's monitor, on 115,200-baud lines. The description is left in app.net. */
void serial_rig_open(struct serial_rig *rig, const char *description);

/* The same, for firmware that compares no clocks as it starts. */
void serial_rig_open_unsynced(struct serial_rig *rig, const char *description);
void serial_rig_close(struct serial_rig *rig);

/* The node's monitor, ready for its hooks. */
vpmt_monitor *serial_rig_monitor(struct serial_rig *rig, uint32_t node);

/* Logs that many changes in each log of the nodes from `first` on, and events if they are on. */
void serial_rig_fill(struct serial_rig *rig, uint32_t first, int changes);

/* Fails the test unless each region that comes gives the same trace as the node's own memory. */
bool serial_rig_collect(struct serial_rig *rig);

/* The part of the line's rate that goes to log bytes, in a pipeline that ends at that depth: while
 * the last node is being read; and from the first request to the last reply, all logs being full.
 */
double line_share_steady(uint32_t depth, bool is_rate_known);
double line_share_whole(uint32_t depth, bool is_rate_known);

/* The same for a whole collection of a controller and six drives on a bus. The cable is on the bus,
 * or on the controller. */
double line_share_of_bus(bool is_relayed);

#endif
