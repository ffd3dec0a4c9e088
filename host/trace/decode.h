/* Finding and reading stored spans, which are checked as they are read. For this folder only. */
#ifndef HOST_TRACE_DECODE_H
#define HOST_TRACE_DECODE_H

#include "host/trace/internal.h"

/* The first of the series' pieces that ends after `time`, or the end of its pieces. */
static inline size_t find_piece(const struct trace *trace, struct series series, int64_t time)
{
    size_t found;
    array_bisect(found, series.first, series.end, trace->pieces.items[found].end <= time);
    return found;
}

/* A field of an index. It is read as the end of a word, since a chunk's header lies before it. */
HOT_INLINE uint64_t load_field(const uint8_t *field, unsigned size)
{
    uint64_t word;
    memcpy(&word, field + size - sizeof word, sizeof word);
    return le64toh(word) >> (64 - 8 * size);
}

/* How many of the piece's entries start by `offset`. Spans tend to be spread evenly, so the search
 * begins where they would put it, and widens from there. */
HOT_INLINE size_t count_entries(const struct piece *piece, uint64_t offset, unsigned time_size)
{
    size_t low = 0, high = piece->entry_count;
    const double part = (double)(int64_t)offset / (double)(piece->end - piece->start);
    size_t probe = (size_t)(int64_t)(part * piece->entry_count);
    for (size_t reach = 1; low < high; reach = MIN(2 * reach, high)) {
        if (probe < low || probe >= high)
            probe = (low + high) / 2;
        if (load_field(piece->index + probe * piece->entry_size, time_size) <= offset) {
            low = probe + 1;
            probe += reach;
        } else {
            high = probe;
            probe -= reach;
        }
    }
    return low;
}

struct block {
    int64_t start, end;
    struct input spans; /* from its start to the end of the piece */
};

/* The block that holds a time within the piece. The piece's totals up to it are added. */
HOT_INLINE struct block find_block(const struct piece *piece, int64_t time, struct totals *totals)
{
    const uint64_t length = (uint64_t)(piece->end - piece->start);
    const unsigned time_size = index_time_size(length);
    const size_t count = count_entries(piece, (uint64_t)(time - piece->start), time_size);
    const uint8_t *entry = piece->index + count * piece->entry_size;
    struct block block = {
        piece->start, piece->end, {piece->data, piece->data + piece->size, false}};
    if (count < piece->entry_count)
        block.end = piece->start + (int64_t)MIN(load_field(entry, time_size), length);
    if (count == 0)
        return block;
    entry -= piece->entry_size;
    block.start += (int64_t)load_field(entry, time_size);
    block.spans.next += MIN(load_field(entry + time_size, INDEX_OFFSET_SIZE), piece->size);
    entry += INDEX_OFFSET_SIZE;
    for (unsigned left = piece->columns; left; left &= left - 1) {
        entry += time_size;
        totals->columns[__builtin_ctz(left)] += load_field(entry, time_size);
    }
    return block;
}

HOT_INLINE uint32_t get_link_value(struct input *spans, uint64_t code, uint32_t previous)
{
    if (code == CODE_LANES && input_left(spans) > 0)
        return *spans->next++;
    if (code < CODE_LANES && previous < SPAN_OVERVIEW)
        return previous ^ 1U << (code - CODE_TOGGLE);
    return (uint32_t)input_fail(spans);
}

/* Replaces a span by the one that follows it. From a fault up to `limit`, all is unknown. */
HOT_INLINE void get_span(const struct run *run, enum track track, unsigned code_bits, int64_t limit,
                         struct input *spans, struct span *span)
{
    const uint64_t head = get_varint(spans);
    const uint64_t code = head & ((UINT64_C(1) << code_bits) - 1);
    uint64_t length = head >> code_bits;
    if (length == 0)
        length = get_varint(spans);
    if (code == CODE_UNKNOWN) {
        span->value = SPAN_UNKNOWN;
    } else if (code == CODE_OVERVIEW) {
        span->value = SPAN_OVERVIEW;
        for (unsigned lane = 0; lane < TRACK_LANES; lane++)
            span->totals[lane] =
                lane < track_lane_count(track) ? (int64_t)get_bounded(spans, length) : 0;
    } else if (track != TRACK_PROCESSOR) {
        span->value = get_link_value(spans, code, span->value);
    } else if (code - CODE_STATE < track_value_limit(run, track)) {
        span->value = (uint32_t)(code - CODE_STATE);
    } else {
        input_fail(spans);
    }
    span->start = span->end;
    if (spans->failed || length == 0 || length > (uint64_t)(limit - span->start)) {
        span->value = SPAN_UNKNOWN;
        span->end = limit;
    } else {
        span->end += (int64_t)length;
    }
}

/* Passes the idle and running spans that end before `time`, and counts them. They are most of what
 * a query reads. */
HOT_INLINE uint32_t pass_plain_spans(unsigned code_bits, int64_t time, struct input *spans,
                                     struct span *span, uint64_t *running)
{
    uint64_t left = (uint64_t)(time - span->end);
    uint32_t count = 0;
    for (struct input ahead = *spans;; spans->next = ahead.next, count++) {
        const uint64_t head = get_varint(&ahead), length = head >> code_bits;
        const uint64_t value = (head ^ length << code_bits) - CODE_STATE;
        if (value > SPAN_RUNNING || length == 0 || length >= left)
            break;
        left -= length;
        *running += length * value;
    }
    span->end = time - (int64_t)left;
    return count;
}

#endif
