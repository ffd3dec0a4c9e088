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

static uint32_t keep_text(struct happenings *happenings, struct buffer *text)
{
    const uint32_t number = names_add(&happenings->draft->run.texts, buffer_text(text));
    happenings->draft->failed |= text->failed;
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

/* Words that many types use, and that say nothing alone. */
static bool is_bare(const char *text)
{
    return !*text || strcmp(text, "Begin") == 0 || strcmp(text, "End") == 0 ||
           strcmp(text, "Detailed") == 0;
}

uint32_t happenings_name(struct happenings *happenings, uint64_t type_number, uint64_t value)
{
    struct labels *labels = happenings->labels;
    const struct label type = *labels_at(labels, LIST_TYPES, type_number);
    struct label *label = type.values ? labels_at(labels, type.values, value) : NULL;
    if (label && label->use)
        return label->use;
    const char *own = label ? label->text : "";
    if (*own && (happenings->is_own || !is_bare(own)))
        return label->use = names_add(&happenings->draft->run.texts, own);
    struct buffer text = {0};
    add_type_name(&text, &type);
    if (*own)
        buffer_printf(&text, "%s %s", *type.text && strrchr(type.text, 0)[-1] == ':' ? "" : ":",
                      own);
    else
        buffer_printf(&text, " %" PRId64, (int64_t)value);
    return keep_text(happenings, &text);
}

static struct event_type describe_type(struct happenings *happenings, const struct label *label)
{
    struct event_type type = {label->number, .role = label->values ? ROLE_PHASE : ROLE_COUNTER};
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (known_types[i].first <= type.number && type.number <= known_types[i].last)
            type.role = known_types[i].role;
    if (happenings->is_own && type.number == TYPE_MARK)
        type.role = ROLE_MARK;
    struct buffer text = {0};
    add_type_name(&text, label);
    if (label->precision)
        buffer_printf(&text, " x 1e%" PRIu32, label->precision);
    type.name = keep_text(happenings, &text);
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

void happenings_add(struct happenings *happenings, struct thread_pairs *pairs, int64_t time,
                    uint64_t type, uint64_t value)
{
    struct label *label = labels_at(happenings->labels, LIST_TYPES, type);
    if (!label->use && array_push(&happenings->types, describe_type(happenings, label)))
        label->use = (uint32_t)happenings->types.count;
    if (label->use)
        store_pair(pairs, &(struct pair){time, value, .type = label->use - 1});
    else
        happenings->draft->failed = true;
}

/* `pair` holds the one before. */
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
struct call_facts {
    int64_t time;
    uint64_t bytes, communicator, line;
};

struct walk {
    struct happenings *happenings;
    uint32_t node, application;
    struct call_facts facts;
    struct id_table collectives; /* the last serial, by communicator */
};

static void note_fact(struct call_facts *facts, uint64_t type, const struct pair *pair)
{
    if (type != TYPE_COLLECTIVE_BYTES && type != TYPE_COMMUNICATOR && type != TYPE_CALLER_LINE)
        return;
    if (facts->time != pair->time)
        *facts = (struct call_facts){.time = pair->time};
    *(type == TYPE_COLLECTIVE_BYTES ? &facts->bytes
      : type == TYPE_COMMUNICATOR   ? &facts->communicator
                                    : &facts->line) = pair->value;
}

static void leave(struct walk *walk, struct event_type *type, int64_t time)
{
    struct happenings *happenings = walk->happenings;
    struct event event = type->open.items[--type->open.count];
    const struct call_facts none = {0};
    const struct call_facts *facts = walk->facts.time == event.start ? &walk->facts : &none;
    event.end = time;
    if (facts->line && labels_at(happenings->labels, LIST_TYPES, TYPE_CALLER_LINE)->values)
        event.source = happenings_name(happenings, TYPE_CALLER_LINE, facts->line);
    draft_event(happenings->draft, walk->node, &event);
    if (type->number != TYPE_COLLECTIVE)
        return;
    event.kind = EVENT_COLLECTIVE;
    event.value = (int64_t)facts->bytes;
    /* Each application numbers its own communicators. */
    event.channel = (uint32_t)facts->communicator + (walk->application << 20);
    event.serial = id_table_get(&walk->collectives, event.channel) + 1; /* absent wraps to 0 */
    happenings->draft->failed |= !id_table_set(&walk->collectives, event.channel, event.serial);
    draft_event(happenings->draft, walk->node, &event);
}

static void take_pair(struct walk *walk, const struct pair *pair)
{
    struct happenings *happenings = walk->happenings;
    struct event_type *type = &happenings->types.items[pair->type];
    struct event event = {EVENT_COUNTER, .start = pair->time, .end = pair->time};
    note_fact(&walk->facts, type->number, pair);
    if (type->role == ROLE_COUNTER) {
        event.name = type->name;
        event.value = (int64_t)pair->value;
        draft_event(happenings->draft, walk->node, &event);
        return;
    }
    if (type->open.count > 0 && (type->role == ROLE_PHASE || pair->value == 0))
        leave(walk, type, pair->time);
    if (type->role != ROLE_MARK && pair->value == 0)
        return;
    event.kind = type->role == ROLE_MARK ? EVENT_MARK : EVENT_PHASE;
    event.name = happenings_name(happenings, type->number, pair->value);
    if (type->role == ROLE_MARK) {
        draft_event(happenings->draft, walk->node, &event);
        return;
    }
    happenings->draft->failed |=
        !array_push(&type->open, event) ||
        !(type->is_entered || array_push(&happenings->entered, pair->type));
    type->is_entered = true;
}

void happenings_finish(struct happenings *happenings, struct thread_pairs *pairs, uint32_t node,
                       uint32_t application, int64_t end)
{
    if (pairs->is_unsorted)
        sort_pairs(pairs);
    struct walk walk = {happenings, .node = node, .application = application};
    struct input input = input_of(&pairs->stored);
    for (struct pair pair = {0}; next_pair(&input, &pair);)
        take_pair(&walk, &pair);
    for (size_t i = 0; i < happenings->entered.count; i++) {
        struct event_type *type = &happenings->types.items[happenings->entered.items[i]];
        while (type->open.count > 0)
            leave(&walk, type, end);
        type->is_entered = false;
    }
    happenings->entered.count = 0;
    id_table_free(&walk.collectives);
    happenings->draft->failed |= pairs->stored.failed;
    buffer_free(&pairs->stored);
}

void happenings_free(struct happenings *happenings)
{
    for (size_t i = 0; i < happenings->types.count; i++)
        free(happenings->types.items[i].open.items);
    free(happenings->types.items);
    free(happenings->entered.items);
}
