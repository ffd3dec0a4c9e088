/* A call waits while its end of a wire is ready and the other is not, and transfers while both are.
 * Calls are paired by time and not by count, which also holds where a log has lost some. */
#include "host/analysis/graph/links.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/buffers.h"
#include "host/analysis/graph/bus.h"
#include "host/analysis/graph/choices.h"
#include "host/analysis/graph/farms.h"
#include "host/analysis/graph/ports.h"

static bool is_buffered(const struct lane *lane)
{
    return lane->far.node != NET_NONE && lane->wire->is_buffered;
}

bool link_is_unaligned(const struct builder *builder, const struct node *node,
                       const struct lane *lane)
{
    return builder->graph->unaligned_count > 0 && lane->far.node != NET_NONE &&
           !is_buffered(lane) &&
           (node->result->is_unaligned || builder->graph->nodes[lane->far.node].is_unaligned);
}

static struct lane_call *find_unmatched(struct lane *facing, int64_t start, int64_t now,
                                        int64_t slack)
{
    if (!facing)
        return NULL;
    const struct lane_call *last = &facing->last;
    const int64_t last_end = time_after(last->end, slack);
    if (last->post && !last->is_matched && last_end >= start &&
        (!facing->is_open || last_end >= now || facing->now.start > now))
        return &facing->last;
    return facing->is_open && !facing->now.is_matched ? &facing->now : NULL;
}

static bool was_blind_since(const struct node *node, int64_t time)
{
    return node->is_blind || node->result->unseen.end > time;
}

/* The call at the far end that goes with one from `start` until now, or NULL. */
static struct lane_call *find_partner(struct builder *builder, const struct node *node,
                                      const struct lane *lane, int64_t start)
{
    struct node *peer = &builder->nodes[lane->far.node];
    const int64_t slack = slack_between(node, peer);
    struct lane *facing;
    struct lane_call *partner;
    if (was_blind_since(peer, start)) { /* to take its next call would put all pairs out of step */
        partner = find_unmatched(port_facing(builder, lane), start, node->time, 0);
        return partner && partner->start <= node->time ? partner : NULL;
    }
    do {
        facing = port_facing(builder, lane);
        partner = find_unmatched(facing, start, node->time, slack);
    } while (!partner && builder->bring_forward(builder, peer, time_after(node->time, slack)));
    return partner ? partner : facing && facing->is_open ? &facing->now : NULL;
}

/* Without the monitor's word, an ALT shows as an input whose sender got ready as the node woke. */
static void guess_choice(struct builder *builder, const struct lane *lane, struct actor *owner)
{
    const struct node *node = owner->node;
    const struct poll gap = owner->gap;
    const bool is_known = node->result->is_pooled ? gap.was_due
                                                  : node->tasks_known.start <= node->time &&
                                                        node->time < node->tasks_known.end;
    if (!gap.from || lane->far.node == NET_NONE || is_buffered(lane) || is_known)
        return;
    const int64_t woke = node->time - gap.work, length = woke - end_of(builder, gap.from);
    const bool is_unaligned = link_is_unaligned(builder, node, lane);
    const struct lane_call *send =
        gap.work <= length && !is_unaligned ? find_partner(builder, node, lane, woke) : NULL;
    const int64_t slack = slack_between(node, &builder->nodes[lane->far.node]);
    /* Any earlier, and a timer must have woken it. */
    if ((send && woke - send->start <= MIN(length / 4, WAKING_TIME) + slack &&
         send->start - woke <= slack) ||
        (is_unaligned && gap.work <= WAKING_TIME)) {
        owner->poll = gap;
        owner->session.chosen = 1 + lane_link(lane->number);
        owner->session.chosen_at = woke;
        owner->session.manner = 0;
    }
}

static void take_chosen(struct builder *builder, struct lane *lane)
{
    struct lane_call *call = &lane->now;
    struct actor *owner = call->owner;
    struct sent sent = {0};
    bool has_gone_on = false; /* the sender, whose clock made its call end before this began */
    if (is_buffered(lane)) {
        /* A poll that has the processor to itself finds its input half a period late. */
        const bool has_polled = owner->poll.from && owner->poll.is_logged &&
                                owner->node->time >= owner->node->logs->alone_from;
        const int64_t delay =
            has_polled && owner->session.manner & TASK_CHOSE_AT_ONCE ? owner->poll_period / 2 : 0;
        const bool was_awaited =
            has_polled || (owner->poll.from && !owner->poll.is_logged && owner->poll.slept > 0);
        const uint32_t arrival = buffer_receive(
            builder, lane, owner->node, owner->session.chosen_at - delay, was_awaited, &sent);
        sent = (struct sent){arrival, .owner = sent.owner};
    } else {
        const struct lane_call *send = find_partner(builder, owner->node, lane, call->start);
        sent = send ? (struct sent){send->post, send->meeting, send->owner} : sent;
        has_gone_on = send && send == &port_facing(builder, lane)->last;
    }
    if (!sent.post)
        return;
    call->meeting = choice_make(builder, owner, sent.owner);
    call->has_input = true;
    choice_notice(builder, owner, sent.post,
                  call->meeting.resources ? call->meeting : sent.meeting);
    if (is_buffered(lane))
        meeting_arrive(builder, call->meeting, sent.post);
    if (has_gone_on && call->meeting.resources) {
        meeting_stand_in(builder, call->meeting, sent.post);
        port_facing(builder, lane)->is_one_sided = false;
    }
}

/* Nothing tells when the far end got ready, so nor how much of this was a transfer. */
static void end_unaligned(struct builder *builder, struct actor *owner, struct poll poll)
{
    actor_undo_poll(builder, owner, poll);
    actor_idle(builder, owner, STEP_UNALIGNED, TIME_WAIT, owner->node->time);
    owner->has_peers = true;
}

/* A call that meets several goes on by itself after each. Where processes say when they call, that
 * is what it must be if none has. */
static bool is_next_piece(const struct builder *builder, const struct node *node,
                          const struct lane *lane)
{
    const struct actor *owner = lane->last.owner;
    const struct run_task *task =
        owner && node->is_split ? graph_run_task(builder->graph, owner->task) : NULL;
    return !lane->caller && task && task->kind == TASK_PROCESS && owner != node->running &&
           owner->open_calls == 0 && lane->last.end == owner->time &&
           node->time - owner->time <= node->facts->tick;
}

void link_begin_call(struct builder *builder, struct node *node, struct lane *lane)
{
    const bool is_piece = is_next_piece(builder, node, lane);
    struct actor *owner = is_piece ? lane->last.owner : port_user(builder, node, lane->number);
    lane->caller = NULL;
    const bool is_input = lane_is_input(lane->number), has_peer = lane->far.node != NET_NONE;
    struct lane_call *call = &lane->now;
    if (!is_piece)
        actor_resume(builder, owner);
    if (is_input)
        guess_choice(builder, lane, owner);
    *call = (struct lane_call){is_piece ? owner->time : node->time, NEVER, .owner = owner};
    const bool is_chosen = is_input && owner->session.chosen == 1 + lane_link(lane->number);
    const struct poll poll = owner->poll;
    if (is_chosen && link_is_unaligned(builder, node, lane))
        end_unaligned(builder, owner, poll);
    else if (has_peer && is_chosen)
        take_chosen(builder, lane);
    else if (has_peer)
        call->meeting = choice_follow(owner, &builder->actors[lane->far.node], !is_input);
    if (!is_piece)
        actor_count_act(builder, owner);
    call->post = is_piece ? owner->last : actor_point(builder, owner);
    if (is_chosen && lane->bus != NET_NONE)
        owner->poll = poll; /* only the transfer will tell whose offer it was */
    else
        owner->session.chosen = 0;
    lane->is_open = true;
    lane->hold.is_known = false;
    owner->open_calls++;
    if (is_buffered(lane) && !is_input)
        buffer_send(builder, lane);
}

void link_add_overlapped_transfer(struct builder *builder, const struct lane_call *call,
                                  uint32_t cause, uint32_t latency, bool is_own_later)
{
    struct actor *owner = call->owner;
    struct new_step wait = {owner->node->time, .kind = STEP_WAIT, .latency = latency};
    wait.cause = is_own_later ? call->post : cause;
    wait.flight = wait.end - end_of(builder, wait.cause);
    actor_wait(builder, owner, wait);
    wait.cause = is_own_later ? cause : call->post;
    if (wait.cause)
        actor_wait(builder, owner, wait);
}

static void add_transfer(struct builder *builder, const struct lane_call *call, uint32_t cause,
                         uint32_t latency)
{
    struct actor *owner = call->owner;
    if (owner->time == call->start)
        actor_wait(builder, owner,
                   (struct new_step){owner->node->time, .cause = cause, .kind = STEP_WAIT,
                                     .latency = latency});
    else
        link_add_overlapped_transfer(builder, call, cause, latency,
                                     call->start > end_of(builder, cause));
}

/* The far end's call is not on record, so the wait is for wherever that node had got to. */
static void end_unanswered(struct builder *builder, struct lane *lane)
{
    struct actor *owner = lane->now.owner;
    struct node *node = owner->node, *peer = &builder->nodes[lane->far.node];
    const bool is_input = lane_is_input(lane->number);
    const bool is_sampled = node->facts->sample_period > 0 || peer->facts->sample_period > 0;
    if (was_blind_since(peer, lane->now.start)) {
        actor_end_poll(builder, owner, 0);
        actor_wait_unseen(builder, owner, node->time);
        return;
    }
    if (!is_sampled && (!is_input || node->time - lane->now.start <= slack_between(node, peer))) {
        lane->is_one_sided |= !is_input;
        actor_end_poll(builder, owner, 0);
        add_transfer(builder, &lane->now, 0, 0);
        return;
    }
    struct actor *other = port_user(builder, peer, lane_facing(lane->number, lane->far));
    if (!peer->is_advancing && !peer->has_stopped &&
        (peer->running == other || (other->open_calls == 0 && !peer->is_split))) {
        node_pass_time(peer, MIN(node->time, peer->next_time));
        actor_point(builder, other);
    }
    other->poll.from = other->gap.from = 0;
    actor_end_poll(builder, owner, other->last);
    actor_wait(builder, owner,
               (struct new_step){node->time, node->time - other->time, .cause = other->last,
                                 .kind = STEP_WAIT});
}

static void end_on_wire(struct builder *builder, struct lane *lane)
{
    struct lane_call *call = &lane->now;
    struct actor *owner = call->owner;
    const bool is_input = lane_is_input(lane->number);
    if (link_is_unaligned(builder, owner->node, lane)) {
        actor_end_poll(builder, owner, 0);
        end_unaligned(builder, owner, (struct poll){0});
        return;
    }
    struct lane_call *partner = find_partner(builder, owner->node, lane, call->start);
    if (!partner) {
        end_unanswered(builder, lane);
        return;
    }
    partner->is_matched = true;
    if (partner->end == NEVER)
        (is_input ? port_facing(builder, lane) : lane)->transferring +=
            MAX(call->end - MAX(call->start, partner->start), 0);
    farm_count_transfer(builder, owner, partner->owner, !is_input);
    actor_end_poll(builder, owner, partner->post);
    uint32_t cause = lane->is_one_sided ? 0 : partner->post;
    const struct lane_call *send = is_input ? partner : call, *receive = is_input ? call : partner;
    struct lane_call met = *call; /* if both are in a session, the sender's gives way */
    met.meeting = receive->meeting.resources ? receive->meeting : send->meeting;
    const uint32_t latency = latency_of(lane->wire->latency_ns);
    if (met.meeting.resources) {
        meeting_meet(builder, &met, !is_input, cause);
        meeting_transfer(builder, owner, met.meeting, !is_input, is_input == met.meeting.is_answer,
                         latency);
    } else if (owner->node->result->is_pooled && owner->node->running) {
        lane->overlap = (struct overlap){
            {call->post, cause}, MAX(call->end - MAX(call->start, end_of(builder, cause)), 0)};
    } else {
        add_transfer(builder, call, cause, latency);
    }
}

/* The work that went on meanwhile was mostly another process's, and did not wait for the transfer.
 * Tying it to the transfer where that ended would keep a farm's workers in step with each other. */
void link_join_overlaps(struct builder *builder, struct node *node)
{
    for_each_port(lane, node)
    {
        const struct overlap overlap = lane->overlap;
        lane->overlap.posts[0] = 0;
        for (size_t i = 0; i < COUNT_OF(overlap.posts) && overlap.posts[i]; i++)
            actor_add(builder, &builder->actors[node->id],
                      (struct new_step){node->time, overlap.length, .cause = overlap.posts[i],
                                        .kind = STEP_WAIT,
                                        .latency = latency_of(lane->wire->latency_ns)});
    }
}

static void take_arrived(struct builder *builder, const struct lane_call *call, uint32_t arrival)
{
    meeting_meet(builder, call, false, arrival);
    meeting_transfer(builder, call->owner, call->meeting, false, false, 0);
}

static void give_to_buffer(struct builder *builder, const struct lane_call *call)
{
    meeting_meet(builder, call, true, 0);
    meeting_transfer(builder, call->owner, call->meeting, true, false, 0);
}

static void end_buffered(struct builder *builder, struct lane *lane)
{
    const struct lane_call *call = &lane->now;
    struct actor *owner = call->owner;
    struct node *node = owner->node;
    struct sent sent;
    if (!lane_is_input(lane->number) || call->has_input) {
        const struct node *peer = &builder->nodes[lane->far.node];
        farm_count_transfer(builder, owner,
                            port_user(builder, peer, lane_facing(lane->number, lane->far)),
                            !call->has_input);
        actor_end_poll(builder, owner, 0);
        if (call->has_input && call->meeting.resources)
            take_arrived(builder, call, 0);
        else if (call->meeting.resources)
            give_to_buffer(builder, call);
        else if (owner->time < call->end || node->is_split) /* any call lets others have a turn */
            actor_wait(builder, owner, (struct new_step){call->end, .kind = STEP_WAIT});
        return;
    }
    const uint32_t arrival =
        buffer_receive(builder, lane, node, call->end,
                       call->end - call->start > MAX(node->facts->tick, NS_PER_US), &sent);
    if (!arrival) {
        end_unanswered(builder, lane);
        return;
    }
    farm_count_transfer(builder, owner, sent.owner, false);
    actor_end_poll(builder, owner, arrival);
    meeting_arrive(builder, call->meeting, arrival);
    if (call->meeting.resources)
        take_arrived(builder, call, arrival);
    else
        actor_wait(builder, owner,
                   (struct new_step){call->end, .cause = arrival, .kind = STEP_WAIT});
}

void link_end_call(struct builder *builder, struct lane *lane)
{
    struct actor *owner = lane->now.owner;
    lane->now.end = owner->node->time;
    if (lane->bus != NET_NONE)
        bus_end_call(builder, lane);
    else if (is_buffered(lane))
        end_buffered(builder, lane);
    else if (lane->far.node != NET_NONE)
        end_on_wire(builder, lane);
    else if (owner->node->result->is_pooled)
        actor_wait_for_host(builder, owner);
    owner->open_calls--;
    lane->is_open = false;
    lane->last = lane->now;
}
