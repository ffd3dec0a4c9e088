/* A node's running totals, for one who asks again and again. A time a little after the last costs
 * only the spans in between, and any other O(log n). */
#ifndef HOST_TRACE_TALLY_H
#define HOST_TRACE_TALLY_H

#include "host/trace/file/track.h"
#include "host/trace/trace.h"

/* It starts as zeros, and keeps to one node's processor track. */
struct tally {
    int64_t start, end; /* of the span that it stands on */
    uint32_t value;

    /* The rest is private. */
    unsigned left : 24, code_bits : 8;
    const uint8_t *next;
    int64_t block_end;
    int64_t busy;         /* in the span */
    uint64_t busy_before; /* unsigned, so that no file can make them overflow */
    uint64_t known_before;
};

/* What a move came across. */
struct tally_step {
    uint32_t spans;  /* that it read */
    bool has_jumped; /* by the index, and then it may have missed some */
    bool is_far;     /* it went forward past a whole block of the index */
    bool is_plain;   /* it missed none, and each was idle or running */
};

struct tally_step tally_seek(struct tally *tally, const struct trace *trace, uint32_t node,
                             int64_t time);

/* To the span that holds `time`. From the run's end on, that is the last. */
static inline struct tally_step tally_move(struct tally *tally, const struct trace *trace,
                                           uint32_t node, int64_t time)
{
    if (time >= tally->start && time < tally->end)
        return (struct tally_step){.is_plain = true};
    return tally_seek(tally, trace, node, time);
}

/* From the run's start to a time that the tally has been moved to. */
static inline struct usage tally_until(const struct tally *tally, int64_t time)
{
    const int64_t part = CLAMP(time, tally->start, tally->end) - tally->start;
    const int64_t busy =
        tally->value == SPAN_OVERVIEW
            ? overview_share(tally->busy, (uint64_t)part, (uint64_t)(tally->end - tally->start))
            : MIN(part, tally->busy);
    const int64_t known = tally->value == SPAN_UNKNOWN ? 0 : part;
    return (struct usage){(int64_t)(tally->busy_before + (uint64_t)busy),
                          (int64_t)(tally->known_before + (uint64_t)known)};
}

/* What trace_usage() gives for a window of that length, from the totals at its ends. */
static inline struct usage tally_between(struct usage start, struct usage end, int64_t length)
{
    const int64_t known = difference_within((uint64_t)end.known, (uint64_t)start.known, length);
    return (struct usage){difference_within((uint64_t)end.busy, (uint64_t)start.busy, known),
                          known};
}

/* Asks the memory for what a move will soon read. */
static inline void tally_prepare(const struct tally *tally)
{
    __builtin_prefetch(tally->next);
}

#endif
