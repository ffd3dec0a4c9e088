#include "host/trace/bus_load.h"

/* Boards start and are frozen at slightly different times. */
#define NEARLY_ALL 0.99

static struct link_usage usage_of(const struct trace *trace, struct net_end end, int64_t from,
                                  int64_t to)
{
    return trace_link_usage(trace, end.node, bus_track(end.link), from, to);
}

static bool is_whole(const struct link_usage *usage, int64_t length)
{
    return (double)usage->known >= NEARLY_ALL * (double)length;
}

static struct bus_user user_of(struct net_end end, const struct link_usage *usage, int64_t length)
{
    if (usage->known == 0)
        return (struct bus_user){end, RUN_UNKNOWN, RUN_UNKNOWN, NAN};
    const int64_t holding = usage->busy[LANE_HOLDS_LINE(end.link) % TRACK_LANES];
    /* With more of its record missing, the share is only the least that it can be. */
    const int64_t whole = is_whole(usage, length) ? usage->known : length;
    return (struct bus_user){end, holding, usage->busy[LANE_AWAITS_LINE(end.link) % TRACK_LANES],
                             (double)holding / (double)whole};
}

struct bus_user bus_measure_user(const struct trace *trace, struct net_end end, int64_t from,
                                 int64_t to)
{
    const struct link_usage usage = usage_of(trace, end, from, to);
    return user_of(end, &usage, to - from);
}

struct bus_load bus_measure_load(const struct trace *trace, const struct net_bus *bus, int64_t from,
                                 int64_t to)
{
    const struct net_end *ends = run_bus_ends(trace_run(trace), bus);
    const double length = (double)MAX(to - from, 1);
    struct bus_load sum = {0};
    bool is_known = !bus->lacks_ends;
    for (size_t i = 0; i < bus->end_count; i++) {
        const struct link_usage usage = usage_of(trace, ends[i], from, to);
        const struct bus_user user = user_of(ends[i], &usage, to - from);
        is_known &= is_whole(&usage, to - from);
        sum.load += user.share;
        sum.least_load += (double)MAX(user.holding, 0) / length;
        sum.waiting += (double)MAX(user.waiting, 0);
    }
    /* Each node times its own turns, so on a full bus the sum can pass 1. */
    return (struct bus_load){is_known ? fmin(sum.load, 1) : NAN, fmin(sum.least_load, 1),
                             sum.waiting};
}

size_t bus_find_heaviest(const struct trace *trace, const struct net_bus *bus, int64_t from,
                         int64_t to, struct bus_user *users, size_t most)
{
    const struct net_end *ends = run_bus_ends(trace_run(trace), bus);
    size_t count = 0;
    for (size_t i = 0; i < bus->end_count; i++) {
        const struct bus_user user = bus_measure_user(trace, ends[i], from, to);
        if (user.holding <= 0 || (count == most && user.holding <= users[most - 1].holding))
            continue;
        size_t at = count < most ? count++ : most - 1;
        for (; at > 0 && users[at - 1].holding < user.holding; at--)
            users[at] = users[at - 1];
        users[at] = user;
    }
    return count;
}
