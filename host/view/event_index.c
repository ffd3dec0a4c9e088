#include "host/view/event_index.h"

#include <stdlib.h>

struct gatherer {
    struct notes *notes;
    const struct run *run;
    uint32_t node, phase_count;
};

static bool add_event(void *context, const struct event *event)
{
    struct gatherer *gatherer = context;
    struct notes *notes = gatherer->notes;
    const bool is_phase = event->kind == EVENT_PHASE;
    if (!is_phase && event->kind != EVENT_MARK && event->kind != EVENT_COLLECTIVE)
        return true;
    if (is_phase && !notes->phase_numbers[event->name])
        notes->phase_numbers[event->name] = ++gatherer->phase_count;
    return array_push(&notes->list, (struct note){gatherer->node, is_phase ? NOTE_PHASE : NOTE_MARK,
                                                  event->start, notes->events.count}) &&
           array_push(&notes->events, *event);
}

static bool add_call(const struct gatherer *gatherer, size_t index, enum note_kind kind)
{
    struct notes *notes = gatherer->notes;
    const struct message *message = &notes->messages.list.items[index];
    const struct call *call = kind == NOTE_SEND ? &message->send : &message->receive;
    if (!call->exists)
        return true;
    struct note note = {kind == NOTE_SEND ? message->from : message->to, kind, call->start, index};
    if (call->flags & EVENT_UNFINISHED || message_is_unmatched(message, gatherer->run))
        note.kind = NOTE_TROUBLE;
    else if (kind == NOTE_RECEIVE)
        note.time = call->end;
    return array_push(&notes->list, note);
}

static int by_place(const void *first, const void *second)
{
    const struct note *a = first, *b = second;
    if (a->node != b->node || a->kind != b->kind)
        return a->node != b->node ? ORDER(a->node, b->node) : ORDER(a->kind, b->kind);
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->index, b->index);
}

bool notes_gather(struct notes *notes, const struct trace *trace, struct error *error)
{
    const struct run *run = trace_run(trace);
    struct gatherer gatherer = {.notes = notes, .run = run};
    *notes = (struct notes){.phase_numbers =
                                calloc(run->texts.texts.count + 1, sizeof *notes->phase_numbers)};
    bool has_room = notes->phase_numbers && messages_pair(&notes->messages, trace, error);
    for (; has_room && gatherer.node < run->nodes.count; gatherer.node++)
        has_room = trace_visit_events(trace, gatherer.node, 0, run->duration, add_event, &gatherer);
    for (size_t i = 0; has_room && i < notes->messages.list.count; i++)
        has_room = add_call(&gatherer, i, NOTE_SEND) && add_call(&gatherer, i, NOTE_RECEIVE);
    array_sort(&notes->list, by_place);
    return has_room || fail_memory(error);
}

void notes_free(struct notes *notes)
{
    free(notes->list.items);
    free(notes->events.items);
    free(notes->phase_numbers);
    messages_free(&notes->messages);
    *notes = (struct notes){0};
}

static size_t count_before(const struct notes *notes, struct note key)
{
    size_t low = 0, high = notes->list.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (by_place(&notes->list.items[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct note_slice notes_within(const struct notes *notes, uint32_t node, enum note_kind kind,
                               struct range range)
{
    return (struct note_slice){count_before(notes, (struct note){node, kind, range.from, 0}),
                               count_before(notes, (struct note){node, kind, range.to, SIZE_MAX})};
}

struct note_slice notes_around(const struct notes *notes, uint32_t node, enum note_kind kind,
                               struct range range, size_t slack)
{
    const struct note_slice all = notes_within(notes, node, kind, (struct range){0, INT64_MAX});
    const struct note_slice some = notes_within(notes, node, kind, range);
    return (struct note_slice){MAX(some.first, all.first + slack) - slack,
                               MIN(some.end + slack, all.end)};
}

const struct event *note_event(const struct notes *notes, const struct note *note)
{
    return &notes->events.items[note->index];
}

const struct message *note_message(const struct notes *notes, const struct note *note)
{
    return &notes->messages.list.items[note->index];
}

const struct call *note_call(const struct notes *notes, const struct note *note)
{
    const struct message *message = note_message(notes, note);
    const bool is_send =
        note->kind != NOTE_RECEIVE && message->send.exists && message->from == note->node;
    return is_send ? &message->send : &message->receive;
}
