/* Reads a log of a checked region, in ticks of the node's own clock. */
#ifndef HOST_COLLECT_DECODE_LOG_H
#define HOST_COLLECT_DECODE_LOG_H

#include "base/array.h"
#include "host/collect/region/region.h"

/* In order of time: the program's start, what was kept since, and the cursor. Empty if the ring
 * still holds the whole log. */
typedef ARRAY(struct checkpoint) overview;

/* All that came before the words that are read. False if it is damaged. */
bool log_read_cursor(const struct region *region, const struct region_log *log,
                     struct checkpoint *cursor);

/* Replaces the contents of `checkpoints`. A damaged one is left out, and noted in *damage. False if
 * they have no checks, and contradict each other. `start` is that of the program. */
bool log_read_overview(const struct region *region, const struct region_log *log, uint64_t start,
                       overview *checkpoints, uint32_t *damage, struct error *error);

/* Whether a log could go from one to the other. */
bool checkpoint_follows(const struct checkpoint *before, const struct checkpoint *after);

struct log_reader {
    uint64_t time;  /* of the last word read; at first, the time before the oldest */
    uint32_t state; /* from then on, a bit for each lane */
    const uint8_t *bytes;
    uint32_t offset, left, start, end;
    bool is_link;
    bool is_in_marker;   /* the next processor word may be the second of a pair of markers */
    bool has_long_pause; /* a processor word came over half a wrap after the one before */
};

/* At the words that follow the checkpoint. */
struct log_reader log_reader_at(const struct region *region, const struct region_log *log,
                                const struct checkpoint *from);

/* At the cursor. False if that is damaged. */
bool log_open(struct log_reader *reader, const struct region *region, const struct region_log *log);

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

/* A monitor of version 1 folded such a long pause into the processor's cursor as if it were a
 * marker. Then the ring is placed by the header's clock, and the overview ends before that pause.
 */
bool log_cursor_is_lost(const struct region *region, const struct region_log *log);

static inline bool log_fail_sum(const struct region_log *log, struct error *error)
{
    return fail(error, "its %s log does not add up to its clock; " REGION_OVERWRITTEN,
                log->lanes > 1 ? "link" : "processor");
}

/* When the program began, or the log if it never did. */
uint64_t region_start(const struct region *region, const struct region_log *processor);

/* The time of the last tick, even if the node stopped with only its low word stored. `link_time`
 * is what the link words add up to. */
uint64_t region_now(const struct region *region, uint64_t link_time);

#endif
