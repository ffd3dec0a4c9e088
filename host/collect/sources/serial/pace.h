/* How fast to ask, and for how much at a time.
 *
 * An agent drops the frames that its queue cannot hold, so requests go out no faster than the
 * slowest line can carry the replies. That rate is learnt from delay. Loss does not lower it, since
 * noise would then stall everything: loss only shortens the pieces. */
#ifndef HOST_COLLECT_SOURCES_SERIAL_PACE_H
#define HOST_COLLECT_SOURCES_SERIAL_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* The way from the root to a node, and what we know of it. */
struct route {
    const struct route *via; /* the way to the node before; NULL for the root */
    uint32_t link;           /* of that node */
    uint32_t depth;
    double byte_ns;  /* the least time that a byte has taken for a hop, or 0 */
    bool is_timed;   /* if not, that is a guess */
    uint32_t misses; /* since the last reply */
    int64_t missed_since;
    bool is_silent; /* we have given up on it */
};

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

/* The size of piece that gets the most data through. */
uint32_t pace_piece(const struct pace *pace, const struct route *route);

/* How many misses in a row loss alone would not explain. */
uint32_t pace_most_misses(const struct pace *pace, const struct route *route, uint32_t reply);

/* Call this for each reply, with the time since its request was first sent. */
void pace_note_reply(struct pace *pace, struct route *route, uint32_t reply, int64_t round_trip,
                     bool is_first_try);

/* Call this too for a full piece of a long read that came at the first try under `load`. */
void pace_note_piece(struct pace *pace, const struct route *route, uint32_t reply,
                     int64_t round_trip, uint32_t load);

#endif
