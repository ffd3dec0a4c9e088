#include "host/analysis/time/buses.h"

#include "base/units.h"

enum { MOST_USERS = 3 };

struct phrase buses_word_load(struct bus_load load)
{
    if (isnan(load.load) && load.least_load > 0)
        return phrase("unknown, at least %s", format_percent(load.least_load).text);
    return phrase("%s", isnan(load.load) ? "unknown" : format_percent(load.load).text);
}

void buses_word_use(struct buffer *text, const struct trace *trace, const struct net_bus *bus,
                    int64_t from, int64_t to)
{
    const struct bus_load load = bus_measure_load(trace, bus, from, to);
    struct bus_user users[MOST_USERS + 1];
    const size_t found = bus_find_heaviest(trace, bus, from, to, users, COUNT_OF(users));
    const size_t count = MIN(found, MOST_USERS);
    buffer_printf(text, "%s: load %s", bus->name, buses_word_load(load).text);
    for (size_t i = 0; i < count; i++) {
        if (i == 0)
            buffer_add_text(text, found > count ? "; held most by " : "; held by ");
        else
            buffer_add_text(text, i + 1 == count ? " and " : ", ");
        buffer_printf(text, "%s %s", trace_run(trace)->nodes.items[users[i].end.node].name,
                      format_percent(users[i].share).text);
    }
    if (load.waiting > 0 && load.waiting < (double)INT64_MAX)
        buffer_printf(text, "; senders waited %s for it", format_time((int64_t)load.waiting).text);
}

struct phrase buses_name(const struct run *run)
{
    return run->buses.count == 1 ? phrase("bus %.200s", run->buses.items[0].name) : phrase("buses");
}

bool buses_find_saturated(const struct trace *trace, int64_t from, int64_t to,
                          struct findings *findings)
{
    const struct run *run = trace_run(trace);
    for (size_t i = 0; !findings->failed && i < run->buses.count; i++) {
        const struct net_bus *bus = &run->buses.items[i];
        const struct bus_load load = bus_measure_load(trace, bus, from, to);
        const double severity = fmax(load.load, load.least_load);
        if (severity < BUS_SATURATED_LOAD)
            continue;
        struct bus_user users[MOST_USERS];
        uint32_t nodes[MOST_USERS];
        const size_t count = bus_find_heaviest(trace, bus, from, to, users, MOST_USERS);
        for (size_t j = 0; j < count; j++)
            nodes[j] = users[j].end.node;
        struct buffer text = {0};
        buffer_printf(
            &text,
            "Saturated bus: %s is held for %s%s of the time. Send less over it, raise its "
            "speed, or move its heaviest users to another",
            bus->name, isnan(load.load) ? "at least " : "", format_percent(severity).text);
        findings_add(findings, FINDING_SATURATED_BUS, nodes, count, RUN_UNKNOWN, &text);
        if (!findings->failed)
            findings->list.items[findings->list.count - 1].severity = severity;
    }
    return !findings->failed;
}
