/* Spans are cut where steps end, so that no work is stretched over a wait that is new. */
#include "host/analysis/predicted/moved_work.h"

#include "host/trace/tasks.h"

#include <stdlib.h>

/* So much of one span, which needs the processor between those times. */
struct piece {
    int64_t ready, end, length;
    uint32_t value, task;
    bool is_work; /* if not, it only fills a wait, and gives way */
};

typedef ARRAY(struct piece) piece_list;

struct work {
    struct moved_node *node;
    piece_list pieces;
};

/* The STEP_POLL that is at that index, or that follows the wait there; else NULL. */
static const struct step *find_poll(const time_map *map, size_t index)
{
    for (size_t i = index; i < MIN(index + 2, map->count) && map->items[i].step->kind != STEP_WORK;
         i++)
        if (map->items[i].step->kind == STEP_POLL)
            return map->items[i].step;
    return NULL;
}

static void add_piece(struct work *work, piece_list *list, struct piece piece)
{
    if (piece.length > 0)
        work->node->failed |= !array_push(list, piece);
}

/* For the part of a span that lies in the step of that index. */
static void add_part(struct work *work, uint32_t chain, size_t index, struct span part,
                     uint32_t task)
{
    const struct replayed *replayed = work->node->replayed;
    const time_map *map = &work->node->chains[chain];
    const bool is_running = trace_is_running(replayed->graph->trace, part.value);
    const bool has_step = index > 0 && index < map->count;
    const bool is_work = has_step && map->items[index].step->kind == STEP_WORK;
    if (is_running && find_poll(map, index))
        return;
    const int64_t start = time_map_stretch(map, index, part.start);
    int64_t end = time_map_stretch(map, index, part.end);
    const uint32_t id = work->node->id;
    const double factor =
        replayed->speeds->tasks[task < replayed->graph->run->nodes.items[id].tasks.count
                                    ? graph_task_of(replayed->graph, id, task)
                                    : id];
    int64_t length = end - start;
    if (!is_running) { /* a call, which lasts until all that it waits for has come */
        end = part.end >= replayed->graph->detail.end ? replayed->detail.end
                                                      : time_map_start(map, part.end);
        length = end - start;
    } else if (!is_work && chain > 0 && task != chain - 1) { /* an interrupt, from idle */
        length = scale_time(part.end - part.start, factor);
        end = time_after(start, length);
    } else if (!is_work) { /* a try, of which a longer wait has more */
        length = scale_time(length, factor);
    }
    const int64_t excess = MAX(end - replayed->detail.end, 0);
    add_piece(work, &work->pieces,
              (struct piece){has_step && is_running ? map->items[index - 1].after : start,
                             end - excess, length - excess,
                             part.value >= SPAN_OVERVIEW ? SPAN_UNKNOWN : part.value, task,
                             is_work});
}

static void add_span(struct work *work, struct span span, uint32_t task)
{
    const uint32_t chain = moved_node_chain_at(work->node, task, span.start);
    const time_map *map = &work->node->chains[chain];
    for (struct span part = span; map->count > 0 && part.start < span.end; part.start = part.end) {
        const size_t index = time_map_find(map, part.start);
        part.end = index < map->count ? MIN(map->items[index].before, span.end) : span.end;
        add_part(work, chain, index, part, task);
    }
}

static void add_spans(struct work *work)
{
    const struct event_graph *graph = work->node->replayed->graph;
    const struct interval detail = graph->detail;
    const uint32_t id = work->node->id;
    struct span_cursor spans = trace_seek(graph->trace, id, TRACK_PROCESSOR, detail.start);
    struct turn_cursor turns = trace_seek_turn(graph->trace, id, detail.start);
    struct task_turn turn = {0};
    for (struct span span; trace_next_span(&spans, &span) && span.start < detail.end;) {
        const int64_t end = MIN(span.end, detail.end);
        for (int64_t time = MAX(span.start, detail.start); span.value != SPAN_IDLE && time < end;
             time = MIN(turn.end, end)) {
            while (turn.end <= time && trace_next_turn(&turns, &turn))
                continue;
            add_span(work, (struct span){time, MIN(turn.end, end), .value = span.value}, turn.task);
        }
    }
}

/* A poll may now be long where it had taken no time, so its work comes from its step. */
static void add_polls(struct work *work, uint32_t chain)
{
    const time_map *map = &work->node->chains[chain];
    for (size_t i = 1; i < map->count; i++) {
        const struct time_point *point = &map->items[i];
        const struct step *poll = find_poll(map, i);
        if (!poll)
            continue;
        const struct poll_try one = replayed_try(work->node->replayed, poll);
        add_piece(work, &work->pieces,
                  (struct piece){point->start, point->after,
                                 scale_time(point->after - point->start,
                                            (double)one.work / (double)one.length),
                                 SPAN_RUNNING, .task = chain > 0 ? chain - 1 : 0});
    }
}

static int by_end(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    return a->end != b->end ? ORDER(a->end, b->end) : ORDER(b->length, a->length);
}

static struct piece *find_last_ready(const piece_list *open)
{
    struct piece *best = open->items;
    for (struct piece *piece = best + 1; piece < open->items + open->count; piece++)
        if (piece->is_work != best->is_work ? piece->is_work : piece->ready >= best->ready)
            best = piece;
    return best;
}

/* The replay keeps only when work ends. Going back in time, the processor goes to whatever got
 * ready last, so that all fits. The turns come latest first. */
static void share_processor(struct work *work, piece_list *turns)
{
    piece_list *left = &work->pieces, open = {0};
    array_sort(left, by_end);
    for (int64_t now = INT64_MAX; (left->count > 0 || open.count > 0) && !work->node->failed;) {
        const int64_t next = left->count > 0 ? left->items[left->count - 1].end : INT64_MIN;
        if (open.count == 0 || next >= now) {
            now = MIN(now, next);
            add_piece(work, &open, left->items[--left->count]);
            continue;
        }
        struct piece *piece = find_last_ready(&open);
        if (!piece->is_work)
            piece->length = CLAMP(now - piece->ready, 0, piece->length);
        struct piece turn = *piece;
        turn.end = now;
        now = MAX(now - piece->length, next);
        turn.length = turn.end - now;
        add_piece(work, turns, turn);
        if ((piece->length -= turn.length) == 0)
            *piece = open.items[--open.count];
    }
    free(open.items);
}

static void write_until(const struct moved_node *node, int64_t end, uint32_t value)
{
    trace_write_span(node->writer, node->id, TRACK_PROCESSOR,
                     &(struct span){node->replayed->detail.start, end, .value = value});
}

void moved_work_write(struct moved_node *node)
{
    struct work work = {.node = node};
    piece_list turns = {0};
    add_spans(&work);
    for (uint32_t chain = 0; chain < node->chain_count; chain++)
        add_polls(&work, chain);
    share_processor(&work, &turns);
    for (size_t i = turns.count; i-- > 0;) {
        const struct piece *turn = &turns.items[i];
        write_until(node, turn->end - turn->length, SPAN_IDLE);
        write_until(node, turn->end, turn->value);
        if (node->replayed->graph->run->nodes.items[node->id].tasks.count > 1)
            trace_write_turn(node->writer, node->id, turn->end - turn->length, turn->end,
                             turn->task);
    }
    write_until(node, node->replayed->detail.end, SPAN_IDLE);
    free(work.pieces.items);
    free(turns.items);
}
