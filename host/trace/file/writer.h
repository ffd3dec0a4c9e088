/* Writes a .vpmt file as a stream, in bounded memory for each node that is still open.
 * Failure sticks, and trace_writer_finish() reports it. */
#ifndef HOST_TRACE_FILE_WRITER_H
#define HOST_TRACE_FILE_WRITER_H

#include "host/trace/model/run.h"
#include "host/trace/model/span.h"
#include "host/trace/model/task_event.h"

#include <stdio.h>

struct trace_writer;

/* The run is written at once, so that a file cut short still names its nodes. Texts may be added
 * to it until the finish. NULL on failure. */
struct trace_writer *trace_writer_begin(FILE *stream, const struct run *run, struct error *error);

/* A track's spans come in order of time, and nodes may be interleaved. Each span is cut to the run
 * and to the end of the one before; empty ones are dropped, equal neighbours are joined, and time
 * that none covers is unknown. */
void trace_write_span(struct trace_writer *writer, uint32_t node, enum track track,
                      const struct span *span);

/* The same, far quicker, for spans that follow each other: number i lasts from times[i] to
 * times[i + 1]. Each value must be a state of the run, or a set of lanes. */
void trace_write_steps(struct trace_writer *writer, uint32_t node, enum track track,
                       const int64_t *times, const uint32_t *values, size_t count);

/* Whatever running time the node has from `start` to `end` is that task's. A node's turns come in
 * order of time, and are cut as spans are. A node with one task needs none. */
void trace_write_turn(struct trace_writer *writer, uint32_t node, int64_t start, int64_t end,
                      uint32_t task);

/* The time in which all the node's turns and task events are on record. Give it once, before those
 * events. It is cut to the run. */
void trace_write_task_events_known(struct trace_writer *writer, uint32_t node, int64_t start,
                                   int64_t end);

/* A node's come in the order in which they happened. One outside that time, which here includes its
 * end, is dropped, as is one that is not sound. */
void trace_write_task_event(struct trace_writer *writer, uint32_t node,
                            const struct task_event *event);

#define TRACE_BATCH 64U

/* Calls `write` on several threads, for up to TRACE_BATCH nodes from `first`. It must write all the
 * spans of its own node, and nothing else. */
void trace_write_tracks(struct trace_writer *writer, uint32_t first, uint32_t count,
                        void (*write)(void *context, uint32_t node), void *context);

/* Its times are cut to the run. Its texts may have other numbers once they are read back. */
void trace_write_event(struct trace_writer *writer, uint32_t node, const struct event *event);

/* Optional: the node has no more to come, so its buffers can go. */
void trace_writer_end_node(struct trace_writer *writer, uint32_t node);

/* Frees the writer. The stream stays open. */
bool trace_writer_finish(struct trace_writer *writer, struct error *error);

#endif
