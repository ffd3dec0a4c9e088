#include "host/view/event_index.h"

#include <stdlib.h>

struct indexer {
    struct event_index *events;
    const struct run *run;
    uint32_t node, phase_count;
};

static bool add_event(void *context, const struct event *event)
{
    struct indexer *indexer = context;
    struct event_index *events = indexer->events;
    const bool is_phase = event->kind == EVENT_PHASE;
    if ((!is_phase && event->kind != EVENT_MARK && event->kind != EVENT_COLLECTIVE) ||
        event->flags & EVENT_IMPLIED)
        return true;
    if (is_phase && !events->phase_numbers[event->name])
        events->phase_numbers[event->name] = ++indexer->phase_count;
    return array_push(&events->list,
                      (struct event_ref){indexer->node, is_phase ? REF_PHASE : REF_MARK,
                                         event->start, events->copies.count}) &&
           array_push(&events->copies, *event);
}

static bool add_call(const struct indexer *indexer, size_t index, enum ref_kind kind)
{
    struct event_index *events = indexer->events;
    const struct message *message = &events->messages.list.items[index];
    const struct call *call = kind == REF_SEND ? &message->send : &message->receive;
    if (!call->exists)
        return true;
    struct event_ref ref = {kind == REF_SEND ? message->from : message->to, kind, call->start,
                            index};
    if (call->flags & EVENT_UNFINISHED || message_is_unmatched(message, indexer->run))
        ref.kind = REF_UNANSWERED;
    else if (kind == REF_RECEIVE)
        ref.time = call->end;
    return array_push(&events->list, ref);
}

static int by_node_and_time(const void *first, const void *second)
{
    const struct event_ref *a = first, *b = second;
    if (a->node != b->node || a->kind != b->kind)
        return a->node != b->node ? ORDER(a->node, b->node) : ORDER(a->kind, b->kind);
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->index, b->index);
}

bool event_index_build(struct event_index *events, const struct trace *trace, struct error *error)
{
    const struct run *run = trace_run(trace);
    struct indexer indexer = {.events = events, .run = run};
    *events = (struct event_index){
        .phase_numbers = calloc(run->texts.texts.count + 1, sizeof *events->phase_numbers)};
    bool has_room = events->phase_numbers && messages_pair(&events->messages, trace, error);
    for (; has_room && indexer.node < run->nodes.count; indexer.node++)
        has_room = trace_visit_events(trace, indexer.node, 0, run->duration, add_event, &indexer);
    for (size_t i = 0; has_room && i < events->messages.list.count; i++)
        has_room = add_call(&indexer, i, REF_SEND) && add_call(&indexer, i, REF_RECEIVE);
    array_sort(&events->list, by_node_and_time);
    return has_room || fail_memory(error);
}

void event_index_free(struct event_index *events)
{
    free(events->list.items);
    free(events->copies.items);
    free(events->phase_numbers);
    messages_free(&events->messages);
    *events = (struct event_index){0};
}

static size_t count_before(const struct event_index *events, struct event_ref key)
{
    size_t count;
    array_bisect(count, 0, events->list.count,
                 by_node_and_time(&events->list.items[count], &key) < 0);
    return count;
}

struct ref_slice events_within(const struct event_index *events, uint32_t node, enum ref_kind kind,
                               struct range range)
{
    return (struct ref_slice){
        count_before(events, (struct event_ref){node, kind, range.from, 0}),
        count_before(events, (struct event_ref){node, kind, range.to, SIZE_MAX})};
}

struct ref_slice events_around(const struct event_index *events, uint32_t node, enum ref_kind kind,
                               struct range range, size_t slack)
{
    const struct ref_slice all = events_within(events, node, kind, (struct range){0, INT64_MAX});
    const struct ref_slice some = events_within(events, node, kind, range);
    return (struct ref_slice){MAX(some.first, all.first + slack) - slack,
                              MIN(some.end + slack, all.end)};
}

const struct event *ref_event(const struct event_index *events, const struct event_ref *ref)
{
    return &events->copies.items[ref->index];
}

const struct message *ref_message(const struct event_index *events, const struct event_ref *ref)
{
    return &events->messages.list.items[ref->index];
}

const struct call *ref_call(const struct event_index *events, const struct event_ref *ref)
{
    const struct message *message = ref_message(events, ref);
    const bool is_send =
        ref->kind != REF_RECEIVE && message->send.exists && message->from == ref->node;
    return is_send ? &message->send : &message->receive;
}
