#include "host/view/graph/counters.h"

struct name_search {
    uint32_t after, best;
};

static bool consider_name(void *context, const struct event *event)
{
    struct name_search *search = context;
    if (event->kind == EVENT_COUNTER && event->name > search->after &&
        (!search->best || event->name < search->best))
        search->best = event->name;
    return search->best != search->after + 1;
}

uint32_t counters_next_name(const struct trace *trace, struct node_set set, uint32_t after)
{
    struct name_search search = {after, 0};
    for (size_t i = 0; i < set.count; i++)
        if (!trace_visit_events(trace, node_set_at(set, i), 0, INT64_MAX, consider_name, &search))
            break;
    return search.best;
}

static void find_nodes(struct counters *counters, const struct trace *trace, struct node_set set)
{
    counters->count = 0;
    counters->has_more = false;
    for (size_t i = 0; counters->name && !counters->has_more && i < set.count; i++) {
        const uint32_t node = node_set_at(set, i);
        if (counters_next_name(trace, (struct node_set){&node, 1}, counters->name - 1) !=
            counters->name)
            continue;
        counters->has_more = counters->count == COUNTERS_MOST_NODES;
        if (!counters->has_more)
            counters->items[counters->count++].node = node;
    }
}

size_t counters_column(const struct counters *counters, int64_t time)
{
    const double x = axis_x(counters->range, (struct box){.width = COUNTER_COLUMNS}, time);
    return (size_t)CLAMP(x, 0, COUNTER_COLUMNS - 1);
}

struct counter_reader {
    struct counters *counters;
    struct counter *counter;
    size_t filled;
    double value;
};

static void fill_until(struct counter_reader *reader, size_t end)
{
    for (; reader->filled < end; reader->filled++) {
        reader->counter->spans[reader->filled] = (struct scale){reader->value, reader->value};
        reader->counter->lasts[reader->filled] = reader->value;
    }
}

static bool add_value(void *context, const struct event *event)
{
    struct counter_reader *reader = context;
    if (event->kind != EVENT_COUNTER || event->name != reader->counters->name)
        return true;
    if (event->start > reader->counters->range.from) {
        const size_t column = counters_column(reader->counters, event->start);
        struct scale *span = &reader->counter->spans[column];
        fill_until(reader, column + 1);
        *span = scale_include(*span, (double)event->value);
        reader->counter->lasts[column] = (double)event->value;
    }
    reader->value = (double)event->value;
    return true;
}

/* The last value holds only as far as the node's events are complete. */
static void read_counter(struct counters *counters, const struct trace *trace,
                         struct counter *counter)
{
    const int64_t known_until = trace_run(trace)->nodes.items[counter->node].events_to;
    struct counter_reader reader = {counters, counter, 0, NAN};
    trace_visit_events(trace, counter->node, 0, counters->range.to, add_value, &reader);
    if (known_until > counters->range.from)
        fill_until(&reader, counters_column(counters, known_until) + 1);
    reader.value = NAN;
    fill_until(&reader, COUNTER_COLUMNS);
    for (size_t i = 0; i < COUNTER_COLUMNS; i++)
        counters->values = scale_include(scale_include(counters->values, counter->spans[i].low),
                                         counter->spans[i].high);
}

void counters_update(struct counters *counters, const struct trace *trace, struct node_set set,
                     uint32_t name, struct range range)
{
    const uint64_t hash = node_set_hash(set);
    if (counters->hash != hash || counters->name != name) {
        counters->hash = hash;
        counters->name = name;
        find_nodes(counters, trace, set);
    } else if (range_equals(counters->range, range)) {
        return;
    }
    counters->range = range;
    counters->values = (struct scale){NAN, NAN};
    for (size_t i = 0; i < counters->count; i++)
        read_counter(counters, trace, &counters->items[i]);
}
