/* A message may pass through idle nodes and leave no trace on them. So the search goes outward from
 * the node, along the lanes on which others waited, for one that can have set it all off. */
#include "host/analysis/graph/wakers.h"

#include "host/analysis/graph/ports.h"

#define MOST_VISITS 64

/* The stronger come later. */
enum clue {
    CLUE_NONE,
    CLUE_BRIEF, /* work that began about then, and may be an effect as well as a cause */
    CLUE_BUSY,  /* it could have sent at any time */
    CLUE_DUE,   /* its timer was, just then */
    CLUE_DONE,  /* its work ended just then */
    CLUE_CALL,  /* its end of the wire was in use */
};

struct search {
    const struct builder *builder;
    const struct node *origin;
    int64_t time;
    struct visit {
        uint32_t node, lane; /* the origin's, by which it was reached */
    } visits[MOST_VISITS];
    size_t count;
    int64_t scores[NET_BANKS * TRACK_LANES]; /* by the origin's lanes */
};

#define for_each_lane(lane, lanes)                                                                 \
    for (uint32_t(lane) = 0; (lane) < 64 && (lanes) >> (lane); (lane)++)                           \
        if ((lanes) >> (lane)&1)

static struct interval around(int64_t time, int64_t reach)
{
    return (struct interval){MAX(time - reach, 0), time_after(time, reach)};
}

/* Clocks are mostly far better than their stated error. To go past half way to the last wake would
 * be to take that one's cause for this one's. */
struct interval waker_reach(const struct builder *builder, const struct node *node,
                            const struct node *other, int64_t time)
{
    struct interval reach =
        around(time, blur_of(node) + blur_of(other) +
                         MIN(slack_between(node, other), (time - node->woke) / 2));
    if (other->is_advancing) /* what it does next waits for this */
        reach.end = MIN(reach.end, builder->actors[other->id].time);
    return reach;
}

static struct net_end far_end(const struct search *search, uint32_t node, uint32_t lane)
{
    return lanes_far_end(search->builder->graph->run, node, lane_link(lane));
}

/* `by` is NET_NONE for the origin's own lanes. */
static void follow(struct search *search, uint32_t node, uint64_t lanes, uint32_t by)
{
    for_each_lane(lane, lanes)
    {
        const uint32_t far = far_end(search, node, lane).node;
        bool is_new = far != NET_NONE && far != search->origin->id && search->count < MOST_VISITS;
        for (size_t i = 0; is_new && i < search->count; i++)
            is_new = search->visits[i].node != far;
        if (is_new)
            search->visits[search->count++] = (struct visit){far, by == NET_NONE ? lane : by};
    }
}

static bool has_host_lane(const struct search *search, uint32_t node, uint64_t lanes)
{
    bool has_one = false;
    for_each_lane(lane, lanes) has_one |= far_end(search, node, lane).node == NET_NONE;
    return has_one;
}

static enum clue judge(const struct search *search, const struct node *node, struct sighting seen)
{
    if (seen.is_blind || node->result->is_unaligned)
        return CLUE_BUSY;
    if (node->is_advancing) /* it acted just now, and asks who answered */
        return CLUE_DONE;
    if ((seen.was_at_work && seen.stopped != NEVER) || has_host_lane(search, node->id, seen.fell))
        return CLUE_DONE;
    if (seen.due != NEVER)
        return CLUE_DUE;
    if (seen.was_at_work || has_host_lane(search, node->id, seen.on))
        return CLUE_BUSY;
    return seen.is_busy || seen.stopped != NEVER ? CLUE_BRIEF : CLUE_NONE;
}

/* A call that began about then is no more than brief work, unless something had set it off. */
static void score_calls(struct search *search, uint64_t lanes, uint64_t fell)
{
    const struct builder *builder = search->builder;
    for_each_lane(lane, lanes)
    {
        const struct net_end far = far_end(search, search->origin->id, lane);
        if (far.node == NET_NONE) {
            search->scores[lane] = fell >> lane & 1 ? CLUE_CALL : CLUE_BUSY;
            continue;
        }
        const struct node *peer = &builder->nodes[far.node];
        struct interval reach = waker_reach(builder, search->origin, peer, search->time);
        reach.end = MAX(reach.end, search->time);
        const struct sighting seen =
            sighting_take(builder->graph->trace, far.node, search->time, reach);
        const uint64_t facing = UINT64_C(1) << lane_facing(lane, far);
        if (seen.on & facing && !peer->result->is_unaligned)
            search->scores[lane] =
                seen.was_on & facing || search->scores[lane] >= CLUE_BUSY ? CLUE_CALL : CLUE_BRIEF;
    }
}

static void score_sources(struct search *search, uint64_t lanes)
{
    const struct builder *builder = search->builder;
    follow(search, search->origin->id, lanes, NET_NONE);
    for (size_t i = 0; i < search->count; i++) {
        const struct visit visit = search->visits[i];
        const struct node *node = &builder->nodes[visit.node];
        const struct interval reach = waker_reach(builder, search->origin, node, search->time);
        if (reach.end < reach.start)
            continue;
        const struct sighting seen =
            sighting_take(builder->graph->trace, node->id, search->time, reach);
        const enum clue clue = judge(search, node, seen);
        search->scores[visit.lane] = MAX(search->scores[visit.lane], clue);
        if (clue < CLUE_BUSY && !node->is_advancing)
            follow(search, node->id, seen.on, visit.lane);
    }
}

/* Unknown if lanes to two nodes are equally good. */
static struct waker choose(const struct search *search, uint64_t lanes, int64_t *score)
{
    struct waker best = {WAKER_UNKNOWN, 0};
    uint32_t peer = NET_NONE;
    *score = -1;
    for_each_lane(lane, lanes)
    {
        const uint32_t far = far_end(search, search->origin->id, lane).node;
        if (search->scores[lane] > *score) {
            best = (struct waker){far == NET_NONE ? WAKER_HOST : WAKER_LANE, lane};
            peer = far;
            *score = search->scores[lane];
        } else if (search->scores[lane] == *score && far != peer) {
            best.kind = WAKER_UNKNOWN;
        }
    }
    return best;
}

/* A timer that was due may have been cancelled by a message, or may have ended an ALT. */
static struct waker weigh_timer(struct waker lane, int64_t clue, bool has_fallen, bool was_brief)
{
    if (clue >= CLUE_DONE)
        return lane;
    const bool is_open = has_fallen && (clue >= CLUE_BUSY || (clue == CLUE_BRIEF && was_brief));
    return (struct waker){is_open ? WAKER_UNKNOWN : WAKER_TIMER, 0};
}

struct waker waker_find(const struct builder *builder, const struct node *node, int64_t time,
                        uint64_t open, uint64_t fell)
{
    const int64_t since = builder->actors[node->id].time, blur = 2 * blur_of(node);
    const uint64_t lanes = fell ? fell : open;
    const bool knows_timers = node->tasks_known.start <= time && time <= node->tasks_known.end &&
                              node->tasks_known.start < node->tasks_known.end;
    struct interval near = around(time, blur);
    near.start = MAX(near.start, since);
    const bool was_due = sighting_take(builder->graph->trace, node->id, time, near).due != NEVER;
    if (!lanes) /* a sample can miss the lane, but a timer would be on record */
        return (struct waker){
            node->is_sampled && knows_timers && !was_due ? WAKER_UNKNOWN : WAKER_TIMER, 0};
    struct search search = {builder, node, time, .count = 0};
    int64_t clue;
    score_sources(&search, lanes);
    score_calls(&search, lanes, fell);
    const struct waker best = choose(&search, lanes, &clue);
    if (was_due)
        return weigh_timer(best, clue, fell, time - since <= 2 * blur);
    return fell || knows_timers || clue >= CLUE_DUE ? best : (struct waker){WAKER_UNKNOWN, 0};
}

static uint64_t final_lanes(const struct builder *builder, const struct node *node)
{
    return node->has_stopped ? 0
                             : ports_open(node) | run_final_lanes(builder->graph->run, node->facts);
}

/* Nothing came on any lane, so it is taken to wait for the one that leads to the last to act. */
static struct waker find_last_to_act(const struct builder *builder, const struct node *node)
{
    const uint64_t lanes = final_lanes(builder, node);
    struct search search = {builder, node, .count = 0};
    int64_t latest;
    if (!lanes || run_waits_for(builder->graph->run, node->facts, WAIT_TIMER))
        return (struct waker){WAKER_TIMER, 0};
    follow(&search, node->id, lanes, NET_NONE);
    for (size_t i = 0; i < search.count; i++) {
        const struct visit visit = search.visits[i];
        const struct node *other = &builder->nodes[visit.node];
        const bool is_asleep = run_waits_for(builder->graph->run, other->facts, WAIT_TIMER);
        search.scores[visit.lane] =
            MAX(search.scores[visit.lane],
                is_asleep || other->is_busy ? NEVER : builder->actors[visit.node].time);
        follow(&search, visit.node, final_lanes(builder, other), visit.lane);
    }
    return choose(&search, lanes, &latest);
}

/* An exact monitor shows no lane for an ALT, but a sender that is ready as the node wakes. */
static uint64_t find_offers(const struct builder *builder, const struct node *node, int64_t time)
{
    const struct run *run = builder->graph->run;
    uint64_t lanes = 0;
    for_each_link (link, link_index_used(&run->links, node->id, LINK_WIRE)) {
        const struct net_end far = lanes_far_end(run, node->id, link);
        if (far.node == NET_NONE)
            continue;
        const struct interval reach = waker_reach(builder, node, &builder->nodes[far.node], time);
        const struct sighting seen = sighting_take(builder->graph->trace, far.node, time, reach);
        if (seen.on >> LANE_OUTPUT(far.link) & 1 && seen.stirred != NEVER)
            lanes |= UINT64_C(1) << LANE_INPUT(link);
    }
    return lanes;
}

struct waker waker_find_last(const struct builder *builder, const struct node *node)
{
    const struct trace *trace = builder->graph->trace;
    const int64_t time = sighting_find_wake(trace, node->id, node->time);
    if (time == NEVER || node->time == builder->graph->run->duration)
        return find_last_to_act(builder, node);
    const struct sighting seen = sighting_take(trace, node->id, time, around(time, 0));
    if (node->is_sampled || seen.fell)
        return waker_find(builder, node, time, ports_open(node), seen.fell);
    return seen.due != NEVER ? (struct waker){WAKER_TIMER, 0}
                             : waker_find(builder, node, time, find_offers(builder, node, time), 0);
}
