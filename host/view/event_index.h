/* A run's events by node, kind and time, so that finding those in sight costs O(log n). */
#ifndef HOST_VIEW_EVENT_INDEX_H
#define HOST_VIEW_EVENT_INDEX_H

#include "host/trace/messages.h"
#include "host/view/draw/axis.h"

enum note_kind {
    NOTE_PHASE,
    NOTE_MARK,    /* or a collective call */
    NOTE_SEND,    /* when the call began */
    NOTE_RECEIVE, /* when it returned */
    NOTE_TROUBLE, /* the start of a call that has no partner, or never returned */
};

struct note {
    uint32_t node;
    enum note_kind kind;
    int64_t time;
    size_t index; /* into `events` for the first two kinds, and otherwise into `messages` */
};

struct notes {
    ARRAY(struct note) list;
    ARRAY(struct event) events;
    struct messages messages;
    uint32_t *phase_numbers; /* by text; counts from 1, in order of first appearance */
};

/* Indices into the list; `end` lies just outside. */
struct note_slice {
    size_t first, end;
};

/* Call notes_free() whatever the result. */
bool notes_gather(struct notes *notes, const struct trace *trace, struct error *error);
void notes_free(struct notes *notes);

/* Those with a time in the range, ends included. */
struct note_slice notes_within(const struct notes *notes, uint32_t node, enum note_kind kind,
                               struct range range);

/* The same, and up to `slack` more of that node and kind at each end. */
struct note_slice notes_around(const struct notes *notes, uint32_t node, enum note_kind kind,
                               struct range range, size_t slack);

const struct event *note_event(const struct notes *notes, const struct note *note);
const struct message *note_message(const struct notes *notes, const struct note *note);

/* The end of the message that belongs to the note's node. */
const struct call *note_call(const struct notes *notes, const struct note *note);

#endif
