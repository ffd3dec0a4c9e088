#include "host/trace/file/writer.h"

#include "base/parallel.h"
#include "host/trace/file/events.h"
#include "host/trace/file/records.h"
#include "host/trace/file/track_write.h"

#include <errno.h>
#include <stdlib.h>

/* Events have no index, so their chunks are small: a reader decodes whole ones. */
#define EVENTS_FULL_SIZE 8192

/* Nor have turns, or the events of tasks. */
#define TURNS_FULL_SIZE 1024
#define TASK_EVENTS_FULL_SIZE 2048

struct node_writer {
    struct track_writer tracks[FIRST_RARE_TRACK];
    ARRAY(struct track_writer) rare_tracks; /* those that it has begun */
    struct buffer events;
    struct event_history history;
    int64_t first_start, last_end; /* of those events */
    struct buffer turns;
    int64_t turns_start, turns_end;
    struct buffer task_events;
    int64_t known_start, known_end; /* from the start of their open chunk */
    int64_t last_task_event;
    bool has_task_events;
};

struct node_slot {
    struct node_writer *open;
    bool has_ended;
};

struct trace_writer {
    struct chunk_output output;
    const struct run *run;
    struct node_slot *nodes;
    struct names texts; /* those that events use */
    size_t texts_written;
    ARRAY(uint32_t) text_numbers; /* for each of the run's, the number in `texts` or 0 */
    struct chunk_output batch[TRACE_BATCH];
    const char *_Atomic misuse;
};

static void note_lack_of_memory(struct trace_writer *writer)
{
    if (!writer->output.cause)
        writer->output.cause = ENOMEM;
}

struct trace_writer *trace_writer_begin(FILE *stream, const struct run *run, struct error *error)
{
    if (run->nodes.count == 0 || run->nodes.count > NET_MAX_NODES || run->duration < 0) {
        error_format(error,
                     "cannot write a run of %zu nodes and %lld ns; it needs 1 to %u nodes "
                     "and a duration",
                     run->nodes.count, (long long)run->duration, NET_MAX_NODES);
        return NULL;
    }
    struct trace_writer *writer = malloc(sizeof *writer);
    struct node_slot *nodes = calloc(run->nodes.count, sizeof *nodes);
    if (!writer || !nodes) {
        free(writer);
        free(nodes);
        (void)fail_memory(error);
        return NULL;
    }
    *writer = (struct trace_writer){.output.stream = stream, .run = run, .nodes = nodes};
    chunk_begin_file(&writer->output);
    records_write_essentials(&writer->output, run);
    records_write_network(&writer->output, run);
    return writer;
}

static void begin_tracks(struct node_writer *open, struct chunk_output *output,
                         const struct run *run, uint32_t node)
{
    for (enum track track = 0; track < FIRST_RARE_TRACK; track++)
        open->tracks[track] = track_writer_begin(output, run, node, track);
}

static void end_tracks(struct node_writer *open)
{
    for (enum track track = 0; track < FIRST_RARE_TRACK; track++)
        track_writer_end(&open->tracks[track]);
    for (size_t i = 0; i < open->rare_tracks.count; i++)
        track_writer_end(&open->rare_tracks.items[i]);
    open->rare_tracks.count = 0;
}

/* NULL if memory runs out. */
static struct track_writer *open_rare_track(struct node_writer *open, enum track track)
{
    for (size_t i = 0; i < open->rare_tracks.count; i++)
        if (open->rare_tracks.items[i].track == track)
            return &open->rare_tracks.items[i];
    const struct track_writer *first = open->tracks;
    if (array_push(&open->rare_tracks,
                   track_writer_begin(first->output, first->run, first->node, track)))
        return &open->rare_tracks.items[open->rare_tracks.count - 1];
    first->output->cause = ENOMEM;
    return NULL;
}

static struct node_writer *begin_node(struct trace_writer *writer, uint32_t node)
{
    if (node >= writer->run->nodes.count || writer->nodes[node].has_ended) {
        writer->misuse = "data for a node that is not in the run, or has ended";
        return NULL;
    }
    struct node_writer *open = calloc(1, sizeof *open);
    if (!open) {
        note_lack_of_memory(writer);
        return NULL;
    }
    begin_tracks(open, &writer->output, writer->run, node);
    return writer->nodes[node].open = open;
}

static inline struct node_writer *open_node(struct trace_writer *writer, uint32_t node)
{
    if (node < writer->run->nodes.count && writer->nodes[node].open)
        return writer->nodes[node].open;
    return begin_node(writer, node);
}

static inline struct track_writer *open_track(struct trace_writer *writer, uint32_t node,
                                              enum track track)
{
    struct node_writer *open = open_node(writer, node);
    if (!open)
        return NULL;
    return track < FIRST_RARE_TRACK ? &open->tracks[track] : open_rare_track(open, track);
}

void trace_write_span(struct trace_writer *writer, uint32_t node, enum track track,
                      const struct span *span)
{
    struct track_writer *open = open_track(writer, node, track);
    if (span->value >= track_value_limit(writer->run, track) && span->value < SPAN_OVERVIEW)
        writer->misuse = "a span whose value is no state of the run";
    else if (open)
        track_write(open, span);
}

void trace_write_steps(struct trace_writer *writer, uint32_t node, enum track track,
                       const int64_t *times, const uint32_t *values, size_t count)
{
    struct track_writer *open = open_track(writer, node, track);
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++)
        greatest = MAX(greatest, values[i]);
    if (greatest >= track_value_limit(writer->run, track))
        writer->misuse = "a span whose value is no state of the run";
    else if (open)
        track_write_steps(open, times, values, count);
}

struct batch {
    struct trace_writer *writer;
    uint32_t first;
    void (*write)(void *context, uint32_t node);
    void *context;
};

static void write_aside(void *context, size_t index)
{
    const struct batch *batch = context;
    const uint32_t node = batch->first + (uint32_t)index;
    struct node_writer *open = batch->writer->nodes[node].open;
    begin_tracks(open, &batch->writer->batch[index], batch->writer->run, node);
    batch->write(batch->context, node);
    end_tracks(open);
    begin_tracks(open, &batch->writer->output, batch->writer->run, node);
}

void trace_write_tracks(struct trace_writer *writer, uint32_t first, uint32_t count,
                        void (*write)(void *context, uint32_t node), void *context)
{
    for (uint32_t i = 0; i < count; i++)
        if (!open_node(writer, first + i))
            return;
    parallel_for(count, write_aside, &(struct batch){writer, first, write, context});
    for (uint32_t i = 0; i < count; i++)
        chunk_write_held(&writer->output, &writer->batch[i]);
}

static uint32_t number_in_file(struct trace_writer *writer, uint32_t number)
{
    const char *text = names_text(&writer->run->texts, number);
    if (!*text)
        return 0;
    while (writer->text_numbers.count <= number) {
        if (!array_push(&writer->text_numbers, 0)) {
            note_lack_of_memory(writer);
            return 0;
        }
    }
    uint32_t *in_file = &writer->text_numbers.items[number];
    if (!*in_file)
        *in_file = names_add(&writer->texts, text);
    return *in_file;
}

static void write_new_texts(struct trace_writer *writer)
{
    struct buffer fields = {0};
    const size_t count = writer->texts.texts.count;
    for (size_t i = writer->texts_written; i < count; i++) {
        put_text(&fields, writer->texts.texts.items[i]);
        chunk_write_record(&writer->output, CHUNK_TEXTS, &fields, i, i + 1 == count);
    }
    writer->texts_written = count;
    buffer_free(&fields);
}

static void write_events(struct trace_writer *writer, uint32_t node)
{
    write_new_texts(writer);
    struct node_writer *open = writer->nodes[node].open;
    struct buffer *body = &writer->output.body;
    put_varint(body, (uint64_t)open->first_start);
    put_varint(body, (uint64_t)(open->last_end - open->first_start));
    buffer_add(body, open->events.data, open->events.size);
    chunk_write(&writer->output, CHUNK_EVENTS, node);
    buffer_clear(&open->events);
    open->history = (struct event_history){0};
}

void trace_write_event(struct trace_writer *writer, uint32_t node, const struct event *event)
{
    struct node_writer *open = open_node(writer, node);
    if (!open)
        return;
    struct event stored = *event;
    stored.start = CLAMP(event->start, 0, writer->run->duration);
    stored.end = CLAMP(event->end, stored.start, writer->run->duration);
    stored.name = number_in_file(writer, event->name);
    stored.source = number_in_file(writer, event->source);

    const bool is_first = open->events.size == 0;
    open->first_start = is_first ? stored.start : MIN(open->first_start, stored.start);
    open->last_end = is_first ? stored.end : MAX(open->last_end, stored.end);
    put_event(&open->events, &open->history, &stored);
    if (open->events.failed || writer->texts.failed)
        note_lack_of_memory(writer);
    else if (open->events.size >= EVENTS_FULL_SIZE)
        write_events(writer, node);
}

static void write_turns(struct trace_writer *writer, uint32_t node)
{
    struct node_writer *open = writer->nodes[node].open;
    struct buffer *body = &writer->output.body;
    put_varint(body, (uint64_t)open->turns_start);
    put_varint(body, (uint64_t)(open->turns_end - open->turns_start));
    buffer_add(body, open->turns.data, open->turns.size);
    body->failed |= open->turns.failed;
    chunk_write(&writer->output, CHUNK_TURNS, node);
    buffer_clear(&open->turns);
}

void trace_write_turn(struct trace_writer *writer, uint32_t node, int64_t start, int64_t end,
                      uint32_t task)
{
    struct node_writer *open = open_node(writer, node);
    if (!open)
        return;
    start = MAX(start, open->turns_end);
    end = MIN(end, writer->run->duration);
    if (end <= start || task >= writer->run->nodes.items[node].tasks.count)
        return;
    if (open->turns.size == 0) {
        open->turns_start = start;
    } else if (start > open->turns_end) {
        put_varint(&open->turns, (uint64_t)(start - open->turns_end));
        put_varint(&open->turns, 0);
    }
    put_varint(&open->turns, (uint64_t)(end - start));
    put_varint(&open->turns, task + 1);
    open->turns_end = end;
    if (open->turns.size >= TURNS_FULL_SIZE || open->turns.failed)
        write_turns(writer, node);
}

void trace_write_task_events_known(struct trace_writer *writer, uint32_t node, int64_t start,
                                   int64_t end)
{
    struct node_writer *open = open_node(writer, node);
    if (!open)
        return;
    open->known_start = MAX(start, 0);
    open->known_end = MIN(end, writer->run->duration);
    open->last_task_event = open->known_start;
    open->has_task_events = open->known_start < open->known_end;
}

/* The chunks adjoin, so that a lost one leaves a gap. */
static void write_task_events(struct trace_writer *writer, uint32_t node, int64_t end)
{
    struct node_writer *open = writer->nodes[node].open;
    struct buffer *body = &writer->output.body;
    put_varint(body, (uint64_t)open->known_start);
    put_varint(body, (uint64_t)(end - open->known_start));
    buffer_add(body, buffer_text(&open->task_events), open->task_events.size);
    body->failed |= open->task_events.failed;
    chunk_write(&writer->output, CHUNK_TASK_EVENTS, node);
    buffer_clear(&open->task_events);
    open->known_start = open->last_task_event = end;
}

void trace_write_task_event(struct trace_writer *writer, uint32_t node,
                            const struct task_event *event)
{
    struct node_writer *open = open_node(writer, node);
    if (!open || !open->has_task_events || event->time < open->known_start ||
        event->time > open->known_end ||
        !task_event_is_sound(event, writer->run->nodes.items[node].tasks.count))
        return;
    const int64_t time = MAX(event->time, open->last_task_event);
    struct buffer *events = &open->task_events;
    /* Those of one moment stay together, unless there is no end to them. */
    if (events->size >= (time > open->last_task_event ? TASK_EVENTS_FULL_SIZE : CHUNK_FULL_SIZE))
        write_task_events(writer, node, time);
    put_varint(events, (uint64_t)(time - open->last_task_event));
    put_varint(events, event->task << TASK_EVENT_TASK_SHIFT |
                           (event->value ? TASK_EVENT_HAS_VALUE : 0U) | event->kind);
    put_varint(events, event->subject);
    if (event->value)
        put_varint(events, (uint64_t)event->value);
    open->last_task_event = time;
}

void trace_writer_end_node(struct trace_writer *writer, uint32_t node)
{
    if (node >= writer->run->nodes.count)
        return;
    struct node_writer *open = writer->nodes[node].open;
    if (open) {
        end_tracks(open);
        free(open->rare_tracks.items);
        if (open->events.size > 0)
            write_events(writer, node);
        buffer_free(&open->events);
        if (open->turns.size > 0)
            write_turns(writer, node);
        buffer_free(&open->turns);
        if (open->has_task_events)
            write_task_events(writer, node, open->known_end);
        buffer_free(&open->task_events);
        free(open);
    }
    writer->nodes[node] = (struct node_slot){.has_ended = true};
}

bool trace_writer_finish(struct trace_writer *writer, struct error *error)
{
    for (uint32_t node = 0; node < writer->run->nodes.count; node++)
        trace_writer_end_node(writer, node);
    /* A second copy, since the loss of these few bytes would cost every span. */
    records_write_essentials(&writer->output, writer->run);
    chunk_end_file(&writer->output);

    const char *misuse = writer->misuse;
    const int cause = writer->output.cause;
    buffer_free(&writer->output.body);
    for (size_t i = 0; i < TRACE_BATCH; i++) {
        buffer_free(&writer->batch[i].body);
        buffer_free(&writer->batch[i].held);
    }
    names_free(&writer->texts);
    free(writer->text_numbers.items);
    free(writer->nodes);
    free(writer);

    if (misuse)
        return fail(error, "cannot write %s; this is a fault in VPMT, so please report it", misuse);
    errno = cause;
    return !cause || fail_errno(error, "cannot write the trace");
}
