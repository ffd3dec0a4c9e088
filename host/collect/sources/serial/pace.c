#include "host/collect/sources/serial/pace.h"

#include "base/array.h"
#include "base/units.h"

#include <math.h>
#include <vpmt/wire.h>

#define BITS_A_BYTE 10
#define REQUEST_BYTES (VPMT_FRAME_OVERHEAD + VPMT_AT_ROUTE)
#define PIECE_OVERHEAD (VPMT_FRAME_OVERHEAD + VPMT_AT_DATA)
#define LEAST_PIECE 16
#define SAFE_WINDOW (3 * VPMT_FRAME_BYTES) /* one agent's queue holds it all */
#define HOST_DELAY_NS (50 * NS_PER_MS)     /* allows for USB adapters and schedulers */
#define FIRST_TIMEOUT_NS (400 * NS_PER_MS)
#define MOST_GUESS_RATIO 4
#define DECAY 0.99
#define CHANCE_OF_FALSE_ALARM 1e-6

void pace_init(struct pace *pace, int64_t baud)
{
    const double line_ns = baud > 0 ? BITS_A_BYTE * 1e9 / (double)baud : 0;
    *pace = (struct pace){.line_ns = line_ns};
}

uint32_t pace_load(const struct route *route, uint32_t reply)
{
    return MAX(reply, REQUEST_BYTES + route->length);
}

/* Every hop stores a whole frame before it sends it on, and a request sheds a byte at each. */
static double bytes_sent(const struct route *route, uint32_t reply)
{
    return (route->depth + 1) * (reply + REQUEST_BYTES + route->length / 2.0);
}

static double idle_round_trip(const struct pace *pace, const struct route *route, uint32_t reply)
{
    return (route->byte_ns > 0 ? route->byte_ns : pace->slowest_ns) * bytes_sent(route, reply);
}

/* Enough to fill the route, and a little more, to find out whether it can carry more. */
double pace_window(const struct pace *pace, const struct route *route, uint32_t reply)
{
    const double filling = idle_round_trip(pace, route, reply) / fmax(pace->slowest_ns, 1);
    return fmax(filling + 1.5 * pace_load(route, reply), SAFE_WINDOW);
}

int64_t pace_gap(const struct pace *pace, const struct route *route, uint32_t reply)
{
    const double even = idle_round_trip(pace, route, reply) / pace_window(pace, route, reply);
    return (int64_t)(fmax(even, pace->line_ns) * pace_load(route, reply));
}

int64_t pace_timeout(const struct pace *pace, const struct route *route, uint32_t reply)
{
    if (pace->slowest_ns <= 0)
        return FIRST_TIMEOUT_NS;
    const double queueing = route->is_shared ? 0 : SAFE_WINDOW * pace->slowest_ns;
    return HOST_DELAY_NS + (int64_t)(2 * idle_round_trip(pace, route, reply) + queueing);
}

int64_t pace_call_timeout(const struct pace *pace, const struct route *route, uint32_t reply)
{
    return HOST_DELAY_NS + (int64_t)fmax(idle_round_trip(pace, route, reply),
                                         pace->line_ns * bytes_sent(route, reply));
}

/* The chance of losing one byte on one line. */
static double loss_rate(const struct pace *pace)
{
    return pace->replies > 0
               ? log(pace->tries / pace->replies) * pace->replies / pace->bytes_at_risk
               : 0;
}

/* Maximises size / (size + overhead) * exp(-loss * size). */
uint32_t pace_piece(const struct pace *pace, const struct route *route)
{
    const double loss = fmax(loss_rate(pace) * (route->depth + 1), 1e-9);
    const double half = PIECE_OVERHEAD / 2.0;
    const double best = sqrt(half * half + PIECE_OVERHEAD / loss) - half;
    return (uint32_t)fmin(fmax(best, LEAST_PIECE), VPMT_MOST_DATA) & ~3U;
}

uint32_t pace_most_misses(const struct pace *pace, const struct route *route, uint32_t reply)
{
    const double miss = 1 - exp(-loss_rate(pace) * bytes_sent(route, reply));
    return (uint32_t)(log(CHANCE_OF_FALSE_ALARM) / log(CLAMP(miss, 0.1, 0.98)));
}

static void note_timing(struct pace *pace, struct route *route, double byte_ns)
{
    /* The slowest line of a new route is at least as slow as its mean. */
    if (!route->is_timed)
        pace->slowest_ns = fmax(pace->is_timed ? pace->slowest_ns : pace->line_ns, byte_ns);
    route->byte_ns = route->is_timed ? fmin(route->byte_ns, byte_ns) : byte_ns;
    route->is_timed = pace->is_timed = true;
}

/* A reply to a repeated request may answer any of the tries, so its time is only a bound. */
static void note_bound(struct pace *pace, struct route *route, double byte_ns)
{
    if (pace->slowest_ns <= 0)
        pace->slowest_ns = fmax(byte_ns, pace->line_ns);
    if (!route->is_timed)
        route->byte_ns = fmin(byte_ns, MOST_GUESS_RATIO * pace->slowest_ns);
}

void pace_note_reply(struct pace *pace, struct route *route, uint32_t reply, int64_t round_trip,
                     bool is_first_try)
{
    const double byte_ns = fmax((double)round_trip / bytes_sent(route, reply), 1);
    if (is_first_try)
        note_timing(pace, route, byte_ns);
    else
        note_bound(pace, route, byte_ns);
    /* Misses count only now, because those of a dead route say nothing about noise. */
    pace->tries = pace->tries * DECAY + 1 + route->misses;
    pace->replies = pace->replies * DECAY + 1;
    pace->bytes_at_risk = pace->bytes_at_risk * DECAY + bytes_sent(route, reply);
    route->misses = 0;
}

void pace_note_call(struct route *route, uint32_t reply, int64_t round_trip)
{
    if (!route->is_timed)
        route->byte_ns = fmax(route->byte_ns, (double)round_trip / bytes_sent(route, reply));
}

void pace_note_piece(struct pace *pace, const struct route *route, uint32_t reply,
                     int64_t round_trip, uint32_t load)
{
    const double waited = (double)round_trip - idle_round_trip(pace, route, reply);
    const bool is_overfull = waited > pace->slowest_ns * reply;
    pace->is_queueing = waited > pace->slowest_ns * reply / 2;
    /* A low rate may only mean that we had no more to ask for. So we slow down only for a queue,
     * and by no more than would have drained it. */
    const double offered = is_overfull ? fmax(load, pace_window(pace, route, reply)) : load;
    const double byte_ns = fmax((double)round_trip / offered, pace->line_ns);
    if (is_overfull || byte_ns < pace->slowest_ns)
        pace->slowest_ns += (byte_ns - pace->slowest_ns) / 4;
}
