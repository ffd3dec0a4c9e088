#include "host/formats/import/builder.h"

#include "base/units.h"
#include "host/formats/import/builder_node.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define SPAN_MAX_SIZE (3 * VARINT_MAX_SIZE)

void build_init(struct trace_builder *builder, const char *origin, const struct warnings *warnings)
{
    *builder = (struct trace_builder){.run.host = {NET_NONE, NET_NONE}, .warnings = warnings};
    builder->run.origin = names_keep(&builder->run.texts, origin);
}

void build_free(struct trace_builder *builder)
{
    for (size_t i = 0; i < builder->nodes.count; i++) {
        free_records(builder->nodes.items[i]);
        free(builder->nodes.items[i]);
    }
    free(builder->nodes.items);
    for (size_t i = 0; i < builder->inputs.count; i++)
        free(builder->inputs.items[i].path);
    free(builder->inputs.items);
    free(builder->partners.table.items);
    run_free(&builder->run);
}

void build_add_input(struct trace_builder *builder, const char *path)
{
    char *copy = path ? strdup(path) : NULL;
    if (copy && array_push(&builder->inputs, ((struct builder_input){copy, stamp_of_path(path)})))
        return;
    free(copy);
    builder->failed = true;
}

bool build_check_inputs(const struct trace_builder *builder, struct error *error)
{
    for (size_t i = 0; i < builder->inputs.count; i++) {
        const struct builder_input *input = &builder->inputs.items[i];
        if (!stamp_check(input->stamp, stamp_of_path(input->path), input->path, error))
            return false;
    }
    return true;
}

uint32_t build_add_node(struct trace_builder *builder, const char *name, struct error *error)
{
    if (builder->nodes.count == NET_MAX_NODES) {
        error_format(error, "there are more than %s nodes, which is the limit; cut the trace down",
                     format_count(NET_MAX_NODES).text);
        return NET_NONE;
    }
    struct run_node described = run_missing_node(names_keep(&builder->run.texts, name));
    described.status = NODE_FINISHED;
    described.clock_error = 0;
    described.tick = 1;
    described.sent = described.received = (struct run_traffic){0, 0};
    struct builder_node *node = calloc(1, sizeof *node);
    if (node && array_reserve(&builder->run.nodes, builder->nodes.count + 1) &&
        array_push(&builder->nodes, node)) {
        builder->run.nodes.items[builder->run.nodes.count] = described;
        return (uint32_t)builder->run.nodes.count++;
    }
    free(node);
    (void)fail_memory(error);
    return NET_NONE;
}

uint32_t build_add_state(struct trace_builder *builder, const char *name, bool is_running,
                         uint32_t colour)
{
    const struct run_state state = {names_keep(&builder->run.texts, name), is_running, colour};
    builder->failed |= !array_push(&builder->run.states, state);
    return SPAN_FIRST_STATE + (uint32_t)builder->run.states.count - 1;
}

void build_span(struct trace_builder *builder, uint32_t id, int64_t start, int64_t end,
                uint32_t value)
{
    struct builder_node *node = builder->nodes.items[id];
    if (node->recent_size > sizeof node->recent - SPAN_MAX_SIZE)
        store_recent(node);
    uint8_t *const first = node->recent + node->recent_size;
    const int64_t gap = start - node->end;
    const uint64_t head = (uint64_t)value << 1 | (gap != 0);
    *first = (uint8_t)head;
    uint8_t *next = head < 0x80 ? first + 1 : store_varint(first, head);
    if (gap != 0)
        next = store_varint(next, (uint64_t)gap);
    next = store_varint(next, (uint64_t)(end - start));
    node->recent_size += (size_t)(next - first);
    node->is_unsorted |= gap < 0;
    node->end = end;
    builder->run.duration = MAX(builder->run.duration, end);
}

void build_overview(struct trace_builder *builder, uint32_t id, int64_t start, int64_t end,
                    int64_t busy)
{
    build_span(builder, id, start, end, SPAN_OVERVIEW);
    store_recent(builder->nodes.items[id]);
    put_varint(&builder->nodes.items[id]->spans, (uint64_t)CLAMP(busy, 0, end - start));
}

static void count(struct run_traffic *traffic, int64_t bytes)
{
    traffic->messages++;
    traffic->bytes += CLAMP(bytes, 0, BUILDER_LATEST_TIME - traffic->bytes);
}

void build_event(struct trace_builder *builder, uint32_t id, const struct event *event)
{
    struct builder_node *node = builder->nodes.items[id];
    struct run_node *described = &builder->run.nodes.items[id];
    put_event(&node->events, &node->history, event);
    builder->run.duration = MAX(builder->run.duration, event->end);
    if (event->flags & EVENT_UNFINISHED)
        return;
    if (event->kind == EVENT_RECEIVE)
        count(&described->received, event->value);
    if (event->kind == EVENT_SEND) {
        count(&described->sent, event->value);
        builder->failed |= !partners_add(&builder->partners, id, event->peer, event->value);
    }
}

void build_message(struct trace_builder *builder, uint32_t from, uint32_t to, struct event send,
                   struct event receive)
{
    send.kind = EVENT_SEND;
    send.peer = to;
    receive.kind = EVENT_RECEIVE;
    receive.peer = from;
    receive.channel = send.channel;
    receive.serial = send.serial = builder->nodes.items[from]->serial++;
    build_event(builder, from, &send);
    build_event(builder, to, &receive);
}

void build_cut_short(struct trace_builder *builder)
{
    builder->is_cut_short = builder->is_damaged = true;
    for (size_t id = 0; id < builder->nodes.count; id++) {
        struct run_node *node = &builder->run.nodes.items[id];
        node->status = NODE_RUNNING;
        node->reason = "the file is cut short";
    }
}

void build_note(struct trace_builder *builder, const char *format, ...)
{
    struct error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    warn(builder->warnings, "%s", note.text);
    builder->failed |= !array_push(&builder->run.notes, names_keep(&builder->run.texts, note.text));
}
