#include "host/analysis/graph/bus.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/choices.h"
#include "host/analysis/graph/farms.h"
#include "host/analysis/graph/ports.h"

static struct span bus_span(const struct builder *builder, struct net_end end, int64_t time)
{
    struct span span = {.value = SPAN_UNKNOWN};
    struct span_cursor cursor =
        trace_seek(builder->graph->trace, end.node, bus_track(end.link), time);
    trace_next_span(&cursor, &span);
    return span;
}

/* What the members' use of the line shows for the moment before `time`. */
struct line_use {
    bool lacks_detail, is_held;
};

static struct line_use find_line_use(const struct builder *builder, uint32_t bus, int64_t time)
{
    const struct run *run = builder->graph->run;
    const struct net_end *ends = run_bus_ends(run, &run->buses.items[bus]);
    struct line_use use = {false, false};
    for (size_t i = 0; i < run->buses.items[bus].end_count; i++) {
        const struct node *member = &builder->nodes[ends[i].node];
        const uint32_t value = bus_span(builder, ends[i], time - 1).value;
        use.lacks_detail |= member->has_any_detail && !member->has_stopped &&
                            (member->is_blind || value >= SPAN_OVERVIEW);
        use.is_held |= value < SPAN_OVERVIEW && lane_is_on(LANE_HOLDS_LINE(ends[i].link), value);
    }
    return use;
}

/* The wait in which the lane was left at the end of the run, or NULL. */
static const struct run_wait *find_final_wait(const struct run *run, const struct node *node,
                                              const struct lane *lane)
{
    const struct wait_list waits = run_waits_of(run, node->id, NET_NONE);
    for (size_t i = 0; node->time == run->duration && i < waits.count; i++)
        if (waits.items[i].link == lane_link(lane->number) &&
            waits.items[i].kind == (lane_is_input(lane->number) ? WAIT_RECEIVE : WAIT_SEND))
            return &waits.items[i];
    return NULL;
}

void bus_leave_call(struct builder *builder, struct lane *lane)
{
    const struct run *run = builder->graph->run;
    const struct hold hold = lane->hold;
    struct actor *owner = lane->now.owner;
    const struct node *node = owner->node;
    const int64_t now = node->time;
    const struct span own =
        bus_span(builder, (struct net_end){node->id, lane_link(lane->number)}, now - 1);
    const bool is_queued = !lane_is_input(lane->number) && own.value < SPAN_OVERVIEW &&
                           lane_is_on(lane->number, own.value);
    if (hold.is_known || is_queued) {
        if (hold.is_known && hold.peer_post)
            actor_wait(builder, owner,
                       (struct new_step){MIN(end_of(builder, hold.peer_post), now),
                                         .cause = hold.peer_post, .kind = STEP_WAIT});
        else
            actor_idle(builder, owner, STEP_UNSEEN, TIME_WAIT,
                       MIN(hold.is_known ? hold.ready : own.start, now));
        actor_idle(builder, owner, STEP_QUEUE, TIME_BUS_WAIT,
                   hold.is_known ? MIN(hold.start, now) : now);
        actor_wait(builder, owner, (struct new_step){now, .kind = STEP_WAIT});
        return;
    }
    const struct run_wait *wait = find_final_wait(run, node, lane);
    if (wait && wait->peer < run->nodes.count) {
        owner->awaited = &builder->actors[wait->peer];
        return;
    }
    const struct line_use use = find_line_use(builder, lane->bus, now);
    if (!wait || use.is_held) /* else no one node is the reason */
        owner->left_in = use.lacks_detail ? TIME_NO_DETAIL : TIME_WAIT;
}

static bool is_due(const struct builder *builder, size_t index)
{
    return !builder->transfers.items[index].is_joined;
}

/* A transfer that is as short as the clocks' error may end at one side before its middle. */
static void join_early(struct builder *builder, const struct lane *lane)
{
    const struct node *node = lane->now.owner->node;
    for (size_t i = builder->next_transfer; !lane->hold.is_known && i < builder->transfers.count;
         i++) {
        const struct bus_transfer *transfer = &builder->transfers.items[i].transfer;
        if (is_due(builder, i) && transfer->bus == lane->bus &&
            (lane_is_input(lane->number) ? transfer->receiver : transfer->sender) == node->id &&
            transfer->end - node->time <= slack_between(node, &builder->nodes[transfer->sender]))
            bus_join_calls(builder, i);
    }
}

void bus_end_call(struct builder *builder, struct lane *lane)
{
    join_early(builder, lane);
    const struct net_bus *bus = &builder->graph->run->buses.items[lane->bus];
    const struct lane_call *call = &lane->now;
    const struct hold hold = lane->hold;
    const bool is_input = lane_is_input(lane->number);
    struct actor *owner = call->owner;
    const int64_t now = owner->node->time;
    lane->hold = (struct hold){0};
    actor_end_poll(builder, owner, hold.peer_post);
    if (!hold.peer_post && find_line_use(builder, lane->bus, now).lacks_detail)
        actor_wait_unseen(builder, owner, hold.is_known ? MIN(hold.ready, now) : now);
    if (!hold.is_known) {
        actor_idle(builder, owner, STEP_UNSEEN, TIME_WAIT, now);
        return;
    }
    if (hold.peer_post)
        meeting_meet(builder, call, !is_input, hold.peer_post);
    else
        actor_idle(builder, owner, STEP_UNSEEN, TIME_WAIT, MIN(hold.ready, now));
    actor_idle(builder, owner, STEP_QUEUE, TIME_BUS_WAIT, MIN(hold.start, now));
    if (!is_input)
        actor_add(builder, owner, (struct new_step){.kind = STEP_ACQUIRE, .argument = lane->bus});
    if (hold.peer_post)
        meeting_transfer(builder, owner, call->meeting, !is_input, !is_input,
                         latency_of(bus->latency_ns));
    else
        actor_wait(
            builder, owner,
            (struct new_step){now, .kind = STEP_WAIT, .latency = latency_of(bus->latency_ns)});
    if (!is_input)
        actor_release(builder, owner, lane->bus);
}

/* The node's call for that transfer, or NULL. */
static struct lane *find_call(struct builder *builder, size_t index, bool is_input)
{
    const struct run *run = builder->graph->run;
    const struct bus_transfer *transfer = &builder->transfers.items[index].transfer;
    const uint32_t id = is_input ? transfer->receiver : transfer->sender;
    const uint32_t link = id < run->nodes.count
                              ? run_link_to_bus(run, id, &run->buses.items[transfer->bus])
                              : NET_NONE;
    if (link == NET_NONE)
        return NULL;
    struct node *node = &builder->nodes[id];
    const int64_t limit = time_after(bus_transfer_middle(transfer),
                                     slack_between(node, &builder->nodes[transfer->sender]));
    struct lane *lane;
    do
        lane = port_find(node, is_input ? LANE_INPUT(link) : LANE_OUTPUT(link));
    while ((!lane || !lane->is_open || lane->hold.is_known) && is_due(builder, index) &&
           builder->bring_forward(builder, node, limit));
    return lane;
}

static bool give_hold(struct builder *builder, struct lane *lane,
                      const struct bus_transfer *transfer)
{
    if (!lane || !lane->is_open)
        return false;
    if (lane->hold.is_known) { /* the log shows two calls as one */
        struct node *node = lane->now.owner->node;
        node_pass_time(node, MIN(lane->hold.end, node->next_time));
        bus_end_call(builder, lane);
        lane->now =
            (struct lane_call){node->time, NEVER, lane->now.owner->last, .owner = lane->now.owner};
    }
    lane->hold = (struct hold){true, .ready = transfer->ready, transfer->start, transfer->end};
    return true;
}

/* A receive on a bus takes whoever has waited longest, so it is a choice, unless it gets an answer
 * from one that has just chosen it. */
static void pair_calls(struct builder *builder, struct lane *output, struct lane *input)
{
    struct actor *sender = output->now.owner, *receiver = input->now.owner;
    struct meeting meeting = choice_follow(sender, receiver, true);
    if (meeting.resources)
        receiver->session.resources = 0;
    else
        meeting = choice_open(builder, receiver, sender, true);
    if (receiver->session.chosen) {
        choice_notice(builder, receiver, output->now.post, meeting);
        input->now.has_input = true;
        input->now.post = receiver->last;
    }
    input->now.meeting = output->now.meeting = meeting;
    input->hold.peer_post = output->now.post;
    output->hold.peer_post = input->now.post;
    farm_count_transfer(builder, sender, receiver, true);
    farm_count_transfer(builder, receiver, sender, false);
}

/* A node that is brought forward to its call may end it at once, and then joins the two itself. */
void bus_join_calls(struct builder *builder, size_t index)
{
    struct lane *output = find_call(builder, index, false);
    struct lane *input = find_call(builder, index, true);
    if (!is_due(builder, index))
        return;
    struct due_transfer *due = &builder->transfers.items[index];
    due->is_joined = true;
    const bool has_output = give_hold(builder, output, &due->transfer);
    if (give_hold(builder, input, &due->transfer) && has_output)
        pair_calls(builder, output, input);
}

void bus_sum_unmatched(struct builder *builder)
{
    struct event_graph *graph = builder->graph;
    for (uint32_t i = 1; graph->run->buses.count > 0 && i < graph->last_acts; i++) {
        const struct step *step = step_at(builder, i);
        const int64_t start = end_of(builder, step->previous);
        graph_sets_aside(graph, i);
        if (step->kind != STEP_UNSEEN || step->waited == 0 || start < graph->detail.start ||
            step->end > graph->detail.end)
            continue;
        builder->actors[step->task].unmatched += step->end - start;
        graph->unmatched = MAX(graph->unmatched, builder->actors[step->task].unmatched);
    }
}
