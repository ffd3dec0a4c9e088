/* Writes the records of a .prv in order of time, by merging the nodes' tracks through a heap. */
#include "host/formats/export/paraver/plan.h"

#include "host/formats/export/writer.h"
#include "host/formats/import/paraver/paraver.h"

#include <stdlib.h>
#include <time.h>

struct merge_input {
    struct span_cursor cursor;
    struct span span; /* the next to write */
    uint32_t node, running_in;
    enum track track;
};

struct heap_entry {
    int64_t time;
    size_t input;
};

struct merger {
    struct prv_plan *plan;
    FILE *stream;
    ARRAY(struct merge_input) inputs;
    ARRAY(struct heap_entry) heap;
    size_t next_point, next_message;
};

#define put_fields(merger, ...)                                                                    \
    put_line((merger)->stream, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

/* Its cpu, application, task and thread. */
#define THREAD_OF(node) 0, 1, (int64_t)(node) + 1, 1

/* It fills the line from the back, which is several times as fast as fprintf(). */
static void put_line(FILE *stream, const int64_t *fields, size_t count)
{
    char line[16 * sizeof "-9223372036854775808"], *const end = line + sizeof line, *at = end;
    for (size_t i = count; i-- > 0;) {
        *--at = i + 1 == count ? '\n' : ':';
        uint64_t rest = fields[i] < 0 ? 0 - (uint64_t)fields[i] : (uint64_t)fields[i];
        do
            *--at = (char)('0' + rest % 10);
        while (rest /= 10);
        if (fields[i] < 0)
            *--at = '-';
    }
    fwrite_unlocked(at, 1, (size_t)(end - at), stream);
}

static void put_header(const struct run *run, FILE *stream)
{
    char date[32] = "";
    struct tm now;
    if (localtime_r(&(time_t){time(NULL)}, &now))
        strftime(date, sizeof date, "%d/%m/%Y at %H:%M", &now);
    fprintf(stream, "#Paraver (%s):%lld_ns:1(%zu):1:%zu(", date, (long long)run->duration,
            run->nodes.count, run->nodes.count);
    for (size_t i = 0; i < run->nodes.count; i++)
        fputs(i > 0 ? ",1:1" : "1:1", stream);
    fputs("),0\n" OWN_COMMENT, stream);
}

static void put_events_before(struct merger *merger, int64_t time)
{
    const struct prv_plan *plan = merger->plan;
    for (;;) {
        const struct point *point = merger->next_point < plan->points.count
                                        ? &plan->points.items[merger->next_point]
                                        : NULL;
        const struct message *message = merger->next_message < plan->messages.list.count
                                            ? &plan->messages.list.items[merger->next_message]
                                            : NULL;
        if (point && point->time < time && (!message || point->time <= message->send.end)) {
            put_fields(merger, RECORD_EVENT, THREAD_OF(point->node), point->time, point->type,
                       point->value);
            merger->next_point++;
        } else if (message && message->send.end < time) {
            put_fields(merger, RECORD_MESSAGE, THREAD_OF(message->from), message->send.start,
                       message->send.end, THREAD_OF(message->to), message->receive.start,
                       message->receive.end, message->send.bytes, message->send.tag);
            merger->next_message++;
        } else {
            return;
        }
    }
}

/* Paraver counts state 1 alone as useful, so an event says which named state it stands for. */
static void put_state(struct merger *merger, struct merge_input *input)
{
    const struct span *span = &input->span;
    uint32_t state = span->value == SPAN_UNKNOWN    ? STATE_UNKNOWN
                     : span->value == SPAN_OVERVIEW ? STATE_OVERVIEW
                     : span->value < SPAN_FIRST_STATE
                         ? span->value
                         : span->value - SPAN_FIRST_STATE + STATE_FIRST_NAMED;
    if (span->value == SPAN_OVERVIEW) {
        put_fields(merger, RECORD_EVENT, THREAD_OF(input->node), span->start, TYPE_OVERVIEW_BUSY,
                   span->totals[0]);
        merger->plan->overviews++;
    } else if (span->value != SPAN_UNKNOWN && trace_is_running(merger->plan->trace, span->value)) {
        const uint32_t named = state == STATE_RUNNING ? 0 : state;
        if (named != input->running_in)
            put_fields(merger, RECORD_EVENT, THREAD_OF(input->node), span->start, TYPE_RUNNING_IN,
                       named);
        input->running_in = named;
        state = STATE_RUNNING;
    }
    put_fields(merger, RECORD_STATE, THREAD_OF(input->node), span->start, span->end, state);
}

static void put_links(struct merger *merger, const struct merge_input *input)
{
    const uint32_t value = input->span.value;
    put_fields(merger, RECORD_EVENT, THREAD_OF(input->node), input->span.start,
               prv_links_type(input->track),
               value == SPAN_UNKNOWN    ? LINKS_UNKNOWN
               : value == SPAN_OVERVIEW ? LINKS_OVERVIEW
                                        : value);
}

static bool add_input(struct merger *merger, uint32_t node, enum track track)
{
    const struct trace *trace = merger->plan->trace;
    struct merge_input input = {trace_seek(trace, node, track, 0), .node = node, .track = track};
    return !trace_next_span(&input.cursor, &input.span) ||
           (array_push(&merger->heap, (struct heap_entry){0, merger->inputs.count}) &&
            array_push(&merger->inputs, input));
}

static void replace_first(struct merger *merger, struct heap_entry entry)
{
    struct heap_entry *heap = merger->heap.items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < merger->heap.count; at = child) {
        child += child + 1 < merger->heap.count && heap[child + 1].time < heap[child].time;
        if (entry.time <= heap[child].time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

bool prv_plan_write_records(struct prv_plan *plan, FILE *stream, struct error *error)
{
    const struct run *run = trace_run(plan->trace);
    struct merger merger = {plan, .stream = stream};
    bool ok = true;
    /* A node with no record at all gets no states, so that Paraver too leaves it out of its means.
     */
    for (uint32_t node = 0; ok && node < run->nodes.count; node++)
        for_each_track (track, trace_tracks(plan->trace, node))
            ok = ok && add_input(&merger, node, track);
    put_header(run, stream);
    while (ok && merger.heap.count > 0 && !ferror_unlocked(stream)) {
        const size_t index = merger.heap.items[0].input;
        struct merge_input *input = &merger.inputs.items[index];
        put_events_before(&merger, input->span.start);
        if (input->track != TRACK_PROCESSOR)
            put_links(&merger, input);
        else
            put_state(&merger, input);
        if (trace_next_span(&input->cursor, &input->span))
            replace_first(&merger, (struct heap_entry){input->span.start, index});
        else
            replace_first(&merger, merger.heap.items[--merger.heap.count]);
    }
    put_events_before(&merger, INT64_MAX);
    free(merger.inputs.items);
    free(merger.heap.items);
    return ok || fail_memory(error);
}
