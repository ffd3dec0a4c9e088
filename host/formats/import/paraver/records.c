#include "host/formats/import/paraver/records.h"

#include "base/text.h"
#include "base/units.h"
#include "host/formats/import/paraver/paraver.h"

#include <inttypes.h>
#include <strings.h>

/* The indices of the fields. A message has those from CPU to END twice, RECEIVER apart. */
enum { KIND, CPU, THREAD_IDS, START = 5, END, STATE, STATE_FIELDS };
enum { FIRST_PAIR = START + 1 };
enum { RECEIVER = 6, BYTES = 13, TAG, MESSAGE_FIELDS };

static void add_flaw(struct prv *prv, enum flaw flaw)
{
    if (prv->flaws[flaw].count++ == 0)
        prv->flaws[flaw].first_line = prv->line;
}

void prv_note_flaws(const struct prv *prv)
{
    static const char *const texts[FLAW_COUNT] = {
        [FLAW_BACKWARD_STATE] = "a state that ends before it begins is left out",
        [FLAW_BACKWARD_CALL] = "a send or receive that ends before it begins is given no length",
        [FLAW_EARLY_ARRIVAL] = "a message arrives before it is sent, so the clocks differ",
        [FLAW_NEGATIVE_SIZE] = "a message's size is negative, and adds nothing to the totals",
        [FLAW_HUGE_VALUE] = "an event's value does not fit 63 bits, and reads as negative",
        [FLAW_GLOBAL] = "a record of type 4 is left out, as Paraver leaves it out",
    };
    for (size_t i = 0; i < FLAW_COUNT; i++)
        if (prv->flaws[i].count > 0)
            build_note(prv->builder, "%s:%zu: %s (%s in all)", prv->path, prv->flaws[i].first_line,
                       texts[i], format_count((int64_t)prv->flaws[i].count).text);
}

static inline bool find_thread(const struct prv *prv, const uint64_t *fields, uint32_t *node,
                               struct error *error)
{
    const uint64_t *ids = fields + THREAD_IDS;
    *node = header_find_thread(&prv->header, ids);
    return *node != UINT32_MAX ||
           fail(error, "the header has no thread %" PRId64 ".%" PRId64 ".%" PRId64, (int64_t)ids[0],
                (int64_t)ids[1], (int64_t)ids[2]);
}

static inline bool take_time(struct prv *prv, uint64_t field, int64_t *time, struct error *error)
{
    if (__builtin_mul_overflow(field, prv->header.unit, time) || *time > BUILDER_LATEST_TIME)
        return fail(error, "the time %" PRId64 " is not within 73 years after the start",
                    (int64_t)field);
    prv->latest = MAX(prv->latest, *time);
    return true;
}

static const char *usual_name(uint64_t state)
{
    static const char *const names[] = {
        "Idle",          "Running",         "Not created", "Waiting for a message",
        "Blocking send", "Synchronisation", [8] = "Wait",  [13] = "Collective"};
    return state < COUNT_OF(names) ? names[state] : NULL;
}

static uint32_t add_state(struct prv *prv, uint64_t state, bool is_running)
{
    struct label *label = labels_at(&prv->labels, LIST_STATES, state);
    if (label->use)
        return label->use;
    const struct phrase numbered = phrase("State %" PRId64, (int64_t)state);
    const char *name = *label->text ? label->text : usual_name(state);
    const bool is_plain = state == STATE_RUNNING && name && strcasecmp(name, "running") == 0;
    label->use = is_plain ? SPAN_RUNNING
                          : build_add_state(prv->builder, name ? name : numbered.text, is_running,
                                            label->colour);
    if (state < COUNT_OF(prv->common_states))
        prv->common_states[state] = label->use;
    return label->use;
}

static uint32_t own_value(struct prv *prv, const struct thread *thread, uint64_t state)
{
    switch (state) {
    case STATE_IDLE:
        return SPAN_IDLE;
    case STATE_RUNNING:
        return thread->running_in ? add_state(prv, thread->running_in, true) : SPAN_RUNNING;
    case STATE_UNKNOWN:
        return SPAN_UNKNOWN;
    case STATE_OVERVIEW:
        return SPAN_OVERVIEW;
    default:
        return add_state(prv, state, false);
    }
}

static inline uint32_t span_value(struct prv *prv, const struct thread *thread, uint64_t state)
{
    if (prv->events.is_own)
        return own_value(prv, thread, state);
    if (state < COUNT_OF(prv->common_states) && prv->common_states[state])
        return prv->common_states[state];
    return add_state(prv, state, state == STATE_RUNNING);
}

static bool take_state(struct prv *prv, const uint64_t *fields, struct error *error)
{
    uint32_t node;
    int64_t start, end;
    if (!find_thread(prv, fields, &node, error) || !take_time(prv, fields[START], &start, error) ||
        !take_time(prv, fields[END], &end, error))
        return false;
    struct thread *thread = &prv->threads[node];
    if (end < start)
        add_flaw(prv, FLAW_BACKWARD_STATE);
    if (end <= start)
        return true;
    if (start < thread->state_end && end > thread->state_start && !prv->builder->overlap_line)
        prv->builder->overlap_line = prv->line;
    thread->state_start = start;
    thread->state_end = end;
    thread->latest_end = MAX(thread->latest_end, end);
    const uint32_t value = span_value(prv, thread, fields[STATE]);
    if (value == SPAN_OVERVIEW)
        build_overview(prv->builder, node, start, end, (int64_t)thread->overview_busy);
    else
        build_span(prv->builder, node, start, end, value);
    return true;
}

/* Tracks the thread's call and lifetime. False if the pair only qualifies a state. */
static bool follow_pair(const struct prv *prv, struct thread *thread, int64_t time, uint64_t type,
                        uint64_t value)
{
    if (type == TYPE_POINT_TO_POINT && value != 0) {
        thread->call_time = time;
        thread->call = value;
        thread->call_line = 0;
    } else if (type == TYPE_CALLER_LINE && time == thread->call_time) {
        thread->call_line = value;
    } else if (type == TYPE_APPLICATION && time >= thread->lifetime_event) {
        thread->lifetime_event = time;
        thread->lifetime = value ? LIFETIME_BEGUN : LIFETIME_ENDED;
    } else if (prv->events.is_own && (type == TYPE_RUNNING_IN || type == TYPE_OVERVIEW_BUSY)) {
        *(type == TYPE_RUNNING_IN ? &thread->running_in : &thread->overview_busy) = value;
        return false;
    }
    return true;
}

static bool take_events(struct prv *prv, const uint64_t *fields, struct error *error)
{
    uint32_t node;
    int64_t time;
    if (!find_thread(prv, fields, &node, error) || !take_time(prv, fields[START], &time, error))
        return false;
    struct thread *thread = &prv->threads[node];
    for (size_t i = FIRST_PAIR; i < prv->fields.count; i += 2) {
        if (fields[i + 1] > INT64_MAX && !prv->events.is_own)
            add_flaw(prv, FLAW_HUGE_VALUE);
        if (follow_pair(prv, thread, time, fields[i], fields[i + 1]))
            prv_events_add(&prv->events, &thread->pairs, time, fields[i], fields[i + 1]);
    }
    return true;
}

/* A send or receive lasts from its logical time to its physical one. */
static bool take_call(struct prv *prv, const uint64_t *fields, uint32_t *node, struct event *call,
                      struct error *error)
{
    if (!find_thread(prv, fields, node, error) ||
        !take_time(prv, fields[START], &call->start, error) ||
        !take_time(prv, fields[END], &call->end, error))
        return false;
    if (call->end < call->start)
        add_flaw(prv, FLAW_BACKWARD_CALL);
    call->start = MIN(call->start, call->end);
    return true;
}

static bool take_message(struct prv *prv, const uint64_t *fields, struct error *error)
{
    uint32_t from, to;
    struct event send = {.value = (int64_t)fields[BYTES], .tag = (int64_t)fields[TAG]};
    struct event receive = send;
    if (!take_call(prv, fields, &from, &send, error) ||
        !take_call(prv, fields + RECEIVER, &to, &receive, error))
        return false;
    if (receive.end < send.start)
        add_flaw(prv, FLAW_EARLY_ARRIVAL);
    if (send.value < 0)
        add_flaw(prv, FLAW_NEGATIVE_SIZE);
    const struct thread *sender = &prv->threads[from];
    if (sender->call && sender->call_time == send.start) {
        send.name = prv_events_name(&prv->events, TYPE_POINT_TO_POINT, sender->call);
        if (sender->call_line)
            send.source = prv_events_name(&prv->events, TYPE_CALLER_LINE, sender->call_line);
    }
    build_message(prv->builder, from, to, send, receive);
    return true;
}

static bool has_pairs(size_t count)
{
    return count > FIRST_PAIR && (count - FIRST_PAIR) % 2 == 0;
}

bool prv_take_record(struct prv *prv, struct error *error)
{
    const uint64_t *fields = prv->fields.items;
    const size_t count = prv->fields.count;
    switch (fields[KIND]) {
    case RECORD_STATE:
        return count == STATE_FIELDS
                   ? take_state(prv, fields, error)
                   : fail(error, "a state has %d fields, not %zu", STATE_FIELDS, count);
    case RECORD_EVENT:
        return has_pairs(count)
                   ? take_events(prv, fields, error)
                   : fail(error, "an event has %d fields and then type:value pairs", FIRST_PAIR);
    case RECORD_MESSAGE:
        return count == MESSAGE_FIELDS
                   ? take_message(prv, fields, error)
                   : fail(error, "a message has %d fields, not %zu", MESSAGE_FIELDS, count);
    case RECORD_GLOBAL:
        add_flaw(prv, FLAW_GLOBAL);
        return true;
    default:
        return fail(error, "there is no record of type %" PRId64, (int64_t)fields[KIND]);
    }
}

bool prv_is_final_record(const struct prv *prv)
{
    const uint64_t *fields = prv->fields.items, kind = fields[KIND];
    const size_t count = prv->fields.count;
    const size_t last = kind == RECORD_STATE && count == STATE_FIELDS       ? END
                        : kind == RECORD_EVENT && has_pairs(count)          ? START
                        : kind == RECORD_MESSAGE && count == MESSAGE_FIELDS ? RECEIVER + END
                                                                            : 0;
    const int64_t end = MAX(prv->header.end, prv->latest);
    return last && fields[last] >= (uint64_t)end / prv->header.unit;
}
