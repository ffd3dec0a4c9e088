#include "host/analysis/time/line_use.h"

#include "base/units.h"

double line_use_of_bus(const struct trace *trace, struct interval time)
{
    const struct run *run = trace_run(trace);
    double most = 0;
    for (size_t i = 0; i < run->buses.count; i++) {
        const struct net_end *ends = run_bus_ends(run, &run->buses.items[i]);
        double held = 0;
        for (size_t end = 0; end < run->buses.items[i].end_count; end++) {
            const struct usage usage =
                trace_lane_usage(trace, ends[end].node, TRACK_BUSES,
                                 LANE_HOLDS_LINE(ends[end].link), time.start, time.end);
            held += (double)usage.busy;
        }
        most = fmax(most, held);
    }
    return most;
}

/* In bits a second; 0 if it is not known. */
static double speed_of(const struct run *run, uint32_t node, uint32_t link)
{
    const struct net_wire *wire = run_wire_on(run, node, link);
    const struct net_bus *bus = run_bus_on(run, node, link);
    return (double)(wire ? wire->bits_per_second : bus ? bus->bits_per_second : 0);
}

static double time_to_send(int64_t bytes, double speed)
{
    return (double)bytes * 8 * NS_PER_S / speed;
}

double line_use_of_wire(const struct run *run)
{
    double most = 0;
    for (uint32_t node = 0; node < run->nodes.count; node++) {
        double together = 0;
        for_each_link (link, run_links_in_use(run, node))
            together += speed_of(run, node, link) > 0 ? speed_of(run, node, link) : INFINITY;
        if (together > 0)
            most = fmax(most, time_to_send(run->nodes.items[node].sent.bytes, together));
    }
    return most;
}

/* At most. */
static double time_on_lines(const struct run *run, uint32_t node, int64_t bytes)
{
    double slowest = INFINITY;
    for_each_link (link, run_links_in_use(run, node))
        slowest = fmin(slowest, speed_of(run, node, link));
    return bytes == 0                                    ? 0
           : bytes < 0 || slowest <= 0 || isinf(slowest) ? INFINITY
                                                         : time_to_send(bytes, slowest);
}

double line_use_of_node(const struct run *run, uint32_t node)
{
    const struct run_node *facts = &run->nodes.items[node];
    const double use = time_on_lines(run, node, facts->sent.bytes) +
                       time_on_lines(run, node, facts->received.bytes);
    return use > 0 ? use : INFINITY;
}

double line_use_of_all(const struct run *run)
{
    double use = 0;
    for (uint32_t node = 0; node < run->nodes.count; node++)
        use += time_on_lines(run, node, run->nodes.items[node].sent.bytes);
    return use > 0 ? use : INFINITY;
}
