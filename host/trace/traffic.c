#include "host/trace/traffic.h"

#define OUTPUT_LANES 0x0FU
#define ANY_LINK NET_NONE

static int64_t add_amounts(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || a > INT64_MAX - b ? RUN_UNKNOWN : a + b;
}

void traffic_add(struct run_traffic *sum, struct run_traffic more)
{
    sum->messages = add_amounts(sum->messages, more.messages);
    sum->bytes = add_amounts(sum->bytes, more.bytes);
}

bool traffic_is_balanced(const struct run *run)
{
    struct run_traffic sent = {0, 0}, received = {0, 0};
    for (size_t i = 0; i < run->nodes.count; i++) {
        traffic_add(&sent, run->nodes.items[i].sent);
        traffic_add(&received, run->nodes.items[i].received);
    }
    return sent.bytes != RUN_UNKNOWN && sent.bytes == received.bytes;
}

struct tally {
    int64_t from, to;
    uint32_t link;
    struct run_traffic sent;
};

/* A send that ends on the border of two windows belongs to the earlier one. */
static bool tally_send(void *context, const struct event *event)
{
    struct tally *tally = context;
    if (event->kind == EVENT_SEND && !(event->flags & EVENT_UNFINISHED) &&
        (tally->link == ANY_LINK || event->channel == tally->link) &&
        (event->end > tally->from || tally->from == 0) && event->end <= tally->to) {
        tally->sent.messages++;
        tally->sent.bytes = add_amounts(tally->sent.bytes, event->value);
    }
    return true;
}

static int64_t count_ended_outputs(const struct trace *trace, uint32_t node, enum track track,
                                   uint32_t lanes, int64_t from, int64_t to)
{
    struct span_cursor cursor = trace_seek(trace, node, track, from);
    struct span span;
    uint32_t outputs = 0;
    int64_t count = 0;
    while (trace_next_span(&cursor, &span)) {
        if (span.start > to)
            return count;
        if (span.value >= SPAN_OVERVIEW)
            return span.start == to && outputs == 0 ? count : RUN_UNKNOWN;
        count += __builtin_popcount(outputs & ~span.value);
        outputs = span.value & lanes;
    }
    /* No span follows a send that ends with the run. */
    const struct run *run = trace_run(trace);
    if (to == run->duration && run->nodes.items[node].status == NODE_FINISHED)
        count += __builtin_popcount(outputs);
    return count;
}

static int64_t count_in_link_logs(const struct trace *trace, uint32_t node, uint32_t link,
                                  int64_t from, int64_t to)
{
    if (link != ANY_LINK)
        return count_ended_outputs(trace, node, link_track(link),
                                   1U << LANE_OUTPUT(link) % TRACK_LANES, from, to);
    int64_t count = 0;
    for_each_track (track, trace_link_tracks(trace, node))
        count = add_amounts(count, count_ended_outputs(trace, node, track, OUTPUT_LANES, from, to));
    return count;
}

static bool sends_only_on(const struct trace *trace, uint32_t node, uint32_t link)
{
    if (link == ANY_LINK)
        return true;
    const struct run *run = trace_run(trace);
    for_each_link (other, run_links_in_use(run, node) & ~(1U << link)) {
        const struct net_wire *wire = run_wire_on(run, node, other);
        const struct usage usage =
            trace_lane_usage(trace, node, TRACK_LINKS, LANE_OUTPUT(other), 0, run->duration);
        if (usage.busy > 0 || usage.known == 0 || (wire && wire->is_buffered))
            return false;
    }
    return true;
}

static struct run_traffic sent_by(const struct trace *trace, uint32_t index, uint32_t link,
                                  int64_t from, int64_t to)
{
    const struct run *run = trace_run(trace);
    const struct run_node *node = &run->nodes.items[index];
    const bool is_whole_run = from == 0 && to == run->duration;
    if (node->sent.messages == 0)
        return (struct run_traffic){0, 0};
    if (is_whole_run && node->sent.messages != RUN_UNKNOWN && sends_only_on(trace, index, link))
        return node->sent;
    if (node->events_from < node->events_to && node->events_from <= from && to <= node->events_to &&
        !trace_is_damaged(trace)) {
        struct tally tally = {from, to, link, {0, 0}};
        trace_visit_events(trace, index, from, to, tally_send, &tally);
        return tally.sent;
    }
    if (node->sample_period > 0) /* most transfers fall between its samples */
        return (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    const int64_t messages = count_in_link_logs(trace, index, link, from, to);
    return (struct run_traffic){messages, messages == 0 ? 0 : RUN_UNKNOWN};
}

struct run_traffic traffic_measure(const struct trace *trace, int64_t from, int64_t to)
{
    struct run_traffic total = {0, 0};
    for (uint32_t node = 0; node < trace_run(trace)->nodes.count; node++)
        traffic_add(&total, sent_by(trace, node, ANY_LINK, from, to));
    return total;
}

struct run_traffic traffic_on_link(const struct trace *trace, struct net_end end, int64_t from,
                                   int64_t to)
{
    return sent_by(trace, end.node, end.link, from, to);
}
