#include "host/formats/import/builder.h"

#include "base/units.h"
#include "host/formats/import/builder_node.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define SPAN_MAX_SIZE (3 * VARINT_MAX_SIZE)

void draft_init(struct draft *draft, const char *origin, const struct warnings *warnings)
{
    *draft = (struct draft){.run.host = {NET_NONE, NET_NONE}, .warnings = warnings};
    draft->run.origin = names_keep(&draft->run.texts, origin);
}

void draft_free(struct draft *draft)
{
    for (size_t i = 0; i < draft->nodes.count; i++) {
        empty_node(draft->nodes.items[i]);
        free(draft->nodes.items[i]);
    }
    free(draft->nodes.items);
    for (size_t i = 0; i < draft->inputs.count; i++)
        free(draft->inputs.items[i].path);
    free(draft->inputs.items);
    free(draft->partners.table.items);
    run_free(&draft->run);
}

void draft_add_input(struct draft *draft, const char *path)
{
    char *copy = path ? strdup(path) : NULL;
    if (copy && array_push(&draft->inputs, ((struct draft_input){copy, stamp_of_path(path)})))
        return;
    free(copy);
    draft->failed = true;
}

bool draft_check_inputs(const struct draft *draft, struct error *error)
{
    for (size_t i = 0; i < draft->inputs.count; i++) {
        const struct draft_input *input = &draft->inputs.items[i];
        if (!stamp_check(input->stamp, stamp_of_path(input->path), input->path, error))
            return false;
    }
    return true;
}

uint32_t draft_add_node(struct draft *draft, const char *name, struct error *error)
{
    if (draft->nodes.count == NET_MAX_NODES) {
        error_format(error, "there are more than %s nodes, which is the limit; cut the trace down",
                     format_count(NET_MAX_NODES).text);
        return NET_NONE;
    }
    struct run_node described = run_missing_node(names_keep(&draft->run.texts, name));
    described.status = NODE_FINISHED;
    described.clock_error = 0;
    described.tick = 1;
    described.sent = described.received = (struct run_traffic){0, 0};
    struct draft_node *node = calloc(1, sizeof *node);
    if (node && array_reserve(&draft->run.nodes, draft->nodes.count + 1) &&
        array_push(&draft->nodes, node)) {
        draft->run.nodes.items[draft->run.nodes.count] = described;
        return (uint32_t)draft->run.nodes.count++;
    }
    free(node);
    (void)fail_memory(error);
    return NET_NONE;
}

uint32_t draft_add_state(struct draft *draft, const char *name, bool is_running, uint32_t colour)
{
    const struct run_state state = {names_keep(&draft->run.texts, name), is_running, colour};
    draft->failed |= !array_push(&draft->run.states, state);
    return SPAN_FIRST_STATE + (uint32_t)draft->run.states.count - 1;
}

void draft_span(struct draft *draft, uint32_t id, int64_t start, int64_t end, uint32_t value)
{
    struct draft_node *node = draft->nodes.items[id];
    if (node->fresh_size > sizeof node->fresh - SPAN_MAX_SIZE)
        store_fresh(node);
    uint8_t *const first = node->fresh + node->fresh_size;
    const int64_t gap = start - node->end;
    const uint64_t head = (uint64_t)value << 1 | (gap != 0);
    *first = (uint8_t)head;
    uint8_t *next = head < 0x80 ? first + 1 : store_varint(first, head);
    if (gap != 0)
        next = store_varint(next, (uint64_t)gap);
    next = store_varint(next, (uint64_t)(end - start));
    node->fresh_size += (size_t)(next - first);
    node->is_unsorted |= gap < 0;
    node->end = end;
    draft->run.duration = MAX(draft->run.duration, end);
}

void draft_overview(struct draft *draft, uint32_t id, int64_t start, int64_t end, int64_t busy)
{
    draft_span(draft, id, start, end, SPAN_OVERVIEW);
    store_fresh(draft->nodes.items[id]);
    put_varint(&draft->nodes.items[id]->spans, (uint64_t)CLAMP(busy, 0, end - start));
}

static void count(struct run_traffic *traffic, int64_t bytes)
{
    traffic->messages++;
    traffic->bytes += CLAMP(bytes, 0, DRAFT_LATEST_TIME - traffic->bytes);
}

void draft_event(struct draft *draft, uint32_t id, const struct event *event)
{
    struct draft_node *node = draft->nodes.items[id];
    struct run_node *described = &draft->run.nodes.items[id];
    put_event(&node->events, &node->history, event);
    draft->run.duration = MAX(draft->run.duration, event->end);
    if (event->flags & EVENT_UNFINISHED)
        return;
    if (event->kind == EVENT_RECEIVE)
        count(&described->received, event->value);
    if (event->kind == EVENT_SEND) {
        count(&described->sent, event->value);
        draft->failed |= !partners_add(&draft->partners, id, event->peer, event->value);
    }
}

void draft_message(struct draft *draft, uint32_t from, uint32_t to, struct event send,
                   struct event receive)
{
    send.kind = EVENT_SEND;
    send.peer = to;
    receive.kind = EVENT_RECEIVE;
    receive.peer = from;
    receive.channel = send.channel;
    receive.serial = send.serial = draft->nodes.items[from]->serial++;
    draft_event(draft, from, &send);
    draft_event(draft, to, &receive);
}

void draft_cut_short(struct draft *draft)
{
    draft->is_cut_short = draft->is_damaged = true;
    for (size_t id = 0; id < draft->nodes.count; id++) {
        struct run_node *node = &draft->run.nodes.items[id];
        node->status = NODE_RUNNING;
        node->reason = "the file is cut short";
    }
}

void draft_note(struct draft *draft, const char *format, ...)
{
    struct error note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    warn(draft->warnings, "%s", note.text);
    draft->failed |= !array_push(&draft->run.notes, names_keep(&draft->run.texts, note.text));
}
