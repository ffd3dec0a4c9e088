/* What an MPI rank adds to its region; see docs/internals/region-format.md. A tick is a nanosecond,
 * a peer is a rank of MPI_COMM_WORLD, and `run` tells one job from another. */
#ifndef VPMT_RANK_H
#define VPMT_RANK_H

#include <vpmt/region.h>

#define VPMT_RANK_HEARTBEAT 10000000U
#define VPMT_RANK_CLOCK_ERROR 250U /* the most by which a time differs from the host's clock */
#define VPMT_ANY_TAG 0xFFFFFFFFU

/* These go on from enum vpmt_event_kind. Each is written once, when it is complete. */
enum vpmt_call_kind {
    VPMT_CALL_SEND = 8,
    VPMT_CALL_RECEIVE,
    VPMT_CALL_COLLECTIVE, /* its tag is the root, or VPMT_NO_PEER */
    VPMT_CALL_OTHER       /* only names the time in the call */
};

#define VPMT_CALL_NONBLOCKING 0x100U /* in `what` */
#define VPMT_CALL_UNCOUNTED 0x200U   /* likewise: the rank had no room to keep its serial */

/* A record of the event log. Its channel is a communicator. A message's serial counts those
 * completed before it with this kind, peer, channel and tag; a collective's, those begun before it
 * on this channel. */
struct vpmt_call {
    struct vpmt_event event;
    struct vpmt_wide start;
    uint32_t order; /* counts the calls as they begin */
};

/* A call that is not complete. The slot is free while `call.event.what` is 0. */
struct vpmt_open_call {
    struct vpmt_call call;
    uint32_t group;     /* the offset of a count and that many ranks, or 0 */
    uint32_t waiter;    /* the thread, from 1, that is blocked on it; or 0 */
    uint32_t wait_site; /* the site at which that thread waits */
    uint32_t is_any;    /* any one of that thread's calls is enough */
};

/* A site whose file is VPMT_MODULE_SIGN and an offset in decimal names one of these. Its line is
 * then an address in that module. */
#define VPMT_MODULE_SIGN '@'

struct vpmt_module {
    uint32_t size, modified; /* the low words of the file's bytes and seconds; its path follows */
};

/* The section VPMT_SECTION_RANK. */
struct vpmt_rank {
    struct vpmt_wide alive; /* stored every VPMT_RANK_HEARTBEAT, in one piece */
    struct vpmt_wide epoch; /* what the host's clock read at tick 0 */
    struct vpmt_wide began; /* the job's start, in ns since 1970 */
    uint32_t job_size;
    uint32_t host;            /* the lowest rank that shares this clock */
    uint32_t open, open_used; /* an array of struct vpmt_open_call */
    uint32_t threads, threads_inside;
    uint32_t last_site; /* of the call entered last */
    uint32_t has_place, x, y;
    /* A fatal signal, MPI_Abort() or an early exit(). It is void if the log goes on after it. */
    uint32_t has_ending, ending_site;
    struct vpmt_wide ending_time;
    char ending[64];
};

/* How far a rank's log had got when the collector stored it in a trace. */
struct vpmt_receipt {
    uint32_t run, now, words, events, has_ending;
};

#endif
