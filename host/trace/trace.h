/* A run, open for questions. Nothing here changes the trace, so threads may share it. */
#ifndef HOST_TRACE_TRACE_H
#define HOST_TRACE_TRACE_H

#include "base/buffer.h"
#include "host/trace/model/run.h"
#include "host/trace/model/span.h"

#include <math.h>
#include <stdio.h>

struct trace;

/* Opens a .vpmt file. What is damaged or cut off in it reads as unknown, with a warning.
 * "-" is standard input. NULL on failure. */
struct trace *trace_open(const char *path, const struct warnings *warnings, struct error *error);

/* The same for a file's bytes in memory. It takes them over, also on failure. */
struct trace *trace_open_bytes(struct buffer *bytes, const char *name,
                               const struct warnings *warnings, struct error *error);

/* The same for the file that `write` writes, which never leaves memory. */
struct trace *trace_make(bool (*write)(FILE *stream, void *context, struct error *error),
                         void *context, const char *name, struct error *error);

/* The same for a run with no tracks and no events. */
struct trace *trace_of_run(const struct run *run, struct error *error);

void trace_close(struct trace *trace);

/* A large file is only mapped. This fails if it has changed since: no answer can then be trusted.
 */
bool trace_check_file(const struct trace *trace, struct error *error);

/* The .vpmt file as it was opened. */
const uint8_t *trace_bytes(const struct trace *trace, size_t *size);

const struct run *trace_run(const struct trace *trace);

/* Part of the file is lost, so events and wires may be missing too. */
bool trace_is_damaged(const struct trace *trace);

/* For a trace that was made from another tool's damaged file, before it is shared. */
void trace_mark_damaged(struct trace *trace);

/* The window is cut to the run. Each costs O(log n) and is exact, except that a window's edge
 * inside an overview span takes its share of that span's totals. */
struct usage {
    int64_t busy;
    int64_t known; /* the window's length, less the time with no record */
};

struct link_usage {
    int64_t busy[TRACK_LANES];
    int64_t known;
};

struct usage trace_usage(const struct trace *trace, uint32_t node, int64_t from, int64_t to);

/* For a link track or a bus track. */
struct link_usage trace_link_usage(const struct trace *trace, uint32_t node, enum track track,
                                   int64_t from, int64_t to);

/* For one lane of any bank. `first` is TRACK_LINKS or TRACK_BUSES. */
struct usage trace_lane_usage(const struct trace *trace, uint32_t node, enum track first,
                              uint32_t lane, int64_t from, int64_t to);

/* NaN if nothing is known. */
static inline double usage_efficiency(struct usage usage)
{
    return usage.known > 0 ? (double)usage.busy / (double)usage.known : NAN;
}

/* A bit for each of the node's tracks of which anything is known. */
uint32_t trace_tracks(const struct trace *trace, uint32_t node);

/* Its link tracks among those, and any that it ought to have for its links. Never none. */
uint32_t trace_link_tracks(const struct trace *trace, uint32_t node);

/* Whether a processor span with this value counts as running. */
bool trace_is_running(const struct trace *trace, uint32_t value);

/* Spans in order, from the one that holds `time` to the run's end, with no gaps between them.
 * Seeking costs O(log n). The fields are private. */
struct span_cursor {
    const struct trace *trace;
    uint32_t node;
    enum track track;
    size_t chunk;
    const uint8_t *next, *end;
    int64_t time;
    uint32_t value;
};

struct span_cursor trace_seek(const struct trace *trace, uint32_t node, enum track track,
                              int64_t time);
bool trace_next_span(struct span_cursor *cursor, struct span *span);

/* The first overview span of the processor that has a peak and ends after `time`, in O(log n). */
bool trace_next_peak(const struct trace *trace, uint32_t node, int64_t time, struct span *span);

/* Calls `visit` for each of the node's events that touches from..to, in the order written, until
 * it returns false; then so does this. */
bool trace_visit_events(const struct trace *trace, uint32_t node, int64_t from, int64_t to,
                        bool (*visit)(void *context, const struct event *event), void *context);

#endif
