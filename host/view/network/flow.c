#include "host/view/network/flow.h"

/* A direction that is in use for less of the time than this counts as quiet. */
#define LEAST_SHARE 0.15

enum { MOST_SPANS = 64 };

static struct link_usage usage_of_span(struct span span)
{
    const bool is_overview = span.value == SPAN_OVERVIEW;
    struct link_usage usage = {.known = is_overview ? span.end - span.start
                                                    : span.value != SPAN_UNKNOWN};
    for (int lane = 0; lane < TRACK_LANES; lane++)
        usage.busy[lane] = is_overview ? span.totals[lane] : span.value >> lane & 1;
    return usage;
}

static struct link_usage read_usage(const struct moment *moment, uint32_t node, int64_t stretch)
{
    const struct run *run = trace_run(moment->trace);
    const enum condition condition = moment->readings[node].condition;
    if (condition == CONDITION_FINISHED || condition == CONDITION_HALTED)
        return (struct link_usage){.known = 1};
    if (condition == CONDITION_BLOCKED && run->nodes.items[node].wait_count > 0)
        return usage_of_span((struct span){.value = run_final_lanes(run, &run->nodes.items[node])});
    if (stretch > 0 && moment->time > 0)
        return trace_link_usage(moment->trace, node, MAX(moment->time - stretch, 0), moment->time);
    return usage_of_span(moment_span(moment->trace, node, TRACK_LINKS, moment->time));
}

/* NaN if it is not known. */
static double share_of(struct moment *moment, uint32_t node, uint32_t lane, int64_t stretch)
{
    struct lanes *lanes = &moment->lanes[node];
    if (!lanes->is_read || lanes->time != moment->time || lanes->stretch != stretch) {
        const struct link_usage usage = read_usage(moment, node, stretch);
        *lanes = (struct lanes){.is_read = true, .time = moment->time, .stretch = stretch};
        for (int i = 0; i < TRACK_LANES; i++)
            lanes->shares[i] = usage.known > 0 ? (float)usage.busy[i] / (float)usage.known : NAN;
    }
    return lanes->shares[lane];
}

/* The share of the stretch in which both ends were at the link, judged by its first spans.
 * NaN if they hold no detail. */
static double share_together(const struct moment *moment, struct net_end sender,
                             struct net_end receiver, int64_t stretch)
{
    const int64_t from = MAX(moment->time - stretch, 0);
    struct span_cursor outs = trace_seek(moment->trace, sender.node, TRACK_LINKS, from);
    struct span_cursor ins = trace_seek(moment->trace, receiver.node, TRACK_LINKS, from);
    struct span out = {.end = from}, in = out;
    int64_t time = from, together = 0;
    for (int i = 0; i < MOST_SPANS && time < moment->time; i++) {
        if ((out.end <= time && !trace_next_span(&outs, &out)) ||
            (in.end <= time && !trace_next_span(&ins, &in)) ||
            MAX(out.value, in.value) >= SPAN_OVERVIEW)
            return NAN;
        const int64_t end = MIN(MIN(out.end, in.end), moment->time);
        if (out.value >> LANE_OUTPUT(sender.link) & in.value >> LANE_INPUT(receiver.link) & 1)
            together += end - time;
        time = end;
    }
    return time > from ? (double)together / (double)(time - from) : NAN;
}

static enum flow prevailing(double sends, double receives, double transfers)
{
    if (2 * transfers >= MAX(sends, receives))
        return FLOW_TRANSFERRING;
    return sends > receives ? FLOW_SENDING : FLOW_RECEIVING;
}

static enum flow flow_between(struct moment *moment, struct net_end sender, struct net_end receiver,
                              bool is_buffered, int64_t stretch)
{
    if (sender.link >= NET_LINKS || receiver.link >= NET_LINKS)
        return FLOW_UNKNOWN;
    const double out = share_of(moment, sender.node, LANE_OUTPUT(sender.link), stretch);
    const double in = share_of(moment, receiver.node, LANE_INPUT(receiver.link), stretch);
    const double sends = isnan(out) ? 0 : out, receives = isnan(in) ? 0 : in;
    if (MAX(sends, receives) < LEAST_SHARE)
        return isnan(out) || isnan(in) ? FLOW_UNKNOWN : FLOW_QUIET;
    /* A buffered sender waits for nobody, unless it never gets away. */
    if (is_buffered && moment->readings[sender.node].condition != CONDITION_BLOCKED)
        return prevailing(sends, receives, sends);
    /* The ends may have waited in turn, so totals only bound the time that they were together. */
    const double most = MIN(sends, receives), least = sends + receives - 1;
    const enum flow flow = prevailing(sends, receives, most);
    if (flow == prevailing(sends, receives, least))
        return flow;
    const double together = share_together(moment, sender, receiver, stretch);
    return isnan(together) ? FLOW_UNKNOWN : prevailing(sends, receives, MIN(together, most));
}

void flow_read(struct moment *moment, const struct net_wire *wire, int64_t stretch,
               enum flow flows[2])
{
    flows[0] = flow_between(moment, wire->a, wire->b, wire->is_buffered, stretch);
    flows[1] = flow_between(moment, wire->b, wire->a, wire->is_buffered, stretch);
}

const char *flow_name(enum flow flow)
{
    static const char *const names[] = {"quiet", "waiting to send", "waiting to receive",
                                        "transferring", "unknown"};
    return names[flow];
}
