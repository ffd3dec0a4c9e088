/* Reads a log of a checked region, in ticks of the node's own clock. */
#ifndef HOST_COLLECT_DECODE_LOG_H
#define HOST_COLLECT_DECODE_LOG_H

#include "base/array.h"
#include "host/collect/sources/region.h"

#define LOG_MOST_LANES (2 * VPMT_BANK_LINKS)

struct checkpoint {
    uint64_t time;
    uint64_t totals[LOG_MOST_LANES]; /* time with each lane on, since the log began */
    uint32_t falls[LOG_MOST_LANES];
};

/* In order of time: the program's start, what was kept since, and the ring's oldest word.
 * Empty if the ring still holds the whole log. */
typedef ARRAY(struct checkpoint) overview;

/* All that the log has folded away. */
struct checkpoint log_read_cursor(const struct region *region, enum vpmt_log_index log);

/* Replaces the contents of `checkpoints`. False if they contradict each other. */
bool log_read_overview(const struct region *region, enum vpmt_log_index log, overview *checkpoints,
                       struct error *error);

struct log_reader {
    uint64_t time;  /* of the last word read; at first, the time before the oldest */
    uint32_t state; /* from then on, a bit for each lane */
    const uint8_t *bytes;
    uint32_t offset, left, start, end;
    bool is_link;
    bool is_in_marker;   /* the next processor word may be the second of a pair of markers */
    bool has_long_pause; /* a processor word came over half a wrap after the one before */
};

/* False if the cursor is damaged. */
bool log_open(struct log_reader *reader, const struct region *region, enum vpmt_log_index log);

/* Moves to the next change of state. At the end, `time` includes any markers that came last. */
static inline bool log_next(struct log_reader *reader)
{
    const uint32_t old = reader->state;
    while (reader->left > 0 && reader->state == old && reader->time <= LOG_LATEST_TIME) {
        const uint32_t word = *(const uint32_t *)(reader->bytes + reader->offset);
        const uint32_t step = word - (uint32_t)reader->time;
        if (!reader->is_link && __builtin_expect(step > VPMT_STEP_BACK, 0) &&
            !reader->is_in_marker) {
            /* A pair of markers begins with an empty one, so no tick came to mark this time. */
            reader->time += step;
            reader->state = !(reader->offset & VPMT_HEAD_RUNNING);
            reader->has_long_pause = true;
        } else {
            reader->state =
                vpmt_read_word(reader->is_link, reader->offset, word, old, &reader->time);
        }
        reader->is_in_marker = step == VPMT_STEP_BACK;
        reader->offset = reader->offset + 4 == reader->end ? reader->start : reader->offset + 4;
        reader->left -= 4;
    }
    return reader->state != old;
}

/* The monitor folded such a long pause into the processor's cursor as if it were a marker. Then the
 * ring is placed by the header's clock, and the overview ends before that pause. */
bool log_cursor_is_lost(const struct region *region, enum vpmt_log_index log);

/* When the program began, or the log if it never did. */
uint64_t region_start(const struct region *region);

/* The time of the last tick, even if the node stopped with only its low word stored. `link_time`
 * is what the link words add up to. */
uint64_t region_now(const struct region *region, uint64_t link_time);

#endif
