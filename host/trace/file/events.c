#include "host/trace/file/events.h"

/* The seven that change most come first, so that their mask is one byte. */
enum { START, LENGTH, KIND, PEER, CHANNEL, SERIAL, VALUE, SOURCE, NAME, TAG, FLAGS };

void put_event(struct buffer *buffer, struct event_history *history, const struct event *event)
{
    const struct event_history now = {{
        [START] = (uint64_t)event->start,
        [LENGTH] = (uint64_t)(event->end - event->start),
        [KIND] = event->kind,
        [PEER] = event->peer + ID_BIAS,
        [CHANNEL] = event->channel,
        [SERIAL] = event->serial,
        [VALUE] = (uint64_t)event->value,
        [SOURCE] = event->source,
        [NAME] = event->name,
        [TAG] = (uint64_t)event->tag,
        [FLAGS] = event->flags,
    }};
    uint64_t mask = 0;
    for (unsigned i = 0; i < EVENT_FIELD_COUNT; i++)
        mask |= (uint64_t)(now.fields[i] != history->fields[i]) << i;
    put_varint(buffer, mask);
    for (unsigned i = 0; i < EVENT_FIELD_COUNT; i++)
        if (mask >> i & 1)
            put_signed(buffer, (int64_t)(now.fields[i] - history->fields[i]));
    *history = now;
}

bool get_event(struct input *input, struct event_history *history, struct event *event)
{
    uint64_t *fields = history->fields;
    for (uint64_t mask = get_varint(input); mask; mask &= mask - 1) {
        const int64_t difference = get_signed(input);
        const int field = __builtin_ctzll(mask);
        if (field < EVENT_FIELD_COUNT)
            fields[field] += (uint64_t)difference;
    }
    if (input->failed || fields[KIND] > EVENT_COLLECTIVE)
        return false;
    *event = (struct event){
        .kind = (enum event_kind)fields[KIND],
        .flags = (uint32_t)fields[FLAGS],
        .start = (int64_t)fields[START],
        .end = (int64_t)(fields[START] + fields[LENGTH]),
        .name = (uint32_t)fields[NAME],
        .source = (uint32_t)fields[SOURCE],
        .peer = (uint32_t)fields[PEER] - ID_BIAS,
        .channel = (uint32_t)fields[CHANNEL],
        .serial = (uint32_t)fields[SERIAL],
        .tag = (int64_t)fields[TAG],
        .value = (int64_t)fields[VALUE],
    };
    return true;
}
