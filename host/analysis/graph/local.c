#include "host/analysis/graph/local.h"

#include "host/analysis/graph/actors.h"
#include "host/analysis/graph/choices.h"
#include "host/analysis/graph/ports.h"

#define FEWEST_ROUNDS 8

static uint32_t wait_for(struct builder *builder, struct actor *actor, uint32_t cause)
{
    return actor_wait(builder, actor,
                      (struct new_step){actor->node->time, .cause = cause, .kind = STEP_WAIT});
}

/* A task that has long gone round a loop on its own, and reports within one round of being waited
 * for, was most likely told to stop by a flag. It would not have held the other up. */
static bool has_stopped_on_request(const struct actor *actor, const struct actor *waiter)
{
    return !actor->has_peers && actor->turns >= FEWEST_ROUNDS &&
           actor->node->time - waiter->time <= actor->longest_period;
}

/* The logs do not tell which of the two sends, unless one has chosen the other. */
static void meet(struct builder *builder, struct actor *arriving, struct actor *waiting)
{
    actor_resume(builder, arriving);
    actor_count_act(builder, waiting);
    const uint32_t offer = waiting->last;
    const bool is_chosen = arriving->session.chosen == 1 + TASK_CHOSE_LOCAL;
    const struct meeting own = is_chosen ? choice_make(builder, arriving, waiting)
                                         : choice_follow(arriving, waiting, true);
    const struct meeting other = choice_follow(waiting, arriving, true);
    const struct meeting meeting = own.resources ? own : other;
    const bool does_arriving_send = own.resources && own.is_answer;
    if (is_chosen)
        choice_notice(builder, arriving, offer, meeting);
    actor_count_act(builder, arriving);
    const uint32_t arrival = actor_point(builder, arriving);
    if (meeting.resources) {
        meeting_meet(
            builder,
            &(struct lane_call){.meeting = meeting, .owner = arriving, .has_input = is_chosen},
            does_arriving_send, offer);
        meeting_meet(builder, &(struct lane_call){.meeting = meeting, .owner = waiting},
                     !does_arriving_send, arrival);
    } else if (has_stopped_on_request(arriving, waiting)) {
        actor_add(builder, waiting, (struct new_step){arriving->time, .kind = STEP_SLEEP});
        return;
    } else {
        wait_for(builder, arriving, offer);
        wait_for(builder, waiting, arrival);
    }
    arriving->has_peers = waiting->has_peers = true;
}

static uint32_t wake(struct builder *builder, struct actor *waker, struct actor *woken)
{
    const uint32_t cause = actor_point(builder, waker);
    actor_end_poll(builder, woken, cause);
    return wait_for(builder, woken, cause);
}

static struct object_use *find_object(struct builder *builder, const struct node *node,
                                      uint32_t number)
{
    const uint64_t id = (uint64_t)node->id << 32 | number;
    if (id_map_get(&builder->objects, id) == ID_ABSENT) {
        const struct object_use use = {
            .resource =
                builder_add_resource(builder, (struct resource){.is_free = true, .is_used = true})};
        builder_check_memory(
            builder, id_map_set(&builder->objects, id, (uint32_t)builder->object_uses.count) &&
                         array_push(&builder->object_uses, use));
    }
    return builder->failed ? NULL : &builder->object_uses.items[id_map_get(&builder->objects, id)];
}

/* What is taken before it was given, as a lock is, was there from the start. */
static void take(struct builder *builder, struct actor *actor, struct object_use *use)
{
    struct resource *resource = &builder->graph->resources.items[use->resource];
    const uint32_t supplied = actor->supplied;
    actor->supplied = 0;
    if (use->count > 0)
        use->count--;
    else
        resource->count++;
    if (supplied) {
        /* It had to wait, so any older gift that seems to be left was lost, as signals can be. */
        resource->is_free &=
            use->count == 0 || use->stocked_at >= end_of(builder, supplied) - WAKING_TIME;
        step_at(builder, supplied)->kind = STEP_ACQUIRE;
        step_at(builder, supplied)->argument = use->resource;
        return;
    }
    actor_resume(builder, actor);
    actor_end_poll(builder, actor, use->last_gift);
    actor_wait(builder, actor,
               (struct new_step){actor->node->time, .cause = use->last_gift, .kind = STEP_ACQUIRE,
                                 .argument = use->resource});
}

static void use_object(struct builder *builder, struct actor *actor, const struct task_event *event)
{
    struct object_use *use = find_object(builder, actor->node, event->subject);
    if (!use)
        return;
    if (event->kind == TASK_TOOK) {
        take(builder, actor, use);
        actor->has_peers |= actor->held_object != 0;
        actor->held_object = event->subject + 1;
        return;
    }
    /* To give back what it took is to use a lock, which ties it to nobody's pace. */
    actor->has_peers |= actor->held_object != event->subject + 1;
    actor->held_object = 0;
    actor_resume(builder, actor);
    actor_count_act(builder, actor);
    use->last_gift = actor_point(builder, actor);
    use->stocked_at = use->count++ == 0 ? actor->time : use->stocked_at;
    actor_release(builder, actor, use->resource);
}

static bool has_just_woken(const struct actor *actor)
{
    return actor->gap.from && actor->gap.work <= WAKING_TIME;
}

static void measure_try(struct actor *actor)
{
    actor->poll_period = actor->node->time - actor->first_try.at;
    actor->poll_work = actor->poll.work - actor->first_try.work;
    actor->polls_busily =
        !actor->poll.was_due && actor->poll.slept == actor->first_try.slept && actor->poll_work > 0;
}

/* The pause before it was the first try, unless the tries turn out to take no time. */
static void time_out(struct actor *actor)
{
    struct poll *poll = &actor->poll;
    const int64_t now = actor->node->time;
    if (poll->from && poll->is_logged) {
        if (poll->tries++ == 1)
            measure_try(actor);
        return;
    }
    *poll = has_just_woken(actor) ? actor->gap : (struct poll){.from = actor->last};
    poll->tries = 1;
    poll->is_logged = true;
    poll->was_due = false;
    actor->first_try = (struct first_try){actor->last, now, poll->slept, poll->work};
}

static void choose(struct actor *actor, const struct task_event *event)
{
    struct poll *poll = &actor->poll;
    const bool is_at_once = event->value & TASK_CHOSE_AT_ONCE;
    if (!poll->from || !poll->is_logged) {
        const bool has_waited = has_just_woken(actor) && !actor->gap.was_due && !is_at_once;
        *poll = has_waited ? actor->gap : (struct poll){.from = actor->last};
    } else if (is_at_once) {
        if (poll->tries < 2)
            measure_try(actor);
        poll->from = actor->first_try.step;
        poll->slept -= actor->first_try.slept;
    }
    actor->session.manner = (uint32_t)event->value;
    actor->session.chosen = 1 + event->subject;
    actor->session.chosen_at = actor->node->time;
}

static void apply_to_poll(struct builder *builder, struct actor *actor,
                          const struct task_event *event)
{
    actor_resume(builder, actor);
    if (event->kind == TASK_TIMED_OUT)
        time_out(actor);
    else if (event->kind == TASK_CHOSE)
        choose(actor, event);
    else
        actor->poll.from = 0;
    actor_run(builder, actor);
}

static bool is_process(const struct builder *builder, const struct actor *actor,
                       const struct task_event *event)
{
    return run_task_of(builder->graph->run, actor->node->id, event->task)->kind == TASK_PROCESS;
}

static void fall_due(struct builder *builder, struct actor *actor, const struct task_event *event)
{
    struct node *node = actor->node;
    if (node->running == actor && node->result->is_pooled) /* so this is not what woke it */
        return;
    if (node->running != actor)
        actor_sleep(builder, actor, MIN(event->time - event->value, node->time));
    if (is_process(builder, actor, event))
        actor_run(builder, actor); /* it says so only once it has the processor */
    actor->gap.was_due = actor->poll.was_due = true;
}

/* A turn is one round, however often it reads the clock. */
static void read_clock(struct builder *builder, struct actor *actor, bool is_first)
{
    actor_run(builder, actor);
    if (is_first)
        actor_add(builder, actor, (struct new_step){.kind = STEP_SLEEP, .argument = SLEEP_NEVER});
    actor_run(builder, actor);
    actor->has_read_clock = true;
    actor->read_clock_at = actor->time;
}

static void apply_to_other(struct builder *builder, struct actor *actor,
                           const struct task_event *event)
{
    struct actor *other = node_actor(builder, actor->node, event->subject);
    if (other == actor || other->task == actor->node->id)
        return;
    if (event->kind == TASK_MET)
        meet(builder, actor, other);
    else
        other->supplied = wake(builder, actor, other) * (event->kind == TASK_SUPPLIED);
}

void local_apply(struct builder *builder, struct node *node, const struct task_event *event)
{
    struct actor *actor = node_actor(builder, node, event->task);
    const bool has_own_chain = actor->task != node->id;
    if (event->kind == TASK_TIMED_OUT || event->kind == TASK_CHOSE || event->kind == TASK_GAVE_UP)
        apply_to_poll(builder, actor, event);
    else if (event->kind == TASK_READ_CLOCK)
        read_clock(builder, actor, event->subject == 0);
    else if (has_own_chain && event->kind == TASK_RAN)
        actor_run(builder, actor);
    else if (event->kind == TASK_DUE && (has_own_chain || is_process(builder, actor, event)))
        fall_due(builder, actor, event);
    else if (has_own_chain && (event->kind == TASK_GAVE || event->kind == TASK_TOOK))
        use_object(builder, actor, event);
    else if (has_own_chain)
        apply_to_other(builder, actor, event);
}

void local_split(struct builder *builder, struct node *node, bool is_split)
{
    struct actor *whole = &builder->actors[node->id];
    node_end_work(builder, node);
    if (is_split)
        actor_point(builder, whole);
    node->is_split = true;
    node->running = node->last_runner = NULL;
    for (uint32_t i = 0; i < node->facts->tasks.count; i++) {
        struct actor *part = node_actor(builder, node, i);
        struct actor *from = is_split ? whole : part, *to = is_split ? part : whole;
        if (part != whole)
            actor_add(builder, to,
                      (struct new_step){is_split ? node->time : from->time, .cause = from->last,
                                        .kind = STEP_WAIT});
        from->open_calls = 0;
    }
    if (!is_split) /* from the last that did anything; one that has long been idle is no limit */
        actor_add(builder, whole, (struct new_step){node->time, .kind = STEP_SLEEP});
    node->is_split = is_split;
    for_each_port(lane, node)
    {
        lane->caller = NULL;
        if (lane->is_open) {
            lane->now.owner = port_user(builder, node, lane->number);
            lane->now.owner->open_calls++;
        }
    }
}
