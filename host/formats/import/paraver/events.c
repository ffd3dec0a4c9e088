#include "host/formats/import/paraver/events.h"

#include "base/id_map.h"
#include "host/formats/import/paraver/paraver.h"
#include "host/trace/file/bytes.h"

#include <inttypes.h>
#include <stdlib.h>

enum role {
    ROLE_COUNTER,
    ROLE_MARK,
    ROLE_PHASE,  /* a value ends the phase before, and begins another unless it is 0 */
    ROLE_NESTED, /* only 0 ends one */
};

struct event_type {
    uint64_t number;
    enum role role;
    uint32_t name; /* a counter's */
    ARRAY(struct event) open;
    bool is_entered;
};

struct pair {
    int64_t time;
    uint64_t value;
    uint32_t type, order;
};

/* Where Extrae's types differ from the rule that named values are phases and others counters. */
static const struct {
    uint64_t first, last;
    enum role role;
} known_types[] = {
    {TYPE_POINT_TO_POINT, TYPE_OTHER_MPI, ROLE_PHASE},
    {TYPE_USER_FUNCTION, TYPE_USER_FUNCTION, ROLE_NESTED},
    {30000000, 30000000, ROLE_MARK},    /* the sampled function */
    {30000001, 30000199, ROLE_COUNTER}, /* its callers and lines */
    {TYPE_APPLICATION, TYPE_APPLICATION, ROLE_MARK},
    {40000018, 40000018, ROLE_MARK},    /* the tracing mode */
    {41999999, 41999999, ROLE_COUNTER}, /* the set of hardware counters */
    {60000119, 60000119, ROLE_COUNTER}, /* a user function's line */
    {70000000, 70000099, ROLE_COUNTER}, /* callers */
    {80000000, 80000099, ROLE_COUNTER}, /* and their lines */
};

static uint32_t keep_text(struct prv_events *events, struct buffer *text)
{
    const uint32_t number = names_add(&events->builder->run.texts, buffer_text(text));
    events->builder->failed |= text->failed;
    buffer_free(text);
    return number;
}

static void add_type_name(struct buffer *text, const struct label *type)
{
    static const char *const mpi_names[] = {"MPI point-to-point", "MPI collective", "MPI other"};
    if (*type->text)
        buffer_add_text(text, type->text);
    else if (type->number - TYPE_POINT_TO_POINT < COUNT_OF(mpi_names))
        buffer_add_text(text, mpi_names[type->number - TYPE_POINT_TO_POINT]);
    else
        buffer_printf(text, "event %" PRIu64, type->number);
}

/* Value names that many types use, and that need the type's name before them. */
static bool is_generic(const char *text)
{
    return !*text || strcmp(text, "Begin") == 0 || strcmp(text, "End") == 0 ||
           strcmp(text, "Detailed") == 0;
}

uint32_t prv_events_name(struct prv_events *events, uint64_t type_number, uint64_t value)
{
    struct labels *labels = events->labels;
    const struct label type = *labels_at(labels, LIST_TYPES, type_number);
    struct label *label = type.values ? labels_at(labels, type.values, value) : NULL;
    if (label && label->use)
        return label->use;
    const char *own = label ? label->text : "";
    if (*own && (events->is_own || !is_generic(own)))
        return label->use = names_add(&events->builder->run.texts, own);
    struct buffer text = {0};
    add_type_name(&text, &type);
    if (*own)
        buffer_printf(&text, "%s %s", *type.text && strrchr(type.text, 0)[-1] == ':' ? "" : ":",
                      own);
    else
        buffer_printf(&text, " %" PRId64, (int64_t)value);
    return keep_text(events, &text);
}

static struct event_type describe_type(struct prv_events *events, const struct label *label)
{
    struct event_type type = {label->number, .role = label->values ? ROLE_PHASE : ROLE_COUNTER};
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (known_types[i].first <= type.number && type.number <= known_types[i].last)
            type.role = known_types[i].role;
    if (events->is_own && type.number == TYPE_MARK)
        type.role = ROLE_MARK;
    struct buffer text = {0};
    add_type_name(&text, label);
    if (label->precision)
        buffer_printf(&text, " x 1e%" PRIu32, label->precision);
    type.name = keep_text(events, &text);
    return type;
}

static void store_pair(struct thread_pairs *pairs, const struct pair *pair)
{
    uint8_t *const first = (uint8_t *)buffer_room(&pairs->stored, 3 * VARINT_MAX_SIZE);
    if (!first)
        return;
    uint8_t *next = store_varint(first, (uint64_t)(pair->time - pairs->time));
    next = store_varint(store_varint(next, pair->type), pair->value);
    pairs->stored.size += (size_t)(next - first);
    pairs->is_unsorted |= pair->time < pairs->time;
    pairs->time = pair->time;
}

void prv_events_add(struct prv_events *events, struct thread_pairs *pairs, int64_t time,
                    uint64_t type, uint64_t value)
{
    struct label *label = labels_at(events->labels, LIST_TYPES, type);
    if (!label->use && array_push(&events->types, describe_type(events, label)))
        label->use = (uint32_t)events->types.count;
    if (label->use)
        store_pair(pairs, &(struct pair){time, value, .type = label->use - 1});
    else
        events->builder->failed = true;
}

/* `pair` must hold the previous one. */
static bool next_pair(struct input *input, struct pair *pair)
{
    if (!input_left(input))
        return false;
    pair->time += (int64_t)get_varint(input);
    pair->type = (uint32_t)get_varint(input);
    pair->value = get_varint(input);
    pair->order++;
    return true;
}

static int earliest_first(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->order, b->order);
}

static void sort_pairs(struct thread_pairs *pairs)
{
    ARRAY(struct pair) all = {0};
    struct input input = input_of(&pairs->stored);
    for (struct pair pair = {0}; next_pair(&input, &pair);)
        pairs->stored.failed |= !array_push(&all, pair);
    array_sort(&all, earliest_first);
    pairs->stored.size = 0;
    pairs->time = 0;
    for (size_t i = 0; i < all.count; i++)
        store_pair(pairs, &all.items[i]);
    free(all.items);
}

/* What Extrae says of an MPI call, at the moment that the call begins. */
struct call_details {
    int64_t time;
    uint64_t bytes, communicator, line;
};

struct walk {
    struct prv_events *events;
    uint32_t node, application;
    struct call_details details;
    struct id_map collectives; /* the last serial, by communicator */
};

static void note_detail(struct call_details *details, uint64_t type, const struct pair *pair)
{
    if (type != TYPE_COLLECTIVE_BYTES && type != TYPE_COMMUNICATOR && type != TYPE_CALLER_LINE)
        return;
    if (details->time != pair->time)
        *details = (struct call_details){.time = pair->time};
    *(type == TYPE_COLLECTIVE_BYTES ? &details->bytes
      : type == TYPE_COMMUNICATOR   ? &details->communicator
                                    : &details->line) = pair->value;
}

static void leave(struct walk *walk, struct event_type *type, int64_t time)
{
    struct prv_events *events = walk->events;
    struct event event = type->open.items[--type->open.count];
    const struct call_details none = {0};
    const struct call_details *details = walk->details.time == event.start ? &walk->details : &none;
    event.end = time;
    if (details->line && labels_at(events->labels, LIST_TYPES, TYPE_CALLER_LINE)->values)
        event.source = prv_events_name(events, TYPE_CALLER_LINE, details->line);
    build_event(events->builder, walk->node, &event);
    if (type->number != TYPE_COLLECTIVE)
        return;
    event.kind = EVENT_COLLECTIVE;
    event.value = (int64_t)details->bytes;
    /* Each application numbers its own communicators. */
    event.channel = (uint32_t)details->communicator + (walk->application << 20);
    event.serial = id_map_get(&walk->collectives, event.channel) + 1; /* absent wraps to 0 */
    events->builder->failed |= !id_map_set(&walk->collectives, event.channel, event.serial);
    build_event(events->builder, walk->node, &event);
}

static void take_pair(struct walk *walk, const struct pair *pair)
{
    struct prv_events *events = walk->events;
    struct event_type *type = &events->types.items[pair->type];
    struct event event = {EVENT_COUNTER, .start = pair->time, .end = pair->time};
    note_detail(&walk->details, type->number, pair);
    if (type->role == ROLE_COUNTER) {
        event.name = type->name;
        event.value = (int64_t)pair->value;
        build_event(events->builder, walk->node, &event);
        return;
    }
    if (type->open.count > 0 && (type->role == ROLE_PHASE || pair->value == 0))
        leave(walk, type, pair->time);
    if (type->role != ROLE_MARK && pair->value == 0)
        return;
    event.kind = type->role == ROLE_MARK ? EVENT_MARK : EVENT_PHASE;
    event.name = prv_events_name(events, type->number, pair->value);
    if (type->role == ROLE_MARK) {
        build_event(events->builder, walk->node, &event);
        return;
    }
    events->builder->failed |= !array_push(&type->open, event) ||
                               !(type->is_entered || array_push(&events->entered, pair->type));
    type->is_entered = true;
}

void prv_events_finish(struct prv_events *events, struct thread_pairs *pairs, uint32_t node,
                       uint32_t application, int64_t end)
{
    if (pairs->is_unsorted)
        sort_pairs(pairs);
    struct walk walk = {events, .node = node, .application = application};
    struct input input = input_of(&pairs->stored);
    for (struct pair pair = {0}; next_pair(&input, &pair);)
        take_pair(&walk, &pair);
    for (size_t i = 0; i < events->entered.count; i++) {
        struct event_type *type = &events->types.items[events->entered.items[i]];
        while (type->open.count > 0)
            leave(&walk, type, end);
        type->is_entered = false;
    }
    events->entered.count = 0;
    id_map_free(&walk.collectives);
    events->builder->failed |= pairs->stored.failed;
    buffer_free(&pairs->stored);
}

void prv_events_free(struct prv_events *events)
{
    for (size_t i = 0; i < events->types.count; i++)
        free(events->types.items[i].open.items);
    free(events->types.items);
    free(events->entered.items);
}
