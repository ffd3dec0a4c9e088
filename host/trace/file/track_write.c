#include "host/trace/file/track_write.h"

#include <math.h>
#include <stdlib.h>

/* Shorter blocks answer faster and longer ones are smaller. Links have more totals to index. */
HOT_INLINE unsigned spans_per_block(enum track track)
{
    return track == TRACK_PROCESSOR ? 32 : 64;
}

#define SPAN_MAX_SIZE ((2 + TRACK_LANES) * VARINT_MAX_SIZE)

struct track_writer track_writer_begin(struct chunk_output *output, const struct run *run,
                                       uint32_t node, enum track track)
{
    const uint32_t last_code =
        track != TRACK_PROCESSOR ? CODE_LANES : CODE_STATE + track_value_limit(run, track) - 1;
    return (struct track_writer){.output = output,
                                 .run = run,
                                 .node = node,
                                 .track = track,
                                 .code_bits = bits_for(last_code),
                                 .held.value = SPAN_UNKNOWN};
}

static void put_index(const struct track_writer *writer, unsigned columns, struct buffer *body)
{
    const unsigned time_size = index_time_size((uint64_t)(writer->end - writer->start));
    put_varint(body, writer->blocks.count);
    for (size_t i = 0; i < writer->blocks.count; i++) {
        const struct track_block *block = &writer->blocks.items[i];
        uint8_t entry[(1 + COLUMN_COUNT) * sizeof(uint64_t) + INDEX_OFFSET_SIZE];
        uint8_t *next = store_fixed(entry, (uint64_t)(block->start - writer->start), time_size);
        next = store_fixed(next, block->offset, INDEX_OFFSET_SIZE);
        for (unsigned left = columns; left; left &= left - 1)
            next = store_fixed(next, block->before.columns[__builtin_ctz(left)], time_size);
        buffer_add(body, entry, (size_t)(next - entry));
    }
}

static void put_range(const struct track_writer *writer, struct buffer *body)
{
    put_varint(body, (uint64_t)writer->start);
    put_varint(body, (uint64_t)(writer->end - writer->start));
}

static void write_peaks(struct track_writer *writer)
{
    struct buffer *body = &writer->output->body;
    put_range(writer, body);
    buffer_add(body, writer->peaks.data, writer->peaks.size);
    body->failed |= writer->peaks.failed;
    chunk_write(writer->output, CHUNK_PEAKS, writer->node);
    buffer_clear(&writer->peaks);
}

static void write_chunk(struct track_writer *writer)
{
    struct buffer *body = &writer->output->body;
    unsigned columns = 0;
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        columns |= (unsigned)(writer->totals.columns[column] > 0) << column;
    put_range(writer, body);
    put_varint(body, writer->code_bits);
    put_varint(body, columns);
    for (unsigned left = columns; left; left &= left - 1)
        put_varint(body, writer->totals.columns[__builtin_ctz(left)]);
    put_index(writer, columns, body);
    buffer_add(body, writer->spans.data, writer->spans.size);
    body->failed |= writer->spans.failed;
    chunk_write(writer->output, track_chunk_kind(writer->track), writer->node);
    if (writer->peaks.size > 0 || writer->peaks.failed)
        write_peaks(writer);

    buffer_clear(&writer->spans);
    writer->blocks.count = 0;
    writer->spans_in_block = 0;
    writer->totals = (struct totals){0};
}

/* A reader may begin at any block, so for a block's first span `before` is unknown. */
HOT_INLINE uint32_t code_for(enum track track, uint32_t value, uint32_t before)
{
    if (value >= SPAN_OVERVIEW)
        return value == SPAN_UNKNOWN ? CODE_UNKNOWN : CODE_OVERVIEW;
    if (track == TRACK_PROCESSOR)
        return CODE_STATE + value;
    const uint32_t changed = value ^ before;
    if (before >= SPAN_OVERVIEW || changed == 0 || (changed & (changed - 1)) != 0)
        return CODE_LANES;
    return CODE_TOGGLE + (uint32_t)__builtin_ctz(changed);
}

/* All but an overview's totals. */
HOT_INLINE uint8_t *store_span(uint8_t *next, enum track track, unsigned code_bits, uint64_t length,
                               uint32_t value, uint32_t before)
{
    const uint32_t code = code_for(track, value, before);
    if (length <= UINT64_MAX >> code_bits)
        next = store_varint(next, length << code_bits | code);
    else
        next = store_varint(store_varint(next, code), length);
    if (code == CODE_LANES && track != TRACK_PROCESSOR)
        *next++ = (uint8_t)value;
    return next;
}

/* What an overview span has beyond any other. */
static uint8_t *store_overview(struct track_writer *writer, uint8_t *next, const struct span *span)
{
    for (unsigned lane = 0; lane < track_lane_count(writer->track); lane++)
        next = store_varint(next, (uint64_t)span->totals[lane]);
    if (writer->track == TRACK_PROCESSOR && span->peak > 0) {
        uint8_t entry[PEAK_SIZE];
        store_fixed(store_fixed(entry, (uint64_t)span->start, PEAK_TIME_SIZE),
                    (uint64_t)llround(fmin(span->peak, 1) * PEAK_FULL_LOAD), PEAK_LOAD_SIZE);
        buffer_add(&writer->peaks, entry, sizeof entry);
    }
    return next;
}

HOT_INLINE void add_to_chunk(struct track_writer *writer, const struct span *span)
{
    struct buffer *spans = &writer->spans;
    if (spans->capacity - spans->size <= SPAN_MAX_SIZE && !buffer_room(spans, SPAN_MAX_SIZE))
        return;
    if (writer->spans_in_block == spans_per_block(writer->track)) {
        const struct track_block block = {span->start, spans->size, writer->totals};
        spans->failed |= !array_push(&writer->blocks, block);
        writer->spans_in_block = 0;
    }
    const uint64_t length = (uint64_t)(span->end - span->start);
    uint8_t *next =
        store_span((uint8_t *)spans->data + spans->size, writer->track, writer->code_bits, length,
                   span->value, writer->spans_in_block ? writer->last_value : SPAN_UNKNOWN);
    if (span->value == SPAN_OVERVIEW)
        next = store_overview(writer, next, span);
    spans->size = (size_t)(next - (uint8_t *)spans->data);

    totals_add(&writer->totals, writer->run, writer->track, span, length);
    writer->spans_in_block++;
    writer->last_value = span->value;
    writer->end = span->end;
}

static void add_gap(struct track_writer *writer, int64_t end)
{
    add_to_chunk(writer, &(struct span){writer->end, end, .value = SPAN_UNKNOWN});
}

/* A chunk begins and ends with known time, since what lies between chunks is unknown anyway. */
HOT_INLINE void release_held(struct track_writer *writer)
{
    const struct span *span = &writer->held;
    if (span->value == SPAN_UNKNOWN)
        return;
    if (writer->spans.size == 0)
        writer->start = span->start;
    else if (span->start > writer->end)
        add_gap(writer, span->start);
    add_to_chunk(writer, span);
    if (writer->spans.size >= CHUNK_FULL_SIZE)
        write_chunk(writer);
}

static void cut_overview(struct span *cut, const struct span *span, enum track track)
{
    const uint64_t length = (uint64_t)span->end - (uint64_t)span->start;
    const int64_t part = cut->end - cut->start;
    for (unsigned lane = 0; lane < track_lane_count(track); lane++) {
        const uint64_t total = MIN((uint64_t)MAX(span->totals[lane], 0), length);
        const int64_t share = overview_share((int64_t)total, (uint64_t)part, length);
        cut->totals[lane] = MIN(share, part);
    }
    cut->peak = span->peak;
}

void track_write(struct track_writer *writer, const struct span *span)
{
    struct span *held = &writer->held;
    const int64_t start = MAX(span->start, held->end);
    const int64_t end = MIN(span->end, writer->run->duration);
    if (end <= start)
        return;
    if (span->value != held->value || start > held->end || span->value == SPAN_OVERVIEW) {
        release_held(writer);
        held->start = start;
        held->value = span->value;
    }
    held->end = end;
    if (span->value == SPAN_OVERVIEW)
        cut_overview(held, span, writer->track);
}

/* What track_write() would do, for as many steps as fit in the open block. Gives their number. */
HOT_INLINE size_t fill_block(struct track_writer *writer, enum track track, const int64_t *times,
                             const uint32_t *values, size_t count)
{
    count = MIN(count, spans_per_block(track) - writer->spans_in_block);
    uint8_t *const first = (uint8_t *)buffer_room(&writer->spans, count * SPAN_MAX_SIZE);
    if (!first || writer->spans_in_block == 0 || writer->held.value >= SPAN_OVERVIEW ||
        writer->held.start != writer->end || times[0] > writer->held.end)
        return 0;
    const int64_t duration = writer->run->duration;
    const unsigned code_bits = writer->code_bits;
    struct span held = {writer->held.start, writer->held.end, .value = writer->held.value};
    struct totals totals = writer->totals;
    uint32_t before = writer->last_value, stored = 0;
    uint8_t *next = first;
    for (size_t i = 0; i < count; i++) {
        const int64_t end = MIN(times[i + 1], duration);
        if (end <= held.end)
            continue;
        if (values[i] != held.value) {
            const uint64_t length = (uint64_t)(held.end - held.start);
            next = store_span(next, track, code_bits, length, held.value, before);
            totals_add(&totals, writer->run, track, &held, length);
            stored++;
            before = held.value;
            held.start = held.end;
            held.value = values[i];
        }
        held.end = end;
    }
    writer->spans.size += (size_t)(next - first);
    writer->spans_in_block += stored;
    writer->totals = totals;
    writer->last_value = before;
    writer->end = held.start;
    writer->held = held;
    return count;
}

void track_write_steps(struct track_writer *writer, const int64_t *times, const uint32_t *values,
                       size_t count)
{
    for (size_t i = 0; i < count;) {
        track_write(writer, &(struct span){times[i], times[i + 1], .value = values[i]});
        i++;
        i += writer->track != TRACK_PROCESSOR /* all the others are stored alike */
                 ? fill_block(writer, TRACK_LINKS, times + i, values + i, count - i)
                 : fill_block(writer, TRACK_PROCESSOR, times + i, values + i, count - i);
    }
}

void track_writer_end(struct track_writer *writer)
{
    release_held(writer);
    if (writer->spans.size > 0 || writer->spans.failed)
        write_chunk(writer);
    buffer_free(&writer->spans);
    buffer_free(&writer->peaks);
    free(writer->blocks.items);
}
