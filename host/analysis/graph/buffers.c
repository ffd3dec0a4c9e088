#include "host/analysis/graph/buffers.h"

#include "base/units.h"
#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/choices.h"
#include "host/analysis/graph/ports.h"

#include <string.h>

#define MOST_MISMATCH 0.1

struct call_reader {
    struct span_cursor cursor;
    uint32_t lane;
    bool was_on;
    int64_t run_end;
};

static struct call_reader read_calls(const struct event_graph *graph, uint32_t node, uint32_t lane,
                                     int64_t from)
{
    return (struct call_reader){trace_seek(graph->trace, node, link_track(lane_link(lane)), from),
                                .lane = lane, .run_end = graph->run->duration};
}

/* When the next send begins, or the next receive ends; or NEVER. */
static int64_t next_call(struct call_reader *reader)
{
    const bool is_input = lane_is_input(reader->lane);
    for (struct span span; trace_next_span(&reader->cursor, &span);) {
        const bool was_on = reader->was_on;
        reader->was_on = span.value < SPAN_OVERVIEW && lane_is_on(reader->lane, span.value);
        if (was_on != reader->was_on && was_on == is_input)
            return span.start;
    }
    const bool ends_with_run = is_input && reader->was_on;
    reader->was_on = false;
    return ends_with_run ? reader->run_end : NEVER;
}

static double count_calls(struct call_reader reader, int64_t until)
{
    double count = 0;
    for (int64_t time; (time = next_call(&reader)) != NEVER && time <= until;)
        count++;
    return count;
}

/* A wire in one direction. Calls are paired by count, which must begin at the same message at both
 * ends. */
struct stream {
    struct net_end from, to;
    struct interval seen; /* both ends have detail */
};

/* After what has wrapped. */
static int64_t detail_from(const struct event_graph *graph, uint32_t node)
{
    int64_t from = 0;
    for_each_track (track,
                    trace_tracks(graph->trace, node) & (LINK_TRACKS | 1U << TRACK_PROCESSOR)) {
        struct span_cursor cursor = trace_seek(graph->trace, node, track, 0);
        for (struct span span; trace_next_span(&cursor, &span) &&
                               (span.value == SPAN_IDLE || span.value >= SPAN_OVERVIEW);)
            from = span.value == SPAN_OVERVIEW ? MAX(from, span.end) : from;
    }
    return from;
}

/* Where its log stopped, or NEVER. */
static int64_t detail_until(const struct event_graph *graph, struct net_end end, int64_t from)
{
    struct span_cursor cursor = trace_seek(graph->trace, end.node, link_track(end.link), from);
    for (struct span span; trace_next_span(&cursor, &span);)
        if (span.value == SPAN_OVERVIEW)
            return span.start;
    return NEVER;
}

static int64_t find_common_start(const struct event_graph *graph, uint32_t node,
                                 const struct lane *lane)
{
    return MAX(detail_from(graph, node), detail_from(graph, lane->far.node));
}

static struct stream find_stream(const struct event_graph *graph, struct net_end from,
                                 struct net_end to, int64_t start)
{
    return (struct stream){
        from, to, {start, MIN(detail_until(graph, from, start), detail_until(graph, to, start))}};
}

static struct call_reader read_sends(const struct event_graph *graph, const struct stream *stream)
{
    return read_calls(graph, stream->from.node, LANE_OUTPUT(stream->from.link), stream->seen.start);
}

static struct call_reader read_receives(const struct event_graph *graph,
                                        const struct stream *stream)
{
    return read_calls(graph, stream->to.node, LANE_INPUT(stream->to.link), stream->seen.start);
}

static bool are_of_one_size(struct run_traffic sent, struct run_traffic received)
{
    return sent.messages > 0 && received.messages > 0 && received.bytes > 0 &&
           fabs((double)sent.bytes / (double)sent.messages * (double)received.messages /
                    (double)received.bytes -
                1) <= MOST_MISMATCH;
}

/* A link is a stream, so a program may take each message in several pieces, or several in one. */
static double find_sends_a_receive(const struct event_graph *graph, const struct stream *stream)
{
    const struct run_node *nodes = graph->run->nodes.items;
    const bool is_whole = stream->seen.start == 0 && stream->seen.end == NEVER;
    if (!is_whole &&
        are_of_one_size(nodes[stream->from.node].sent, nodes[stream->to.node].received))
        return 1; /* a backlog would upset the counts */
    const double sends = count_calls(read_sends(graph, stream), stream->seen.end);
    const double receives = count_calls(read_receives(graph, stream), stream->seen.end);
    const double ratio = fmax(sends, receives) / fmax(fmin(sends, receives), 1);
    const double whole = fabs(ratio - round(ratio)) <= MOST_MISMATCH ? fmax(round(ratio), 1) : 1;
    return sends > receives ? whole : 1 / whole;
}

/* The end of the last receive that took what was sent before the time that is seen. There are as
 * few of those as leave no receive ahead of its send, which is exact if the buffer ever empties. */
static int64_t find_backlog_end(const struct builder *builder, const struct node *node,
                                const struct lane *input)
{
    const struct event_graph *graph = builder->graph;
    const int64_t start = find_common_start(graph, node->id, input);
    if (start == 0 && graph->window.start == 0)
        return -1;
    struct stream stream =
        find_stream(graph, input->far, (struct net_end){node->id, lane_link(input->number)}, start);
    const double receives_a_send = 1 / find_sends_a_receive(graph, &stream);
    const int64_t slack = slack_between(node, &builder->nodes[input->far.node]);
    stream.seen.start = MAX(start, graph->window.start);
    struct call_reader sends = read_sends(graph, &stream), receives = read_receives(graph, &stream),
                       backlog = receives;
    int64_t send = next_call(&sends), end = stream.seen.start - 1;
    double unreceived = 0;
    for (int64_t time; (time = next_call(&receives)) < stream.seen.end;) {
        for (; send != NEVER && send <= time_after(time, slack); send = next_call(&sends))
            unreceived += send >= stream.seen.start ? receives_a_send : 0;
        if (unreceived < 1 - 1e-6)
            end = next_call(&backlog);
        else
            unreceived--;
    }
    return end;
}

static void open_output(const struct event_graph *graph, const struct node *node,
                        struct lane *output)
{
    const struct run_traffic sent = node->facts->sent;
    output->paired_from = find_common_start(graph, node->id, output);
    const struct stream stream =
        find_stream(graph, (struct net_end){node->id, lane_link(output->number)}, output->far,
                    output->paired_from);
    output->sends_a_receive = find_sends_a_receive(graph, &stream);
    if (sent.messages > 0 && sent.bytes > 0 && output->wire->bits_per_second > 0)
        output->line_time = (int64_t)fmin((double)sent.bytes / (double)sent.messages * 8 *
                                              NS_PER_S / (double)output->wire->bits_per_second,
                                          0x1p60);
}

void buffer_send(struct builder *builder, struct lane *output)
{
    const struct lane_call *call = &output->now;
    if (output->sends_a_receive == 0)
        open_output(builder->graph, call->owner->node, output);
    if (call->start < output->paired_from)
        return;
    const size_t first = output->first_unreceived;
    if (first > output->unreceived.count / 2) {
        output->unreceived.count -= first;
        output->first_unreceived = 0;
        memmove(output->unreceived.items, output->unreceived.items + first,
                output->unreceived.count * sizeof(struct sent));
    }
    builder_check_memory(
        builder,
        array_push(&output->unreceived, (struct sent){call->post, call->meeting, call->owner}));
}

static bool has_unreceived(const struct lane *output)
{
    return output && output->first_unreceived < output->unreceived.count;
}

/* The logs have no sizes, so a message is taken to be as long on the line as the last that was
 * awaited. */
static void add_arrival(struct builder *builder, struct lane *output, struct sent sent,
                        int64_t time, bool was_awaited)
{
    const uint32_t latency = latency_of(output->wire->latency_ns);
    const int64_t free_at = end_of(builder, output->arrival);
    const int64_t start = MIN(MAX(time_after(end_of(builder, sent.post), latency), free_at), time);
    if (was_awaited)
        output->line_time = time - start;
    const int64_t end = MAX(start + MIN(output->line_time, time - start), free_at);
    output->transferring += end - start;
    if (sent.meeting.resources && !output->answer) /* a chain starts from a cause */
        output->answer = builder_add_step(
            builder, (struct new_step){builder->graph->window.start,
                                       .cause = builder->graph->tasks[output->far.node].first,
                                       .kind = STEP_WAIT});
    if (sent.meeting.resources)
        sent.post = output->answer = meeting_take_answer(
            builder, sent.meeting,
            (struct new_step){MIN(end_of(builder, sent.post), end), .previous = output->answer,
                              .cause = sent.post, .task = sent.owner->task});
    output->arrival =
        builder_add_step(builder, (struct new_step){end, latency, output->arrival,
                                                    .cause = sent.post, .kind = STEP_WAIT,
                                                    .latency = latency, .task = sent.owner->task});
}

uint32_t buffer_receive(struct builder *builder, struct lane *input, struct node *node,
                        int64_t time, bool was_awaited, struct sent *last)
{
    if (!input->knows_backlog)
        input->backlog_end = find_backlog_end(builder, node, input);
    input->knows_backlog = true;
    if (node->time <= input->backlog_end)
        return 0;
    struct node *sender = &builder->nodes[input->far.node];
    const int64_t limit = time_after(time, slack_between(node, sender));
    struct lane *output = port_facing(builder, input);
    const bool needs_more = !output || output->sends_due + output->sends_a_receive > 1e-6;
    while (needs_more && !has_unreceived(output) && builder->bring_forward(builder, sender, limit))
        output = port_facing(builder, input);
    if (!output || (needs_more && !has_unreceived(output)))
        return 0;
    output->sends_due += output->sends_a_receive;
    for (; output->sends_due > 1e-6 && has_unreceived(output); output->sends_due--) {
        output->last_received = output->unreceived.items[output->first_unreceived++];
        add_arrival(builder, output, output->last_received, time,
                    was_awaited && output->sends_due < 1 + 1e-6);
    }
    output->sends_due = fmin(output->sends_due, 0);
    *last = output->last_received;
    return output->arrival;
}
