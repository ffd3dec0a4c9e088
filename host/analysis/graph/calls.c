#include "host/analysis/graph/calls.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/farms.h"

/* A larger message is not buffered, so its send waits for the receive. */
#define LARGEST_EAGER_BYTES (32 << 10)

/* No member of a collective is thought to be further behind another than so many calls. */
#define MOST_OPEN_COLLECTIVES 4096

#define PROGRESS_RATIO 8 /* of the wait before that to the rest */

enum { SENDER, RECEIVER };
enum { LAST_JOIN, ALL_JOINS, LAST_NOT_NEEDED }; /* the first two are of members that are needed */

static struct transit_key key_of(const struct node *node, const struct event *event)
{
    if (event->kind == EVENT_COLLECTIVE)
        return (struct transit_key){.channel = event->channel, event->serial};
    const bool is_send = event->kind == EVENT_SEND;
    return (struct transit_key){is_send ? node->id : event->peer, is_send ? event->peer : node->id,
                                event->channel, event->serial};
}

static bool has_peer(const struct builder *builder, const struct event *event)
{
    return event_is_call(event) && event->peer < builder->graph->run->nodes.count;
}

static void join_collective(struct builder *builder, struct transit_key key, uint32_t flags,
                            uint32_t post)
{
    struct transit_key stale = key;
    stale.serial -= MOST_OPEN_COLLECTIVES;
    struct transit_entry *entry = transit_find(&builder->collectives, stale);
    if (entry)
        transit_remove(&builder->collectives, entry);
    if (flags & EVENT_IMPLIED && flags & EVENT_NOT_NEEDED)
        return;
    entry = transit_get(&builder->collectives, key);
    builder_check_memory(builder, entry);
    if (!entry)
        return;
    uint32_t *steps = entry->steps;
    uint32_t *last = &steps[flags & EVENT_NOT_NEEDED ? LAST_NOT_NEEDED : LAST_JOIN];
    if (end_of(builder, post) >= end_of(builder, *last))
        *last = post;
    if (flags & (EVENT_NOT_NEEDED | EVENT_IMPLIED))
        return;
    steps[ALL_JOINS] = builder_add_step(
        builder,
        (struct new_step){end_of(builder, steps[LAST_JOIN]), .previous = steps[ALL_JOINS],
                          .cause = post, .kind = STEP_WAIT, .task = step_at(builder, post)->task});
}

void call_begin(struct builder *builder, struct node *node, const struct event *event)
{
    struct actor *actor = &builder->actors[node->id];
    const uint32_t post = actor_point(builder, actor);
    actor->open_calls++;
    actor->is_in_call = actor->has_peers = true;
    if (event->kind == EVENT_COLLECTIVE)
        join_collective(builder, key_of(node, event), event->flags, post);
    if (!has_peer(builder, event))
        return;
    struct transit_entry *entry = transit_get(&builder->messages, key_of(node, event));
    builder_check_memory(builder, entry);
    if (entry) {
        entry->steps[event->kind == EVENT_RECEIVE] = post;
        entry->is_open[event->kind == EVENT_RECEIVE] = true;
    }
}

static void add_cause(struct builder *builder, struct node *node, uint32_t cause)
{
    builder_check_memory(builder, array_push(&node->logs->causes, cause));
}

/* Whether the peer's log may still show its side of a message that has ended here. */
static bool may_follow(const struct node *peer, const struct event *event)
{
    return event->kind == EVENT_SEND && peer->uses_events && !peer->is_blind && !peer->has_stopped;
}

/* MPI often moves a message on only while both ranks are in it. So a call that ends just as its
 * peer's work does has waited for that, however early the peer's own call began. 0 if it has not.
 */
static uint32_t find_progress(struct builder *builder, const struct node *node, struct actor *peer)
{
    const struct step *work = step_at(builder, peer->main_work);
    const int64_t start = MAX(builder->actors[node->id].time, end_of(builder, work->previous));
    if (!peer->main_work || node->running || work->end > node->time ||
        (work->end - start) / PROGRESS_RATIO <= MAX(node->time - work->end, NS_PER_US))
        return 0;
    peer->poll.from = peer->poll.from < peer->main_work ? 0 : peer->poll.from;
    return peer->main_work;
}

static void end_message(struct builder *builder, struct node *node, const struct event *event)
{
    struct node *peer = &builder->nodes[event->peer];
    const bool is_send = event->kind == EVENT_SEND;
    const struct transit_key key = key_of(node, event);
    const int64_t limit = time_after(node->time, slack_between(node, peer));
    struct transit_entry *entry;
    do
        entry = transit_find(&builder->messages, key);
    while (entry && !is_send && !entry->steps[SENDER] &&
           builder->bring_forward(builder, peer, limit));
    const uint32_t other = entry ? entry->steps[is_send ? RECEIVER : SENDER] : 0;
    if (entry) {
        entry->is_open[!is_send] = false;
        if (other ? !entry->is_open[is_send] : !may_follow(peer, event))
            transit_remove(&builder->messages, entry);
    }
    if (event->flags & EVENT_NEEDS_NONE)
        return;
    const int64_t ready = end_of(builder, other);
    const bool is_late = ready - event->start > event->end - ready;
    add_cause(builder, node, !is_send || event->value > LARGEST_EAGER_BYTES || is_late ? other : 0);
    const uint32_t progress = find_progress(builder, node, &builder->actors[peer->id]);
    if (end_of(builder, progress) > ready)
        add_cause(builder, node, progress);
    if (!is_send && !other && peer->is_blind)
        actor_wait_unseen(builder, &builder->actors[node->id], node->time);
    farm_count_transfer(builder, &builder->actors[node->id], &builder->actors[peer->id], is_send);
}

/* A member that it did not need held it up if most of the call went by before that one came, and
 * after the others had. */
static bool was_held(const struct builder *builder, const struct node *node, uint32_t needed,
                     uint32_t other)
{
    const int64_t start = builder->actors[node->id].time,
                  ready = MAX(start, end_of(builder, needed));
    const int64_t came = end_of(builder, other);
    return came - ready > MAX(node->time - came, ready - start);
}

static void end_collective(struct builder *builder, struct node *node, const struct event *event)
{
    const struct transit_entry *entry = transit_find(&builder->collectives, key_of(node, event));
    const bool is_implied = event->flags & EVENT_IMPLIED;
    const bool needs_others = !(event->flags & EVENT_NEEDS_NONE);
    if (is_implied && !needs_others)
        return;
    node_end_work(builder, node);
    if (is_implied && event->peer < builder->graph->run->nodes.count)
        add_cause(builder, node, find_progress(builder, node, &builder->actors[event->peer]));
    if (!entry)
        return;
    const uint32_t *steps = entry->steps;
    const uint32_t needed = needs_others ? steps[LAST_JOIN] : 0;
    add_cause(builder, node, needed);
    if (needs_others && !is_implied)
        add_cause(builder, node, steps[ALL_JOINS]);
    if (!needs_others && was_held(builder, node, 0, steps[LAST_JOIN]))
        add_cause(builder, node, steps[LAST_JOIN]);
    if (was_held(builder, node, needed, steps[LAST_NOT_NEEDED]))
        add_cause(builder, node, steps[LAST_NOT_NEEDED]);
}

void call_end(struct builder *builder, struct node *node, const struct event *event)
{
    builder->actors[node->id].open_calls--;
    node->logs->moves_data |= event->value != 0;
    if (event->kind == EVENT_COLLECTIVE) {
        end_collective(builder, node, event);
    } else if (has_peer(builder, event)) {
        node_end_work(builder, node);
        end_message(builder, node, event);
    }
}

/* The peer that came last held the node up, but after a change any of them might. */
void calls_complete(struct builder *builder, struct node *node)
{
    const uint32_t *causes = node->logs->causes.items;
    const size_t count = node->logs->causes.count;
    struct actor *actor = &builder->actors[node->id];
    if (count == 0)
        return;
    size_t last = 0;
    for (size_t i = 1; i < count; i++)
        last = end_of(builder, causes[i]) > end_of(builder, causes[last]) ? i : last;
    actor_end_poll(builder, actor, causes[last]);
    const int64_t transfer = node->time - MAX(actor->time, end_of(builder, causes[last]));
    const uint32_t latency = node->logs->moves_data ? 0 : latency_of(transfer);
    actor_wait(builder, actor,
               (struct new_step){node->time, .cause = causes[last], .latency = latency,
                                 .kind = STEP_WAIT});
    for (size_t i = 0; i < count; i++)
        if (i != last && causes[i])
            actor_wait(builder, actor,
                       (struct new_step){node->time, transfer, .cause = causes[i],
                                         .latency = latency, .kind = STEP_WAIT});
    actor->is_in_call = true;
    node->logs->moves_data = false;
    node->logs->causes.count = 0;
}

uint32_t call_awaited_peer(const struct builder *builder, const struct node *node,
                           const struct event *event)
{
    const struct transit_entry *entry =
        has_peer(builder, event) ? transit_find(&builder->messages, key_of(node, event)) : NULL;
    return entry && !entry->steps[event->kind == EVENT_SEND] ? event->peer : NET_NONE;
}
