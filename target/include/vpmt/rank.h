/* What the threads of an MPI rank add to their regions; see docs/internals/region-format.md. A tick
 * is a nanosecond, a peer is a rank of MPI_COMM_WORLD, and `run` tells one job from another.
 *
 * Each thread has a region, whose id is its rank plus its number times the job's size. Thread 0
 * called MPI_Init(). Its region also holds what the rank's threads share: the sites of their calls,
 * and all that struct vpmt_rank marks as shared. A rank's threads count the same ticks. */
#ifndef VPMT_RANK_H
#define VPMT_RANK_H

#include <vpmt/region.h>

#define VPMT_RANK_HEARTBEAT 10000000U
#define VPMT_RANK_CLOCK_ERROR 250U /* the most by which a time differs from the host's clock */
#define VPMT_RANK_MOST_THREADS 1024U
#define VPMT_ANY_TAG 0xFFFFFFFFU

/* These go on from enum vpmt_event_kind. Each is written once, when it is complete. */
enum vpmt_call_kind {
    VPMT_CALL_SEND = 8,
    VPMT_CALL_RECEIVE,
    VPMT_CALL_COLLECTIVE, /* its peer is VPMT_PATTERN_AND_OP(); its tag, the root or VPMT_NO_PEER */
    VPMT_CALL_OTHER,      /* names the time in a call that no other record does */
    VPMT_CALL_PROBE,      /* it found the message that the stream's next receive takes */
    VPMT_CALL_SIGNAL,     /* it lets the peer's AWAIT with that channel, tag and serial go on */
    VPMT_CALL_AWAIT,
    VPMT_CALL_ACCESS, /* to the window `channel` on the peer, or on all; its tag is a vpmt_access */
    VPMT_CALL_PAUSE   /* by MPI_Pcontrol(): from its start to its time, nothing was logged */
};

/* These lie beside the kind, in `what`. */
#define VPMT_CALL_NONBLOCKING 0x100U
#define VPMT_CALL_UNCOUNTED 0x200U /* the rank had no room to keep its serial */
#define VPMT_CALL_WILD 0x400U      /* it asked for any source or any tag */
#define VPMT_CALL_OPTIONAL 0x800U  /* had it not been complete, the thread might have gone on */
#define VPMT_CALL_FREED 0x1000U    /* its request was freed, so its end is not known */
#define VPMT_CALL_LOCAL 0x2000U    /* among the threads of its rank, on a channel of their own */

/* Whom a member of a collective needs, by the standard. It may wait for any of the others too. */
enum vpmt_pattern {
    VPMT_NEEDS_ALL,
    VPMT_NEEDS_ROOT,       /* as in a broadcast */
    VPMT_ROOT_NEEDS_ALL,   /* as in a gather */
    VPMT_NEEDS_EARLIER,    /* the lower ranks of its communicator, as in a scan */
    VPMT_NEEDS_NEIGHBOURS, /* the sources of its communicator */
    VPMT_NEEDS_NONE        /* as in freeing a communicator */
};

enum vpmt_op {
    VPMT_OP_NONE,
    VPMT_OP_USER,
    VPMT_OP_MAX,
    VPMT_OP_MIN,
    VPMT_OP_SUM,
    VPMT_OP_PROD,
    VPMT_OP_LAND,
    VPMT_OP_BAND,
    VPMT_OP_LOR,
    VPMT_OP_BOR,
    VPMT_OP_LXOR,
    VPMT_OP_BXOR,
    VPMT_OP_MINLOC,
    VPMT_OP_MAXLOC
};

/* With this bit, the members' sizes may differ. Their signatures then add up to 0, in 32 bits, if
 * each has taken as much from each other one as that has given. */
#define VPMT_UNEVEN 0x10000U
#define VPMT_PATTERN_AND_OP(pattern, op) ((uint32_t)(pattern) | (uint32_t)(op) << 8)

/* The tags of signals. An origin awaits a post in each call that may be held up by it. */
enum vpmt_signal { VPMT_WINDOW_POSTED, VPMT_WINDOW_COMPLETED, VPMT_LEADER_CAME };

/* Each may wait for the target to enter MPI, and for the holders of its lock. */
enum vpmt_access {
    VPMT_ACCESS_LOCKS = 1,
    VPMT_ACCESS_UNLOCKS = 2,
    VPMT_ACCESS_EXCLUSIVE = 4, /* the lock that it takes or holds is */
    VPMT_ACCESS_HOLDS = 8      /* only in a slot, which stands for a lock until it is released */
};

/* A signature stands for the basic types of some data, in order. 0 matches any other. Up to this it
 * is the site that names the one basic type of all the data; above, it is a hash. */
#define VPMT_LAST_BASIC_SIGNATURE 0xFFFFU

/* A record of the event log. Its channel is a communicator. A message's serial counts those
 * completed before it with this kind, peer, channel and tag; a collective's, those begun before it
 * on this channel. */
struct vpmt_call {
    struct vpmt_event event;
    struct vpmt_wide start;
    uint32_t order; /* counts the rank's calls as they begin */
    /* Version 1 ends here. */
    uint32_t signature;
    /* Of a collective, a hash of what the earlier ones had to agree in. Of any other that did not
     * block, the site of the wait that ended it; or 0. */
    uint32_t history;
};

enum vpmt_manner {
    VPMT_WAITS_FOR_ALL,
    VPMT_WAITS_FOR_ANY, /* one of the thread's calls is enough */
    VPMT_POLLS          /* likewise, but the program may also give up */
};

/* A call that is not complete. The slot is free while `call.event.what` is 0. */
struct vpmt_open_call {
    struct vpmt_call call;
    uint32_t group;     /* the offset of a count and that many ranks, or 0 */
    uint32_t waiter;    /* 1 + the number of the thread that waits for it, or did; or 0 */
    uint32_t wait_site; /* the site at which that thread waits */
    uint32_t manner;    /* enum vpmt_manner */
    /* Version 1 ends here. */
    uint32_t wait_number; /* the thread still waits if this is its own `wait_number` */
    uint32_t owner;       /* the number of the thread that began it */
};

/* How many messages, or signals, are complete. A probe counts as none. */
struct vpmt_stream {
    uint32_t kind, peer, channel, tag;
    uint32_t count;
};

enum vpmt_communicator_kind { VPMT_COMMUNICATOR, VPMT_WINDOW, VPMT_FILE };

/* Each group is the offset of a count and that many ranks, or 0 if there was no room for it. */
struct vpmt_communicator {
    uint32_t channel;
    uint32_t kind;                 /* enum vpmt_communicator_kind */
    uint32_t own;                  /* the group that has this rank */
    uint32_t peers;                /* the same, except in an intercommunicator */
    uint32_t sources;              /* the neighbours that send to this rank, if it has a topology */
    uint32_t site;                 /* of the call that made it, or 0 */
    uint32_t collectives, history; /* that the next collective would have for serial and history */
    char name[32];                 /* that MPI or the program gave it; or empty */
};

/* Of one function on one thread, for the whole run. A call that is under way is in the count, but
 * not in the time. */
struct vpmt_total {
    struct vpmt_wide count, time;
    char name[32];
};

/* The first of a thread's pauses are kept like this too, since its ring may lose their records. */
struct vpmt_pause {
    struct vpmt_wide start, end;
};

/* A breach of the standard that the rank could see by itself. */
struct vpmt_mistake {
    struct vpmt_wide time; /* of the first */
    uint32_t site, count;
    char text[72]; /* goes on from "rank0's MPI_Send at a.c:1 " */
};

/* The largest buffer that a site has had, where that may be a variable of the caller's. */
struct vpmt_buffer {
    struct vpmt_wide time, bytes;
    uint32_t site, signature, element_bytes;
    uint32_t place;       /* from the caller's stack pointer; or its address in the site's module */
    uint32_t frame_bytes; /* of the caller; 0 in the second case */
};

/* A site whose file is VPMT_MODULE_SIGN and an offset in decimal names one of these. Its line is
 * then an address in that module. With the sign alone, the call's place is not known. */
#define VPMT_MODULE_SIGN '@'

struct vpmt_module {
    uint32_t size, modified; /* the low words of the file's bytes and seconds; its path follows */
};

struct vpmt_array {
    uint32_t offset, count;
};

/* The section VPMT_SECTION_RANK. */
struct vpmt_rank {
    struct vpmt_wide alive; /* shared; stored every VPMT_RANK_HEARTBEAT, in one piece */
    struct vpmt_wide epoch; /* what the host's clock read at tick 0 */
    struct vpmt_wide began; /* the job's start, in ns since 1970 */
    uint32_t job_size;
    uint32_t host;            /* the lowest rank that shares this clock */
    struct vpmt_array open;   /* shared: struct vpmt_open_call */
    uint32_t threads;         /* shared; in version 1, all that called MPI used this region */
    uint32_t unseen;          /* shared: not 0 if some thread that may have worked has no region */
    uint32_t last_site;       /* of the call entered last */
    uint32_t has_place, x, y; /* shared */
    /* A fatal signal or error, MPI_Abort() or an early exit(), on the thread that met it. It is
     * void if the log goes on after it. */
    uint32_t has_ending, ending_site;
    struct vpmt_wide ending_time;
    char ending[64];
    /* Version 1 ends here. */
    struct vpmt_wide entered; /* when the last call began, or the last poll */
    /* After a poll that found nothing, the processor's log stays idle until the next call shows
     * whether the thread has worked. Until then this is when that poll returned; otherwise 0. */
    struct vpmt_wide poll_left;
    struct vpmt_wide longest_poll_gap; /* between two polls of the present wait */
    struct vpmt_wide paused_at;        /* 0 unless MPI_Pcontrol() has turned the log off */
    struct vpmt_wide paused;           /* the length of all pauses that have ended */
    uint32_t wait_number;              /* goes up as each wait ends */
    uint32_t is_inside;                /* a call */
    struct vpmt_traffic traffic[2];    /* in place of the header's, whose guard is slow to keep */
    struct vpmt_array totals;          /* struct vpmt_total */
    struct vpmt_array streams, communicators, mistakes, buffers; /* shared */
    uint32_t stacks;          /* the offset of what <vpmt/rank_stacks.h> declares, or 0 */
    uint32_t local_wait;      /* likewise for <vpmt/rank_threads.h> */
    struct vpmt_array pauses; /* struct vpmt_pause */
    uint32_t is_funneled;     /* shared: only thread 0 may call MPI, and no other has */
    uint32_t unused;          /* for alignment */
};

/* How far a thread's log had got when the collector stored it in a trace. */
struct vpmt_receipt {
    uint32_t run, now, words, events, has_ending;
};

#endif
