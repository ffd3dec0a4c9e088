/* Events are not stored in order of their starts. When time reaches a chunk, it is divided into
 * parts, and when time reaches a part, that is loaded. So a node holds few events at once. */
#include "host/trace/event_edges.h"

#include "host/trace/internal.h"

#include <stdlib.h>

enum { EVENTS_IN_PART = 32 };

/* The `order` of what is due is its rank, then its chunk, then its place in that. */
enum rank { RANK_END, RANK_START, RANK_INSTANT_END, RANK_CHUNK };
enum { RANK_SHIFT = 62, CHUNK_SHIFT = 32 };

union event_place {
    struct event event;
    struct event_reader part;
    size_t next_spare;
};

static uint64_t ranked(uint64_t order, enum rank rank)
{
    return (order & ((UINT64_C(1) << RANK_SHIFT) - 1)) | (uint64_t)rank << RANK_SHIFT;
}

void event_edges_open(struct event_edges *edges, const struct trace *trace, uint32_t node,
                      int64_t from, int64_t to, uint32_t kinds)
{
    *edges = (struct event_edges){.trace = trace, .from = from, .to = to, .kinds = kinds};
    const struct series series = series_of(trace, node, CHUNK_EVENTS);
    for (size_t i = series.first; i < series.end; i++) {
        const struct piece *piece = &trace->pieces.items[i];
        const uint64_t order = ranked((uint64_t)(i - series.first) << CHUNK_SHIFT, RANK_CHUNK);
        if (piece->end >= from && piece->start <= to)
            edges->failed |= !time_queue_add(&edges->unread, (struct due){piece->start, order, i});
    }
}

/* The place for the caller to fill; NULL if memory runs out. */
static union event_place *schedule(struct event_edges *edges, time_queue *queue, int64_t time,
                                   uint64_t order)
{
    const size_t place = edges->spare ? edges->spare - 1 : edges->places.count;
    edges->failed = edges->failed || !array_reserve(&edges->places, place + 1) ||
                    !time_queue_add(queue, (struct due){time, order, place});
    if (edges->failed)
        return NULL;
    if (edges->spare)
        edges->spare = edges->places.items[place].next_spare;
    else
        edges->places.count++;
    return &edges->places.items[place];
}

static void release(struct event_edges *edges, size_t place)
{
    edges->places.items[place].next_spare = edges->spare;
    edges->spare = place + 1;
}

static bool next_wanted(const struct event_edges *edges, struct event_reader *reader,
                        struct event *event)
{
    while (piece_next_event(edges->trace, reader, edges->from, edges->to, event))
        if (edges->kinds >> event->kind & 1)
            return true;
    return false;
}

static void divide_chunk(struct event_edges *edges, struct due chunk)
{
    struct event_reader reader = piece_read_events(&edges->trace->pieces.items[chunk.what]);
    for (uint64_t order = ranked(chunk.order, RANK_START);; order += EVENTS_IN_PART) {
        const struct event_reader part = reader;
        int64_t start = INT64_MAX;
        size_t count = 0;
        for (struct event event; count < EVENTS_IN_PART && next_wanted(edges, &reader, &event);
             count++)
            start = MIN(start, event.start);
        union event_place *place = count > 0 ? schedule(edges, &edges->unread, start, order) : NULL;
        if (!place)
            return;
        place->part = part;
    }
}

static void load_part(struct event_edges *edges, struct due part)
{
    struct event_reader reader = edges->places.items[part.what].part;
    release(edges, part.what);
    struct event event;
    for (size_t i = 0; i < EVENTS_IN_PART && next_wanted(edges, &reader, &event); i++) {
        union event_place *place = schedule(edges, &edges->edges, event.start, part.order + i);
        if (place)
            place->event = event;
    }
}

static bool must_read(const struct event_edges *edges)
{
    return edges->unread.count > 0 &&
           (edges->edges.count == 0 || edges->unread.items[0].time <= edges->edges.items[0].time);
}

bool event_edges_next(struct event_edges *edges, struct event_edge *edge)
{
    while (!edges->failed && must_read(edges)) {
        const struct due unread = edges->unread.items[0];
        time_queue_remove_first(&edges->unread);
        if (unread.order >> RANK_SHIFT == RANK_CHUNK)
            divide_chunk(edges, unread);
        else
            load_part(edges, unread);
    }
    if (edges->failed || edges->edges.count == 0)
        return false;
    const struct due due = edges->edges.items[0];
    edges->given = edges->places.items[due.what].event;
    const struct event *event = &edges->given;
    *edge = (struct event_edge){due.time, due.order >> RANK_SHIFT != RANK_START, event};
    if (edge->is_end) {
        time_queue_remove_first(&edges->edges);
        release(edges, due.what);
    } else {
        const enum rank rank = event->end > event->start ? RANK_END : RANK_INSTANT_END;
        time_queue_replace_first(&edges->edges,
                                 (struct due){event->end, ranked(due.order, rank), due.what});
    }
    return true;
}

void event_edges_close(struct event_edges *edges)
{
    free(edges->unread.items);
    free(edges->edges.items);
    free(edges->places.items);
    *edges = (struct event_edges){0};
}
