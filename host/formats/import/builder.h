/* Builds a trace from records in any order, for the readers of other formats. It holds a few bytes
 * for each record. `failed` stays set, and build_finish() reports it. */
#ifndef HOST_FORMATS_IMPORT_BUILDER_H
#define HOST_FORMATS_IMPORT_BUILDER_H

#include "base/stamp.h"
#include "host/trace/partners.h"
#include "host/trace/trace.h"

#define BUILDER_LATEST_TIME (INT64_C(1) << 61)

struct builder_node;

struct builder_input {
    const char *path; /* in `paths` */
    struct stamp stamp;
};

struct trace_builder {
    struct run run; /* change it freely; its duration grows to cover what is added */
    ARRAY(struct builder_node *) nodes;
    ARRAY(struct builder_input) inputs;
    struct names paths;
    struct partners partners;
    const struct warnings *warnings;
    bool infers_nonblocking; /* a send or receive during which its node runs is marked so */
    size_t overlap_line;     /* where spans first overlap, if the reader knows */
    bool is_damaged;         /* a part of the input is lost */
    bool is_cut_short, failed;
};

void build_init(struct trace_builder *builder, const char *origin, const struct warnings *warnings);
void build_free(struct trace_builder *builder);

/* Call it before reading each file. build_check_inputs() fails if one has changed since. */
void build_add_input(struct trace_builder *builder, const char *path);
bool build_check_inputs(const struct trace_builder *builder, struct error *error);

/* The new node's id. It finishes with the run, unless its status or `since` is changed; and its
 * traffic is counted from its events. Fails past the limit of nodes, with NET_NONE. */
uint32_t build_add_node(struct trace_builder *builder, const char *name, struct error *error);

/* The value of spans in a new state. `colour` may be NET_NONE. */
uint32_t build_add_state(struct trace_builder *builder, const char *name, bool is_running,
                         uint32_t colour);

/* Processor spans may come in any order, with 0 <= start <= end <= BUILDER_LATEST_TIME. Time that
 * none covers is idle, unless the node has no span at all: then it is unknown. Where spans
 * overlap the earlier wins, with a warning. */
void build_span(struct trace_builder *builder, uint32_t id, int64_t start, int64_t end,
                uint32_t value);

/* A span of which only the running time is known. */
void build_overview(struct trace_builder *builder, uint32_t id, int64_t start, int64_t end,
                    int64_t busy);

void build_event(struct trace_builder *builder, uint32_t id, const struct event *event);

/* A message whose two ends are known. This fills in the events' kinds, peers and serials. */
void build_message(struct trace_builder *builder, uint32_t from, uint32_t to, struct event send,
                   struct event receive);

/* The rest of the file is lost: no node has finished, and after its last span each is unknown. */
void build_cut_short(struct trace_builder *builder);

/* A warning that also stays in the trace. */
void build_note(struct trace_builder *builder, const char *format, ...) PRINTF_LIKE(2);

/* Lays out the nodes by their traffic. NULL on failure. The builder can then only be freed. */
struct trace *build_finish(struct trace_builder *builder, const char *name, struct error *error);

#endif
