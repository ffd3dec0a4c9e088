/* Writes Chrome's trace events, which Perfetto opens. A node is a process, and its rows are
 * threads. Slices on one row must not overlap, so calls and phases take as many rows as they
 * need. */
#include "host/formats/export/writer.h"

#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "host/trace/tasks.h"

#include <stdlib.h>

struct chrome {
    const struct trace *trace;
    const struct run *run;
    struct json json;
    uint32_t node;
    uint64_t row_count; /* a row's id is unique in the file, as a real thread's is */
    lane_events events;
};

/* In microseconds, with more digits than a double has. */
static void put_time(struct chrome *chrome, const char *key, int64_t ns)
{
    json_integer(&chrome->json, key, ns / NS_PER_US);
    if (ns % NS_PER_US)
        fprintf(chrome->json.stream, ".%03d", (int)(ns % NS_PER_US));
}

static void begin_event(struct chrome *chrome, const char *phase, const char *name, uint64_t row)
{
    json_begin_object(&chrome->json, NULL);
    json_string(&chrome->json, "ph", phase);
    json_string(&chrome->json, "name", name);
    json_integer(&chrome->json, "pid", chrome->node + 1);
    json_integer(&chrome->json, "tid", (int64_t)(chrome->run->nodes.count + 1 + row));
}

static void begin_slice(struct chrome *chrome, const char *category, const char *name, uint64_t row,
                        int64_t start, int64_t end)
{
    begin_event(chrome, "X", name, row);
    json_string(&chrome->json, "cat", category);
    put_time(chrome, "ts", start);
    put_time(chrome, "dur", end - start);
}

static void end_arguments(struct chrome *chrome)
{
    json_end_object(&chrome->json);
    json_end_object(&chrome->json);
}

static void put_name(struct chrome *chrome, const char *what, uint64_t row, const char *name)
{
    begin_event(chrome, "M", what, row);
    json_begin_object(&chrome->json, "args");
    json_string(&chrome->json, "name", name);
    end_arguments(chrome);
}

static uint64_t add_row(struct chrome *chrome, const char *name)
{
    put_name(chrome, "thread_name", chrome->row_count, name);
    return chrome->row_count++;
}

static void put_totals(struct chrome *chrome, enum track track, const struct span *span)
{
    struct span_name room;
    json_begin_object(&chrome->json, "args");
    for (unsigned lane = 0; lane < (track == TRACK_PROCESSOR ? 1 : TRACK_LANES); lane++) {
        const char *name = export_span_name(chrome->run, track, 1U << lane, &room);
        json_integer(&chrome->json, phrase("%.20s (ns)", name).text, span->totals[lane]);
    }
    if (span->peak > 0) {
        json_real(&chrome->json, "peak load", span->peak);
        json_integer(&chrome->json, "peak period (ns)",
                     chrome->run->nodes.items[chrome->node].peak_period);
    }
    json_end_object(&chrome->json);
}

/* Plain idle time is the only time with no slice. */
static void put_track(struct chrome *chrome, enum track track)
{
    const uint64_t row = add_row(chrome, export_track_name(track).text);
    struct span_cursor cursor = trace_seek(chrome->trace, chrome->node, track, 0);
    struct span_name room;
    for (struct span span; trace_next_span(&cursor, &span);) {
        if (span.value == SPAN_IDLE)
            continue;
        const char *name = export_span_name(chrome->run, track, span.value, &room);
        const char *category = span.value >= SPAN_OVERVIEW                   ? name
                               : track >= TRACK_BUSES                        ? "bus"
                               : track >= TRACK_LINKS                        ? "link"
                               : trace_is_running(chrome->trace, span.value) ? "running"
                                                                             : "idle";
        begin_slice(chrome, category, name, row, span.start, span.end);
        if (span.value == SPAN_OVERVIEW)
            put_totals(chrome, track, &span);
        json_end_object(&chrome->json);
    }
}

/* A row for each task, and one more if any running time cannot be split. */
static void put_tasks(struct chrome *chrome)
{
    const uint32_t count = task_count_shown(chrome->run, chrome->node);
    const uint64_t first_row = chrome->row_count;
    if (count < 2)
        return;
    for (uint32_t task = 0; task < count; task++)
        add_row(chrome, task_label(run_task_of(chrome->run, chrome->node, task)).text);
    struct task_cursor cursor = trace_seek_task_span(chrome->trace, chrome->node, 0);
    for (struct task_span span; trace_next_task_span(&cursor, INT64_MAX, &span);) {
        const struct run_task *task =
            span.task < count ? run_task_of(chrome->run, chrome->node, span.task) : NULL;
        if (!task && chrome->row_count == first_row + count)
            add_row(chrome, "not split");
        begin_slice(chrome, task ? task_kind_name(task->kind) : "unsplit",
                    task ? task_label(task).text : "not split", first_row + MIN(span.task, count),
                    span.start, span.end);
        if (span.busy < span.end - span.start) {
            json_begin_object(&chrome->json, "args");
            json_integer(&chrome->json, "running (ns)", span.busy);
            json_end_object(&chrome->json);
        }
        json_end_object(&chrome->json);
    }
}

/* An arrow from the start of the send to the last moment inside the receive. */
static void put_arrow_end(struct chrome *chrome, const struct event *event, uint64_t row)
{
    const bool is_send = event->kind == EVENT_SEND;
    const uint64_t from = is_send ? chrome->node : event->peer;
    uint64_t id = from << 32 | (is_send ? event->peer : chrome->node);
    id = random_next(&id) ^ ((uint64_t)event->channel << 32 | event->serial);
    begin_event(chrome, is_send ? "s" : "f", "message", row);
    json_string(&chrome->json, "cat", "message");
    json_integer(&chrome->json, "id", (int64_t)(random_next(&id) >> 11)); /* fits a double */
    put_time(chrome, "ts", is_send ? event->start : MAX(event->start, event->end - 1));
    if (!is_send)
        json_string(&chrome->json, "bp", "e");
    json_end_object(&chrome->json);
}

static void put_slice(struct chrome *chrome, const struct event *event, uint64_t row)
{
    struct json *json = &chrome->json;
    const struct run *run = chrome->run;
    const char *kind = export_kind_name(event->kind);
    const bool is_call = event_is_call(event);
    begin_slice(chrome, kind, event->name ? names_text(&run->texts, event->name) : kind, row,
                event->start, event->end);
    json_begin_object(json, "args");
    if (is_call) {
        json_string(json, event->kind == EVENT_SEND ? "to" : "from",
                    export_peer_name(run, event->peer));
        json_integer(json, "tag", event->tag);
    }
    if (is_call || event->kind == EVENT_COLLECTIVE)
        json_integer(json, "bytes", event->value);
    if (event->source)
        json_string(json, "source", names_text(&run->texts, event->source));
    if (event->flags & EVENT_UNFINISHED)
        json_bool(json, "unfinished", true);
    end_arguments(chrome);
    if (is_call && event->peer < run->nodes.count && !(event->flags & EVENT_UNFINISHED))
        put_arrow_end(chrome, event, row);
}

static bool put_rows(struct chrome *chrome, const char *name, unsigned kinds)
{
    if (!export_assign_lanes(&chrome->events, chrome->trace, chrome->node, kinds))
        return false;
    const uint64_t first_row = chrome->row_count;
    for (size_t i = 0; i < chrome->events.count; i++) {
        const struct lane_event *item = &chrome->events.items[i];
        if (first_row + item->lane == chrome->row_count)
            add_row(chrome, name);
        put_slice(chrome, &item->event, first_row + item->lane);
    }
    return true;
}

static bool put_counter(void *context, const struct event *event)
{
    struct chrome *chrome = context;
    if (event->kind != EVENT_COUNTER)
        return true;
    begin_event(chrome, "C", names_text(&chrome->run->texts, event->name), chrome->row_count - 1);
    put_time(chrome, "ts", event->start);
    json_begin_object(&chrome->json, "args");
    json_integer(&chrome->json, "value", event->value);
    end_arguments(chrome);
    return true;
}

static bool put_node(struct chrome *chrome)
{
    put_name(chrome, "process_name", chrome->row_count,
             chrome->run->nodes.items[chrome->node].name);
    put_track(chrome, TRACK_PROCESSOR);
    trace_visit_events(chrome->trace, chrome->node, 0, INT64_MAX, put_counter, chrome);
    put_tasks(chrome);
    for_each_track (track, export_link_tracks(chrome->trace, chrome->node))
        put_track(chrome, track);
    return put_rows(chrome, "phases", KIND_BIT(EVENT_PHASE)) &&
           put_rows(chrome, "marks", KIND_BIT(EVENT_MARK)) &&
           put_rows(chrome, "calls",
                    KIND_BIT(EVENT_SEND) | KIND_BIT(EVENT_RECEIVE) | KIND_BIT(EVENT_COLLECTIVE));
}

static bool write_chrome(const struct trace *trace, FILE *stream, struct error *error)
{
    struct chrome chrome = {trace, trace_run(trace), .json.stream = stream};
    json_begin_object(&chrome.json, NULL);
    json_string(&chrome.json, "displayTimeUnit", "ns");
    json_begin_array(&chrome.json, "traceEvents");
    bool ok = true;
    for (; ok && chrome.node < chrome.run->nodes.count && !ferror(stream); chrome.node++)
        ok = put_node(&chrome);
    json_end_array(&chrome.json);
    json_end_object(&chrome.json);
    free(chrome.events.items);
    return ok || fail_memory(error);
}

const struct writer chrome_writer = {
    "Chrome's trace events, for Perfetto", {".json"}, .write = write_chrome};
