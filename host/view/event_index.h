/* An index of a run's events by node, kind and time, to find the visible ones in O(log n). */
#ifndef HOST_VIEW_EVENT_INDEX_H
#define HOST_VIEW_EVENT_INDEX_H

#include "host/trace/messages.h"
#include "host/view/draw/axis.h"

enum ref_kind {
    REF_PHASE,
    REF_MARK,       /* or a collective call */
    REF_SEND,       /* when the call began */
    REF_RECEIVE,    /* when it returned */
    REF_UNANSWERED, /* the start of a call that has no partner, or never returned */
};

struct event_ref {
    uint32_t node;
    enum ref_kind kind;
    int64_t time;
    size_t index; /* into `copies` for the first two kinds, and otherwise into `messages` */
};

struct event_index {
    ARRAY(struct event_ref) list;
    ARRAY(struct event) copies;
    struct messages messages;
    uint32_t *phase_numbers; /* by text; counts from 1, in order of first appearance */
};

/* Indices into the list; `end` is exclusive. */
struct ref_slice {
    size_t first, end;
};

/* Call event_index_free() whatever the result. */
bool event_index_build(struct event_index *events, const struct trace *trace, struct error *error);
void event_index_free(struct event_index *events);

/* Those with a time in the range, ends included. */
struct ref_slice events_within(const struct event_index *events, uint32_t node, enum ref_kind kind,
                               struct range range);

/* The same, and up to `slack` more of that node and kind at each end. */
struct ref_slice events_around(const struct event_index *events, uint32_t node, enum ref_kind kind,
                               struct range range, size_t slack);

const struct event *ref_event(const struct event_index *events, const struct event_ref *ref);
const struct message *ref_message(const struct event_index *events, const struct event_ref *ref);

/* The end of the message that belongs to the ref's node. */
const struct call *ref_call(const struct event_index *events, const struct event_ref *ref);

#endif
