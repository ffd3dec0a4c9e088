/* The chunks' times may overlap, so each is loaded when time reaches its start. */
#include "host/trace/event_edges.h"

#include "host/trace/internal.h"

#include <stdlib.h>

/* An edge's `order` is its rank, then its chunk, then its place in that. */
enum rank { RANK_END, RANK_START, RANK_INSTANT_END };
enum { RANK_SHIFT = 62, CHUNK_SHIFT = 32 };

struct loader {
    struct event_edges *edges;
    uint64_t order;
};

void event_edges_open(struct event_edges *edges, const struct trace *trace, uint32_t node,
                      int64_t from, int64_t to, uint32_t kinds)
{
    *edges = (struct event_edges){.trace = trace, .from = from, .to = to, .kinds = kinds};
    const struct series series = series_of(trace, node, CHUNK_EVENTS);
    for (size_t i = series.first; i < series.end; i++) {
        const struct piece *piece = &trace->pieces.items[i];
        const uint64_t order = (uint64_t)(i - series.first) << CHUNK_SHIFT;
        if (piece->end >= from && piece->start <= to)
            edges->failed |= !time_queue_add(&edges->chunks, (struct due){piece->start, order, i});
    }
}

static uint64_t ranked(uint64_t order, enum rank rank)
{
    return (order & ((UINT64_C(1) << RANK_SHIFT) - 1)) | (uint64_t)rank << RANK_SHIFT;
}

static bool load_event(void *context, const struct event *event)
{
    struct loader *loader = context;
    struct event_edges *edges = loader->edges;
    if (!(edges->kinds >> event->kind & 1))
        return true;
    const size_t place = edges->spare ? edges->spare - 1 : edges->events.count;
    if (edges->spare) {
        edges->spare = (size_t)edges->events.items[place].value;
        edges->events.items[place] = *event;
    } else if (!array_push(&edges->events, *event)) {
        return false;
    }
    return time_queue_add(&edges->edges,
                          (struct due){event->start, ranked(loader->order++, RANK_START), place});
}

static bool is_chunk_due(const struct event_edges *edges)
{
    return edges->chunks.count > 0 &&
           (edges->edges.count == 0 || edges->chunks.items[0].time <= edges->edges.items[0].time);
}

bool event_edges_next(struct event_edges *edges, struct event_edge *edge)
{
    while (!edges->failed && is_chunk_due(edges)) {
        const struct due chunk = edges->chunks.items[0];
        time_queue_remove_first(&edges->chunks);
        edges->failed =
            !piece_visit_events(edges->trace, &edges->trace->pieces.items[chunk.what], edges->from,
                                edges->to, load_event, &(struct loader){edges, chunk.order});
    }
    if (edges->failed || edges->edges.count == 0)
        return false;
    const struct due due = edges->edges.items[0];
    struct event *event = &edges->events.items[due.what];
    *edge = (struct event_edge){due.time, due.order >> RANK_SHIFT != RANK_START, &edges->given};
    edges->given = *event;
    if (edge->is_end) {
        time_queue_remove_first(&edges->edges);
        event->value = (int64_t)edges->spare;
        edges->spare = due.what + 1;
    } else {
        const enum rank rank = event->end > event->start ? RANK_END : RANK_INSTANT_END;
        time_queue_replace_first(&edges->edges,
                                 (struct due){event->end, ranked(due.order, rank), due.what});
    }
    return true;
}

void event_edges_close(struct event_edges *edges)
{
    free(edges->chunks.items);
    free(edges->edges.items);
    free(edges->events.items);
    *edges = (struct event_edges){0};
}
