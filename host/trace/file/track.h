/* What the writer and the reader of a track chunk agree on. See docs/internals/file-format.md. */
#ifndef HOST_TRACE_FILE_TRACK_H
#define HOST_TRACE_FILE_TRACK_H

#include "host/trace/file/chunk.h"
#include "host/trace/model/run.h"
#include "host/trace/model/span.h"

/* The low bits of a stored span. */
enum {
    CODE_UNKNOWN,
    CODE_OVERVIEW,
    CODE_STATE,                             /* processor: + the span's value */
    CODE_TOGGLE = CODE_STATE,               /* links: + the one lane that changed */
    CODE_LANES = CODE_TOGGLE + TRACK_LANES, /* links: the value follows */
};

#define INDEX_OFFSET_SIZE 2

/* An entry of a chunk of peaks: the start of an overview span, and its peak in billionths. */
enum { PEAK_TIME_SIZE = 8, PEAK_LOAD_SIZE = 4, PEAK_SIZE = PEAK_TIME_SIZE + PEAK_LOAD_SIZE };
#define PEAK_FULL_LOAD 1e9

/* Nearly every node has the tracks before this one, and few have any other. */
#define FIRST_RARE_TRACK (TRACK_LINKS + 1)

static inline enum chunk_kind track_chunk_kind(enum track track)
{
    return track < FIRST_RARE_TRACK ? CHUNK_PROCESSOR + track
                                    : CHUNK_MORE_TRACKS + (track - FIRST_RARE_TRACK);
}

/* TRACK_COUNT if such a chunk holds no track. */
static inline enum track track_in_chunk(enum chunk_kind kind)
{
    if (kind == CHUNK_PROCESSOR || kind == CHUNK_LINKS)
        return (enum track)(kind - CHUNK_PROCESSOR);
    return kind >= CHUNK_MORE_TRACKS && kind < CHUNK_BUSES
               ? FIRST_RARE_TRACK + (kind - CHUNK_MORE_TRACKS)
               : TRACK_COUNT;
}

/* Totals have a column for the known time, and then one for each lane. */
enum { COLUMN_KNOWN, COLUMN_FIRST_LANE, COLUMN_COUNT = COLUMN_FIRST_LANE + TRACK_LANES };

/* Unsigned, so that no file can make them overflow. */
struct totals {
    uint64_t columns[COLUMN_COUNT];
};

static inline unsigned track_lane_count(enum track track)
{
    return track == TRACK_PROCESSOR ? 1 : TRACK_LANES;
}

/* The first value that is not valid, apart from unknown and overview. */
static inline uint32_t track_value_limit(const struct run *run, enum track track)
{
    return track == TRACK_PROCESSOR ? SPAN_FIRST_STATE + (uint32_t)run->states.count
                                    : 1U << TRACK_LANES;
}

/* A bit for each lane that is on during a span with a valid value. */
static inline uint32_t track_lanes_on(const struct run *run, enum track track, uint32_t value)
{
    if (track != TRACK_PROCESSOR || value < SPAN_FIRST_STATE)
        return value;
    return run->states.items[value - SPAN_FIRST_STATE].is_running;
}

/* What falls to `part` of an overview span. Neither it nor `total` exceeds `length`. */
static inline int64_t overview_share(int64_t total, uint64_t part, uint64_t length)
{
    if (part == length)
        return total;
    const long double share = (long double)total * (long double)part / (long double)length;
    return share < (long double)total ? (int64_t)share : total;
}

/* Adds the span's first `part` nanoseconds. */
HOT_INLINE void totals_add(struct totals *totals, const struct run *run, enum track track,
                           const struct span *span, uint64_t part)
{
    if (span->value == SPAN_UNKNOWN)
        return;
    totals->columns[COLUMN_KNOWN] += part;
    uint64_t *lanes = totals->columns + COLUMN_FIRST_LANE;
    if (span->value == SPAN_OVERVIEW) {
        const uint64_t length = (uint64_t)(span->end - span->start);
        for (unsigned lane = 0; lane < track_lane_count(track); lane++)
            lanes[lane] += (uint64_t)overview_share(span->totals[lane], part, length);
    } else if (track == TRACK_PROCESSOR) {
        lanes[0] += part * track_lanes_on(run, track, span->value);
    } else {
        for (uint32_t on = span->value; on; on &= on - 1)
            lanes[__builtin_ctz(on)] += part;
    }
}

/* Between two totals, which a faulty file may have put in any order. */
static inline int64_t difference_within(uint64_t later, uint64_t earlier, int64_t most)
{
    const int64_t difference = (int64_t)(later - earlier);
    return CLAMP(difference, 0, most);
}

static inline unsigned bits_for(uint64_t largest)
{
    return 64 - (unsigned)__builtin_clzll(largest | 1);
}

/* The size of each time in the index of a chunk that covers this long. */
static inline unsigned index_time_size(uint64_t length)
{
    return (bits_for(length) + 7) / 8;
}

#endif
