#include "host/analysis/graph/buffers.h"

#include "base/units.h"
#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/choices.h"
#include "host/analysis/graph/ports.h"

#include <string.h>

#define MOST_MISMATCH 0.1

static double count_calls(const struct event_graph *graph, uint32_t node, uint32_t lane,
                          int64_t from)
{
    struct span_cursor cursor = trace_seek(graph->trace, node, link_track(lane_link(lane)), from);
    double count = 0;
    bool was_on = false;
    for (struct span span; trace_next_span(&cursor, &span);) {
        const bool is_on = span.value < SPAN_OVERVIEW && lane_is_on(lane, span.value);
        count += is_on && !was_on;
        was_on = is_on;
    }
    return count;
}

static int64_t detail_from(const struct event_graph *graph, uint32_t node, uint32_t link)
{
    struct span_cursor cursor = trace_seek(graph->trace, node, link_track(link), 0);
    int64_t from = 0;
    for (struct span span; trace_next_span(&cursor, &span);)
        from = span.value == SPAN_OVERVIEW ? span.end : from;
    return from;
}

/* A link is a stream, so a program may take each message in several pieces, or several in one. */
static double find_sends_a_receive(const struct event_graph *graph, uint32_t node,
                                   const struct lane *output)
{
    const int64_t from = MAX(detail_from(graph, node, lane_link(output->number)),
                             detail_from(graph, output->far.node, output->far.link));
    const double sends = count_calls(graph, node, output->number, from);
    const double receives =
        count_calls(graph, output->far.node, LANE_INPUT(output->far.link), from);
    const double ratio = fmax(sends, receives) / fmax(fmin(sends, receives), 1);
    const double whole = fabs(ratio - round(ratio)) <= MOST_MISMATCH ? fmax(round(ratio), 1) : 1;
    return sends > receives ? whole : 1 / whole;
}

void buffer_send(struct builder *builder, struct lane *output)
{
    const struct lane_call *call = &output->now;
    const struct node *node = call->owner->node;
    if (output->sends_a_receive == 0) {
        const struct run_traffic sent = node->facts->sent;
        output->sends_a_receive = find_sends_a_receive(builder->graph, node->id, output);
        if (sent.messages > 0 && sent.bytes > 0 && output->wire->bits_per_second > 0)
            output->line_time = (int64_t)fmin((double)sent.bytes / (double)sent.messages * 8 *
                                                  NS_PER_S / (double)output->wire->bits_per_second,
                                              0x1p60);
    }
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
