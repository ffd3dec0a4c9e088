#include "host/collect/decode/mpi/call_words.h"

#include <inttypes.h>

void word_site(struct buffer *text, struct call_site site)
{
    buffer_printf(text, "%s%s%s", *site.name ? site.name : "a call", *site.place ? " at " : "",
                  site.place);
}

void word_communicator(struct buffer *text, const struct rank *rank, uint32_t channel)
{
    const struct vpmt_communicator *own = rank_communicator(rank, channel);
    if (!own)
        return;
    const char *kind = own->kind == VPMT_WINDOW ? "window"
                       : own->kind == VPMT_FILE ? "file"
                                                : "communicator";
    const struct call_site maker = rank_site(rank, own->site);
    if (own->name[0]) {
        buffer_add_text(text, region_text(own->name).text);
    } else if (*maker.name) {
        buffer_printf(text, "the %s from ", kind);
        word_site(text, maker);
    } else {
        buffer_printf(text, "a %s with no name", kind);
    }
}

void word_next(struct buffer *text)
{
    buffer_add_text(text, text->size > 0 ? ", " : "");
}

static void word_envelope(struct buffer *text, const struct vpmt_call *call)
{
    word_next(text);
    if (call->event.peer == VPMT_NO_PEER && call_kind(call) != VPMT_CALL_SEND)
        buffer_add_text(text, "any source, ");
    if (call->event.tag == VPMT_ANY_TAG)
        buffer_add_text(text, "any tag");
    else
        buffer_printf(text, "tag %" PRId32, (int32_t)call->event.tag);
}

void word_arguments(struct buffer *text, const struct rank *rank, const struct vpmt_call *call)
{
    const struct vpmt_event *event = &call->event;
    if (call_is_message(call) || call_kind(call) == VPMT_CALL_PROBE) {
        word_envelope(text, call);
    } else if (call_kind(call) == VPMT_CALL_COLLECTIVE && event->tag != VPMT_NO_PEER) {
        word_next(text);
        buffer_printf(text, "root rank%" PRIu32, event->tag);
    } else if (call_kind(call) == VPMT_CALL_ACCESS && event->peer != VPMT_NO_PEER) {
        word_next(text);
        buffer_printf(text, "target rank%" PRIu32, event->peer);
    }
    if (rank_communicator(rank, event->channel))
        word_next(text);
    word_communicator(text, rank, event->channel);
}
