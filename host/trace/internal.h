/* The inside of an open trace, for the files of this folder only. */
#ifndef HOST_TRACE_INTERNAL_H
#define HOST_TRACE_INTERNAL_H

#include "base/file.h"
#include "host/trace/file/events.h"
#include "host/trace/file/records.h"
#include "host/trace/file/track.h"
#include "host/trace/trace.h"

/* A series is a node's chunks of one kind: a track, its events, peaks, turns or task events. The
 * two usual tracks each have a slot in which they are found at once, and the rest share one. */
enum { SHARED_SLOT = FIRST_RARE_TRACK, SLOT_COUNT };

/* A chunk of one series, with a header that has been checked. What follows that has not. */
struct piece {
    int64_t start, end;
    const uint8_t *data; /* spans, events and so on */
    uint32_t size;
    uint32_t node : 24, kind : 8;

    /* For a track: */
    const uint8_t *index;
    uint32_t entry_count;
    uint16_t columns;
    uint8_t code_bits, entry_size;
    struct totals at_end; /* from the start of the run */
};

struct trace {
    struct records records;
    ARRAY(struct piece) pieces; /* by node and kind, and then in the file's order */
    size_t *first_pieces;       /* for each slot of each node, and one more */
    struct mapping mapping;     /* one of these two holds the bytes */
    struct buffer owned;
};

/* The pieces from `first` up to `end`. */
struct series {
    size_t first, end;
};

static inline size_t slot_of(uint32_t node, enum chunk_kind kind)
{
    return (size_t)node * SLOT_COUNT + MIN((size_t)kind - CHUNK_PROCESSOR, SHARED_SLOT);
}

HOT_INLINE struct series series_of(const struct trace *trace, uint32_t node, enum chunk_kind kind)
{
    const size_t *slot = &trace->first_pieces[slot_of(node, kind)];
    struct series series = {slot[0], slot[1]};
    if (kind > CHUNK_LINKS) {
        const struct piece *pieces = trace->pieces.items;
        array_bisect(series.first, slot[0], slot[1], pieces[series.first].kind < kind);
        array_bisect(series.end, series.first, slot[1], pieces[series.end].kind == kind);
    }
    return series;
}

HOT_INLINE struct series track_series(const struct trace *trace, uint32_t node, enum track track)
{
    return series_of(trace, node, track_chunk_kind(track));
}

/* A place in a piece of events. A copy goes on from there. */
struct event_reader {
    const struct piece *piece;
    struct input events;
    struct event_history history;
};

static inline struct event_reader piece_read_events(const struct piece *piece)
{
    return (struct event_reader){piece, .events = {piece->data, piece->data + piece->size, false}};
}

/* The next that touches from..to, in the order written. */
bool piece_next_event(const struct trace *trace, struct event_reader *reader, int64_t from,
                      int64_t to, struct event *event);

#endif
