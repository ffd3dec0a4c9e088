/* How fast to ask, and for how much at a time.
 *
 * An agent drops the frames that its queue cannot hold, so requests go out no faster than the
 * slowest line can carry the replies. That rate is learnt from delay. Loss does not lower it, since
 * noise would then stall everything: loss only shortens the pieces. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_PACE_H
#define HOST_COLLECT_SOURCES_SERIAL_PACE_H

#include "host/collect/sources/serial/route.h"

/* In all of these, `reply` is the length of the reply's frame. */
struct pace {
    double line_ns;    /* a byte's time on the host's line, or 0 if that is unknown */
    double slowest_ns; /* and on the slowest line of the way */
    bool is_timed;     /* if not, that is a guess */
    bool is_queueing;  /* the last full piece had to wait somewhere */
    double tries, replies, bytes_at_risk; /* decaying sums, which give the rate of loss */
};

void pace_init(struct pace *pace, int64_t baud);

/* The bytes by which a request and its reply load the lines. */
uint32_t pace_load(const struct route *route, uint32_t reply);

/* The most load that may be under way, and the time to leave before the next request. */
double pace_window(const struct pace *pace, const struct route *route, uint32_t reply);
int64_t pace_gap(const struct pace *pace, const struct route *route, uint32_t reply);

/* How long to wait for the reply before asking again. */
int64_t pace_timeout(const struct pace *pace, const struct route *route, uint32_t reply);

/* The same for a roll call, where silence is usual and so must be cheap. */
int64_t pace_call_timeout(const struct pace *pace, const struct route *route, uint32_t reply);

/* The size of piece that gets the most data through. */
uint32_t pace_piece(const struct pace *pace, const struct route *route);

/* How many misses in a row loss alone would not explain. */
uint32_t pace_most_misses(const struct pace *pace, const struct route *route, uint32_t reply);

/* Call this for each reply, with the time since its request was first sent. */
void pace_note_reply(struct pace *pace, struct route *route, uint32_t reply, int64_t round_trip,
                     bool is_first_try);

/* Call this instead for a roll call that took several tries, with the time since the last. */
void pace_note_call(struct route *route, uint32_t reply, int64_t round_trip);

/* Call this too for a full piece of a long read that came at the first try under `load`. */
void pace_note_piece(struct pace *pace, const struct route *route, uint32_t reply,
                     int64_t round_trip, uint32_t load);

#endif
