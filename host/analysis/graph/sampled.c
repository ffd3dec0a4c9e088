#include "host/analysis/graph/sampled.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/links.h"
#include "host/analysis/graph/ports.h"
#include "host/analysis/graph/wakers.h"

#define MOST_DEPTH 256 /* of nodes that wake each other unseen */

static void bring_to(struct builder *builder, struct node *node, int64_t time)
{
    while (builder->bring_forward(builder, node, time))
        continue;
}

/* The far end's call that goes with the one on the lane, if it lasted long enough to show. */
static const struct lane_call *find_far_call(struct builder *builder, const struct node *node,
                                             const struct lane *lane)
{
    struct node *peer = &builder->nodes[lane->far.node];
    struct interval reach = waker_reach(builder, node, peer, node->time);
    reach.end = MAX(reach.end, MIN(peer->time, time_after(node->time, node->time - reach.start)));
    const int64_t fall = sighting_find_fall(
        builder->graph->trace, peer->id, lane_facing(lane->number, lane->far), node->time, reach);
    bring_to(builder, peer, fall == NEVER ? node->time - 1 : fall - 1);
    const struct lane *facing = port_facing(builder, lane);
    if (!facing)
        return NULL;
    if (fall != NEVER && facing->last.post && facing->last.end == fall)
        return &facing->last;
    /* One that has only just begun, and goes on, is for the next message. */
    return facing->is_open && facing->now.start < (fall == NEVER ? reach.start : fall)
               ? &facing->now
               : NULL;
}

/* The last step of the chain that ends by then, unless the time falls in work. */
static uint32_t step_until(const struct builder *builder, const struct actor *actor, int64_t time)
{
    uint32_t index = actor->last;
    while (index && end_of(builder, step_at(builder, index)->previous) >= time &&
           end_of(builder, index) > time)
        index = step_at(builder, index)->previous;
    return index;
}

/* The peer sent or took something at about that time, so it was awake then, whatever its samples
 * show. Gives the step at whose end that was, or 0. */
static uint32_t find_cause(struct builder *builder, struct node *peer, int64_t time,
                           struct interval reach)
{
    struct actor *other = &builder->actors[peer->id];
    reach.end = MIN(reach.end, builder->graph->window.end);
    if (reach.end < reach.start)
        return 0;
    const struct sighting seen = sighting_take(builder->graph->trace, peer->id, time, reach);
    const int64_t moment = seen.stopped != NEVER                    ? seen.stopped
                           : seen.stirred != NEVER && !seen.is_busy ? seen.stirred
                                                                    : time;
    bring_to(builder, peer, moment);
    if (other->time < moment && !peer->is_advancing && !peer->has_stopped &&
        builder->depth < MOST_DEPTH) {
        node_pass_time(peer, MIN(moment, peer->next_time));
        peer->is_advancing = true;
        builder->depth++;
        sampled_wake(builder, peer, 0);
        builder->depth--;
        peer->is_advancing = false;
        actor_point(builder, other);
    }
    other->poll.from = 0;
    const uint32_t cause = step_until(builder, other, moment);
    const int64_t end = end_of(builder, cause);
    return end >= reach.start && end <= MAX(reach.end, time) ? cause : 0;
}

static void wait_untold(struct builder *builder, struct actor *actor)
{
    actor_idle(builder, actor, STEP_UNTOLD, TIME_WAIT, actor->node->time);
}

static void wait_on_lane(struct builder *builder, struct node *node, struct lane *lane)
{
    struct actor *actor = &builder->actors[node->id];
    struct node *peer = &builder->nodes[lane->far.node];
    const struct interval reach = waker_reach(builder, node, peer, node->time);
    if (link_is_unaligned(builder, node, lane)) {
        actor_idle(builder, actor, STEP_UNALIGNED, TIME_WAIT, node->time);
        return;
    }
    if (sighting_take(builder->graph->trace, peer->id, node->time, reach).is_blind) {
        actor_wait_unseen(builder, actor, node->time);
        return;
    }
    const struct lane_call *far = find_far_call(builder, node, lane);
    if (far) {
        /* Where the samples cannot tell which was ready first, it is mostly the receiver. */
        const int64_t blur = blur_of(node) + blur_of(peer), lead = lane->now.start - far->start;
        actor_end_poll(builder, actor, far->post);
        link_add_overlapped_transfer(builder, &lane->now, far->post, 0,
                                     lead > (lane_is_input(lane->number) ? blur : -blur));
        return;
    }
    const uint32_t cause = peer->is_sampled ? find_cause(builder, peer, node->time, reach) : 0;
    /* All that the peer's long wait leaves unknown would otherwise hide the node's own past. */
    const bool is_brief = node->time - actor->time <= 2 * (blur_of(node) + blur_of(peer));
    if (!cause || peer == node || (is_brief && step_at(builder, cause)->kind == STEP_UNTOLD)) {
        wait_untold(builder, actor);
        return;
    }
    builder->actors[peer->id].has_peers = true;
    actor_end_poll(builder, actor, cause);
    const int64_t waited = node_claim(node, TIME_WAIT, actor->time, node->time);
    actor_add(builder, actor,
              (struct new_step){node->time, node->time - end_of(builder, cause), .cause = cause,
                                .waited = (float)waited, .kind = STEP_WOKEN});
    actor->poll.from = 0;
}

void sampled_wake(struct builder *builder, struct node *node, uint64_t fell)
{
    struct actor *actor = &builder->actors[node->id];
    if (node->running || actor->time >= node->time || node->is_blind ||
        node->result->unseen.end > actor->time)
        return;
    const struct waker waker = waker_find(builder, node, node->time, ports_open(node), fell);
    if (waker.kind == WAKER_LANE)
        wait_on_lane(builder, node, port_find(node, waker.lane));
    else if (waker.kind == WAKER_TIMER)
        actor_sleep(builder, actor, node->time);
    else if (waker.kind == WAKER_HOST)
        actor_wait_for_host(builder, actor);
    else
        wait_untold(builder, actor);
    node->woke = node->time;
}

/* If the tracks change about then, that is the same wake. */
void sampled_fall_due(struct builder *builder, struct node *node)
{
    int64_t change = node->span_end;
    for (uint32_t i = 0; i < node->bank_count; i++)
        change = MIN(change, node->banks[i].end);
    if (change - node->time > 2 * blur_of(node) || change >= builder->graph->run->duration)
        sampled_wake(builder, node, 0);
}

void sampled_begin_call(struct builder *builder, struct node *node, struct lane *lane)
{
    struct actor *actor = &builder->actors[node->id];
    lane->now = (struct lane_call){node->time, NEVER, actor_point(builder, actor), .owner = actor};
    lane->is_open = true;
    actor->open_calls++;
    actor->has_peers |= lane->far.node != NET_NONE;
}

void sampled_end_call(struct builder *builder, struct node *node, struct lane *lane)
{
    const bool is_send = lane->far.node != NET_NONE && !lane_is_input(lane->number);
    const struct lane_call *far =
        is_send && !node->is_blind && !link_is_unaligned(builder, node, lane)
            ? find_far_call(builder, node, lane)
            : NULL;
    if (far)
        lane->transferring += MAX(node->time - MAX(lane->now.start, far->start), 0);
    lane->now.end = node->time;
    lane->now.owner->open_calls--;
    lane->is_open = false;
    lane->last = lane->now;
}
