/* A run's course in time: two tracks of spans for each node, and its events. */
#ifndef HOST_TRACE_MODEL_SPAN_H
#define HOST_TRACE_MODEL_SPAN_H

#include <stdbool.h>
#include <stdint.h>

enum track { TRACK_PROCESSOR, TRACK_LINKS, TRACK_COUNT };

/* A lane is one thing that is on or off. The processor track has one: running. The link track
 * has eight: output on links 0-3, then input. */
#define TRACK_LANES 8
#define LANE_OUTPUT(link) (link)
#define LANE_INPUT(link) (4 + (link))

/* A processor span's value. A link span's value has one bit for each lane. */
enum { SPAN_IDLE, SPAN_RUNNING, SPAN_FIRST_STATE /* + an index into the run's states */ };

/* Values for either track. */
#define SPAN_UNKNOWN UINT32_MAX
#define SPAN_OVERVIEW (UINT32_MAX - 1) /* only the lanes' totals survive */

struct span {
    int64_t start, end;
    uint32_t value;
    int64_t totals[TRACK_LANES]; /* for SPAN_OVERVIEW only */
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
