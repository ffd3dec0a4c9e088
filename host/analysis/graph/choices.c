#include "host/analysis/graph/choices.h"

#include "host/analysis/graph/actors.h"

static uint32_t key_of(const struct actor *chooser, const struct actor *peer)
{
    return peer->node == chooser->node ? peer->task : peer->node->id;
}

struct meeting choice_open(struct builder *builder, struct actor *chooser, const struct actor *peer,
                           bool is_on_bus)
{
    struct session *session = &chooser->session;
    const uint64_t id = (uint64_t)chooser->task << 32 | key_of(chooser, peer);
    if (!session->offers)
        session->offers = builder_add_resource(
            builder, (struct resource){.offers = (uint32_t)builder->graph->resources.count,
                                       .is_in_order_of_arrival = is_on_bus});
    uint32_t first = id_map_get(&builder->peers, id);
    if (first == ID_ABSENT) {
        first = (uint32_t)builder->graph->resources.count;
        for (uint32_t i = 0; i < PEER_RESOURCES; i++)
            builder_add_resource(builder,
                                 (struct resource){.offers = session->offers,
                                                   .place = i,
                                                   .is_free = i >= PLACE_OF_DONE,
                                                   .is_local = peer->node == chooser->node});
        builder_check_memory(builder, id_map_set(&builder->peers, id, first));
        session->peer_count++;
    }
    session->peer = key_of(chooser, peer);
    session->resources = first;
    return (struct meeting){first, .offers = session->offers};
}

struct meeting choice_follow(struct actor *chooser, const struct actor *peer, bool is_send)
{
    struct session *session = &chooser->session;
    if (session->resources && session->peer != key_of(chooser, peer))
        session->resources = 0;
    return (struct meeting){session->resources, .is_answer = is_send};
}

static struct new_step use(struct meeting meeting, uint32_t place, bool is_sender,
                           enum step_kind kind)
{
    return (struct new_step){.kind = kind,
                             .argument = meeting.resources + place + meeting.is_answer,
                             .peer = is_sender == meeting.is_answer ? PEER_CHOSEN : PEER_AS_IT_WAS};
}

static struct new_step offer_step(struct meeting meeting, bool is_sender)
{
    const enum step_kind kind = is_sender ? STEP_RELEASE : STEP_ACQUIRE;
    return meeting.offers
               ? (struct new_step){.kind = kind,
                                   .argument = meeting.offers,
                                   .offerer = meeting.resources,
                                   .peer = meeting.is_in_round && !is_sender ? PEER_UNHEARD
                                                                             : PEER_AS_IT_WAS}
               : use(meeting, PLACE_OF_OFFER, is_sender, kind);
}

static void await(struct builder *builder, struct actor *actor, struct new_step step,
                  uint32_t cause, int64_t latest)
{
    step.end = MIN(end_of(builder, cause), latest);
    step.cause = cause;
    actor_wait(builder, actor, step);
}

void meeting_meet(struct builder *builder, const struct lane_call *call, bool is_sender,
                  uint32_t cause)
{
    struct actor *actor = call->owner;
    const struct new_step offer = offer_step(call->meeting, is_sender);
    if (is_sender) {
        actor_add(builder, actor, offer);
        await(builder, actor, use(call->meeting, PLACE_OF_ACCEPTANCE, true, STEP_ACQUIRE), cause,
              actor->node->time);
        return;
    }
    if (!call->has_input)
        await(builder, actor, offer, cause, actor->node->time);
    actor_add(builder, actor, use(call->meeting, PLACE_OF_ACCEPTANCE, false, STEP_RELEASE));
}

void meeting_transfer(struct builder *builder, struct actor *actor, struct meeting meeting,
                      bool is_sender, bool sets_length, uint32_t latency)
{
    struct new_step done =
        use(meeting, PLACE_OF_DONE, is_sender, sets_length ? STEP_RELEASE : STEP_ACQUIRE);
    done.end = actor->node->time;
    if (sets_length)
        actor_wait(builder, actor,
                   (struct new_step){done.end, .kind = STEP_WAIT, .latency = latency});
    actor_wait(builder, actor, done);
}

uint32_t meeting_take_answer(struct builder *builder, struct meeting meeting, struct new_step place)
{
    const struct new_step steps[] = {offer_step(meeting, false),
                                     use(meeting, PLACE_OF_ACCEPTANCE, false, STEP_RELEASE),
                                     use(meeting, PLACE_OF_DONE, false, STEP_RELEASE)};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        place.kind = steps[i].kind;
        place.argument = steps[i].argument;
        place.previous = builder_add_step(builder, place);
        place.cause = 0;
    }
    return place.previous;
}

void meeting_arrive(struct builder *builder, struct meeting meeting, uint32_t arrival)
{
    const struct new_step steps[] = {offer_step(meeting, true),
                                     use(meeting, PLACE_OF_DONE, true, STEP_RELEASE)};
    for (size_t i = 0; meeting.resources && i < COUNT_OF(steps); i++) {
        struct new_step step = steps[i];
        step.end = end_of(builder, step.cause = arrival);
        builder_add_step(builder, step);
    }
}

void meeting_stand_in(struct builder *builder, struct meeting meeting, uint32_t post)
{
    struct new_step steps[] = {offer_step(meeting, true),
                               use(meeting, PLACE_OF_ACCEPTANCE, true, STEP_ACQUIRE),
                               use(meeting, PLACE_OF_DONE, true, STEP_RELEASE)};
    steps[0].cause = post;
    for (uint32_t i = 0, previous = 0; i < COUNT_OF(steps); i++) {
        steps[i].end = end_of(builder, post);
        steps[i].previous = previous;
        previous = builder_add_step(builder, steps[i]);
    }
}

/* Where the tries were a steady time apart, the offer was noticed at the first try after it. */
static void add_wait_to_notice(struct builder *builder, struct actor *chooser, struct poll poll,
                               uint32_t start)
{
    const int64_t noticed = chooser->session.chosen_at, length = noticed - end_of(builder, start);
    const int64_t period = chooser->session.manner & TASK_CHOSE_AT_ONCE ? chooser->poll_period : 0;
    if (period > 0 && (poll.is_logged || length == 0)) {
        const int64_t tries = (length + period / 2) / period;
        const bool takes_turns = chooser->polls_busily && chooser->node->is_split;
        const int64_t apart = takes_turns ? chooser->poll_work
                              : tries > 0 ? length / tries
                                          : period;
        builder->graph->has_busy_polls |= takes_turns;
        actor_add(builder, chooser,
                  (struct new_step){noticed, apart, .cause = start, .kind = STEP_POLL,
                                    .argument = latency_of(chooser->poll_work)});
    } else if (noticed > chooser->time) {
        actor_add(
            builder, chooser,
            (struct new_step){noticed, .kind = chooser->node->is_split ? STEP_READY : STEP_SLEEP});
    }
}

struct meeting choice_make(struct builder *builder, struct actor *receiver,
                           const struct actor *peer)
{
    const struct session *session = &receiver->session;
    if (!(session->manner & (TASK_CHOSE_AMONG_SEVERAL | TASK_CHOSE_AMONG_THE_REST)))
        return choice_follow(receiver, peer, false);
    struct meeting meeting = choice_open(builder, receiver, peer, false);
    meeting.is_in_round = session->manner & TASK_CHOSE_AMONG_THE_REST;
    return meeting;
}

void choice_notice(struct builder *builder, struct actor *receiver, uint32_t offer,
                   struct meeting meeting)
{
    const int64_t slack = slack_between(
        receiver->node, &builder->nodes[graph_node_of(builder->graph, step_at(builder, offer))]);
    struct session *session = &receiver->session;
    struct node *node = receiver->node;
    struct poll poll = receiver->poll;
    /* A task that is alone would have woken at once, so it was asleep if the offer is older. */
    if (!poll.is_logged && !node->is_split &&
        session->chosen_at - end_of(builder, offer) > WAKING_TIME + slack)
        poll.from = 0;
    const struct step *last = step_at(builder, receiver->last);
    const uint32_t phase = last->kind == STEP_WORK ? last->argument : 0;
    const int64_t now = receiver->time;
    actor_undo_poll(builder, receiver, poll);
    const uint32_t start = receiver->last;
    session->chosen = 0;
    session->chosen_at = CLAMP(session->chosen_at, receiver->time, now);
    await(builder, receiver,
          meeting.resources ? offer_step(meeting, false) : (struct new_step){.kind = STEP_WAIT},
          offer, session->chosen_at);
    add_wait_to_notice(builder, receiver, poll, start);
    node_claim(node, TIME_SLEEP, 0, now);
    if (now > receiver->time || node->is_split)
        actor_add(builder, receiver, (struct new_step){now, .kind = STEP_WORK, .argument = phase});
}

void choices_judge(struct builder *builder)
{
    struct resource *resources = builder->graph->resources.items;
    for (uint32_t task = 0; task < builder->graph->task_count; task++) {
        const struct session *session = &builder->actors[task].session;
        if (session->peer_count > 1) {
            resources[session->offers].is_a_choice = resources[session->offers].is_free = true;
        }
    }
    for (struct resource *own = resources; own < resources + builder->graph->resources.count;
         own++) {
        if (own->offers && own->place < PLACE_OF_DONE) {
            own->is_a_choice = resources[own->offers].is_a_choice;
            own->is_free = resources[own->offers].is_free;
        }
    }
}
