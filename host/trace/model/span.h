/* A run's course in time: tracks of spans for each node, and its events. */
#ifndef HOST_TRACE_MODEL_SPAN_H
#define HOST_TRACE_MODEL_SPAN_H

#include "netdesc/link_index.h"

/* Each bank of four links has a link track and, if one of them is on a bus, a bus track. */
enum track {
    TRACK_PROCESSOR,
    TRACK_LINKS,                           /* + bank */
    TRACK_BUSES = TRACK_LINKS + NET_BANKS, /* + bank */
    TRACK_COUNT = TRACK_BUSES + NET_BANKS,
};

/* Like for_each_link(), for a bit for each track. */
#define for_each_track for_each_link
#define LINK_TRACKS (((1U << NET_BANKS) - 1) << TRACK_LINKS)

static inline enum track link_track(uint32_t link)
{
    return TRACK_LINKS + link / NET_BANK_LINKS;
}

static inline enum track bus_track(uint32_t link)
{
    return TRACK_BUSES + link / NET_BANK_LINKS;
}

/* Of a link track or a bus track. */
static inline uint32_t track_bank(enum track track)
{
    return (track - TRACK_LINKS) % NET_BANKS;
}

/* A lane is one thing that is on or off. The processor track has one: running. A link track has
 * eight: output on its four links, then input. So has a bus track: waiting for the line, then
 * holding it. Lanes are numbered on through the banks. */
#define TRACK_LANES 8
#define LANE_OUTPUT(link) ((link) / 4 * TRACK_LANES + (link) % 4)
#define LANE_INPUT(link) (LANE_OUTPUT(link) + 4)
#define LANE_AWAITS_LINE(link) LANE_OUTPUT(link)
#define LANE_HOLDS_LINE(link) LANE_INPUT(link)

static inline uint32_t lane_link(uint32_t lane)
{
    return lane / TRACK_LANES * NET_BANK_LINKS + lane % NET_BANK_LINKS;
}

static inline bool lane_is_input(uint32_t lane)
{
    return lane % TRACK_LANES >= NET_BANK_LINKS;
}

/* In a span of its bank's track that has detail. */
static inline bool lane_is_on(uint32_t lane, uint32_t value)
{
    return value >> lane % TRACK_LANES & 1;
}

/* A processor span's value. Any other span's has a bit for each lane of its bank. */
enum { SPAN_IDLE, SPAN_RUNNING, SPAN_FIRST_STATE /* + an index into the run's states */ };

/* Values for any track. */
#define SPAN_UNKNOWN UINT32_MAX
#define SPAN_OVERVIEW (UINT32_MAX - 1) /* only the lanes' totals survive */

struct span {
    int64_t start, end;
    uint32_t value;

    /* For SPAN_OVERVIEW only: */
    int64_t totals[TRACK_LANES];
    /* The processor's highest load, up to 1, in any of the node's peak periods that ended in the
     * span. It is not known unless it is above 0. */
    double peak;
};

/* Stored in files. */
enum event_kind {
    EVENT_SEND,
    EVENT_RECEIVE,
    EVENT_PHASE,
    EVENT_COUNTER,
    EVENT_MARK,
    EVENT_COLLECTIVE,
};

enum event_flag {
    EVENT_UNFINISHED = 1, /* the call never returned, and `end` is the end of the node's record */
    EVENT_NONBLOCKING = 2,
    /* Collectives that agree in `channel` and `serial` are one. With these two flags, they also
     * stand for a signal and the wait for it. */
    EVENT_NEEDS_NONE = 4, /* it could have ended before any other member came */
    EVENT_NOT_NEEDED = 8, /* the others could have ended without it */
    /* It is no call, and only says what one waited for. It may also have waited for its `peer`,
     * unless that is NET_NONE, to stop working. */
    EVENT_IMPLIED = 16,
    EVENT_PARTNER_LOST = 32, /* the other end of the message may well exist, but has no record */
};

/* A send and a receive are one message if they name each other's node and agree in `channel` and
 * `serial`. For a message over a wire, the channel is the sender's link at both ends. */
struct event {
    enum event_kind kind;
    uint32_t flags;
    int64_t start, end;
    uint32_t name, source; /* numbers in the run's texts; the source is "file.c:12" */
    uint32_t peer;         /* a node, NET_HOST or NET_NONE; 0 in what is not a message */
    uint32_t channel;
    uint32_t serial;
    int64_t tag;
    int64_t value; /* bytes, or a counter's value */
};

static inline bool event_is_call(const struct event *event)
{
    return event->kind == EVENT_SEND || event->kind == EVENT_RECEIVE;
}

#endif
