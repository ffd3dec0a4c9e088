/* Small traces for tests, from a description and spans. Any failure fails the test.
 *
 *     struct trace_builder builder;
 *     builder_begin(&builder, "ring r 4", 1000);
 *     builder_load(&builder, 0, 100, 51);
 *     builder.run.nodes.items[1].status = NODE_HALTED;
 *     struct trace *trace = builder_open(&builder);
 */
#ifndef TESTS_SUPPORT_TRACE_BUILDER_H
#define TESTS_SUPPORT_TRACE_BUILDER_H

#include "host/trace/task_events.h"
#include "host/trace/tasks.h"

struct built_span {
    uint32_t node;
    enum track track;
    struct span span;
};

struct built_event {
    uint32_t node;
    struct event event;
};

struct built_turn {
    uint32_t node;
    struct task_turn turn;
};

struct built_task_event {
    uint32_t node;
    struct task_event event;
};

struct built_known {
    uint32_t node;
    struct interval known;
};

struct trace_builder {
    struct run run; /* change it freely */
    ARRAY(struct built_span) spans;
    ARRAY(struct built_event) events;
    ARRAY(struct built_turn) turns;
    ARRAY(struct built_task_event) task_events;
    ARRAY(struct built_known) known;
};

/* From the text of a .net file. Each node has finished, has an exact clock, and has no spans. */
void builder_begin(struct trace_builder *builder, const char *description, int64_t duration);

/* The same for nodes n0, n1 and so on, with no wires or places. */
void builder_begin_unwired(struct trace_builder *builder, size_t node_count, int64_t duration);

/* Adds a node that is missing. */
void builder_add_node(struct trace_builder *builder, const char *name);

/* Sets the duration, and has every node finish then. */
void builder_finish_all(struct trace_builder *builder, int64_t duration);

/* Each track's spans must be added in order of time. */
void builder_add(struct trace_builder *builder, uint32_t node, enum track track, struct span span);
void builder_span(struct trace_builder *builder, uint32_t node, enum track track, int64_t start,
                  int64_t end, uint32_t value);

/* For the whole run, the node runs for the first `busy` of every `period`, and then idles. */
void builder_load(struct trace_builder *builder, uint32_t node, int64_t period, int64_t busy);

void builder_event(struct trace_builder *builder, uint32_t node, struct event event);

/* Marks the node as blocked. Add all of one node's waits together. A NULL source is empty. */
void builder_wait(struct trace_builder *builder, uint32_t node, struct run_wait wait);

/* Gives its index in the node. Add all of one node's tasks together. Its fields are stored as they
 * are, so set `busy` to the total, or to RUN_UNKNOWN to have the turns added up. */
uint32_t builder_task(struct trace_builder *builder, uint32_t node, struct run_task task);

/* Gives 1 + its index in the node, as a wait has it. Add all of one node's objects together, and
 * each one's users straight after it. */
uint32_t builder_object(struct trace_builder *builder, uint32_t node, struct run_object object);
void builder_user(struct trace_builder *builder, struct run_user user);

void builder_inversion(struct trace_builder *builder, uint32_t node,
                       struct run_inversion inversion);

/* Each node's turns must be added in order of time. */
void builder_turn(struct trace_builder *builder, uint32_t node, int64_t start, int64_t end,
                  uint32_t task);

/* A turn, and a span in which the node runs for all of it. */
void builder_run_task(struct trace_builder *builder, uint32_t node, int64_t start, int64_t end,
                      uint32_t task);

/* What trace_task_events_known() is to give. Without this it is empty. */
void builder_task_events_known(struct trace_builder *builder, uint32_t node, int64_t start,
                               int64_t end);

/* Each node's must be added in order of time. Those outside its known time are dropped. */
void builder_task_event(struct trace_builder *builder, uint32_t node, struct task_event event);

/* The file's bytes. The builder stays usable. */
struct buffer builder_bytes(const struct trace_builder *builder);
void builder_free(struct trace_builder *builder);

/* Each of these frees the builder. */
struct trace *builder_open(struct trace_builder *builder);
void builder_save(struct trace_builder *builder, const char *path);

#endif
