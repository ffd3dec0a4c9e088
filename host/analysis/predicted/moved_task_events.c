/* They are made anew from the steps, since the task that woke another may now be the one to wait.
 */
#include "host/analysis/predicted/moved_task_events.h"

#include "host/trace/task_events.h"

#include <stdlib.h>

struct noted {
    struct task_event event;
    uint64_t order; /* within a moment */
};

struct gift {
    int64_t time;
    uint32_t group, task;
};

struct notes {
    struct moved_node *node;
    const struct event_graph *graph;
    ARRAY(struct noted) events;
    ARRAY(struct gift) gifts;
};

/* Within a moment, what follows from a step comes before what follows from a later one. What has no
 * step comes last. */
static void note(struct notes *notes, const struct step *step, struct task_event event)
{
    const uint64_t index = step ? (uint64_t)(step - notes->graph->steps) : UINT32_MAX;
    const uint64_t order = index << 32 | (uint32_t)notes->events.count;
    notes->node->failed |= !array_push(&notes->events, (struct noted){event, order});
}

/* The first two tries that time out give a poll's period. */
static void note_choice(struct notes *notes, const struct moved_call *call, uint32_t task,
                        bool polls)
{
    const struct slot slot = call->slot;
    const bool has_waited = slot.looks_from < slot.offered_at;
    const int64_t second_try = time_after(slot.looks_from, slot.period);
    if (polls && has_waited)
        note(notes, NULL, (struct task_event){slot.looks_from, TASK_TIMED_OUT, .task = task});
    if (polls && slot.period > 0 && second_try < MIN(slot.offered_at, slot.chosen_at))
        note(notes, NULL, (struct task_event){second_try, TASK_TIMED_OUT, .task = task});
    /* A pause after an offer that was there already must not pass for the time of its transfer. */
    const bool is_at_once = polls ? slot.period > 0 : !has_waited;
    note(notes, NULL,
         (struct task_event){slot.chosen_at, TASK_CHOSE, task, lane_link(call->lane),
                             (call->manner & ~TASK_CHOSE_AT_ONCE) |
                                 (is_at_once ? TASK_CHOSE_AT_ONCE : 0)});
}

static void note_call(struct notes *notes, const struct moved_call *call)
{
    const struct run *run = notes->graph->run;
    const uint32_t task = call->chain > 0 ? call->chain - 1 : 0;
    if (run->nodes.items[notes->node->id].tasks.count == 0)
        return;
    const struct run_task *facts = run_task_of(run, notes->node->id, task);
    if (call->chosen_at != RUN_UNKNOWN)
        note_choice(notes, call, task, facts->polls);
    if (call->chain > 0 && facts->kind == TASK_PROCESS)
        note(notes, NULL,
             (struct task_event){call->slot.start, TASK_CALLED, task, .subject = call->lane});
}

/* All the resources of one chooser count as one. */
static uint32_t group_of(const struct event_graph *graph, const struct step *step)
{
    const struct resource *resource = session_resource(graph, step);
    return resource ? resource->offers : step->argument;
}

static int by_time_and_group(const void *first, const void *second)
{
    const struct gift *a = first, *b = second;
    return a->time != b->time     ? ORDER(a->time, b->time)
           : a->group != b->group ? ORDER(a->group, b->group)
                                  : ORDER(a->task, b->task);
}

static void list_gifts(struct notes *notes)
{
    struct moved_node *node = notes->node;
    for (uint32_t chain = 1; chain < node->chain_count; chain++) {
        for (size_t i = 0; i < node->chains[chain].count; i++) {
            const struct time_point *point = &node->chains[chain].items[i];
            if (point->step->kind == STEP_RELEASE)
                node->failed |= !array_push(
                    &notes->gifts,
                    (struct gift){point->after, group_of(notes->graph, point->step), chain - 1});
        }
    }
    array_sort(&notes->gifts, by_time_and_group);
}

/* Another task of the node that gave just as that wait for a resource ended, or NET_NONE. */
static uint32_t find_giver(const struct notes *notes, const struct time_point *point, uint32_t task)
{
    const struct gift key = {point->after, group_of(notes->graph, point->step), 0};
    const struct gift *gifts = notes->gifts.items;
    size_t i;
    array_bisect(i, 0, notes->gifts.count, by_time_and_group(&gifts[i], &key) < 0);
    for (; i < notes->gifts.count && gifts[i].time == key.time && gifts[i].group == key.group; i++)
        if (gifts[i].task != task)
            return gifts[i].task;
    return NET_NONE;
}

static void note_resource(struct notes *notes, const struct time_point *point, uint32_t task,
                          int64_t runs_at)
{
    const struct step *step = point->step;
    if (step->argument < notes->graph->run->buses.count)
        return;
    const bool is_object = !session_resource(notes->graph, step);
    const uint32_t giver = step->kind == STEP_ACQUIRE && point->start < point->after
                               ? find_giver(notes, point, task)
                               : NET_NONE;
    const uint32_t object = step->argument % (UINT8_MAX + 1);
    if (giver != NET_NONE)
        note(notes, is_object ? NULL : step,
             (struct task_event){point->after, is_object ? TASK_SUPPLIED : TASK_WOKE, giver,
                                 .subject = task});
    if (is_object && step->kind == STEP_RELEASE)
        note(notes, step, (struct task_event){point->after, TASK_GAVE, task, .subject = object});
    else if (is_object)
        note(notes, giver != NET_NONE ? NULL : step,
             (struct task_event){runs_at, TASK_TOOK, task, .subject = object});
}

/* The two waits of a meeting on a channel lie side by side, and each is for the other's task. */
static const struct step *find_other_half(const struct event_graph *graph, const struct step *step)
{
    for (const struct step *other = step - 1;
         other <= step + 1 && other < graph->steps + graph->step_count; other += 2)
        if (other->kind == STEP_WAIT && other->cause == step->previous &&
            other->previous == step->cause)
            return other;
    return NULL;
}

static void note_wait(struct notes *notes, const struct time_point *point, uint32_t task)
{
    const struct event_graph *graph = notes->graph;
    const struct step *step = point->step;
    const struct graph_task *waker = &graph->tasks[graph->steps[step->cause].task];
    if (!step->cause || waker->node != notes->node->id || waker->index == NET_NONE ||
        waker->index == task)
        return;
    const struct step *other = find_other_half(graph, step);
    const int64_t waker_ready = replayed_end(notes->node->replayed, step->cause);
    if (point->start < waker_ready || (point->start == waker_ready && (!other || other < step)))
        note(notes, step,
             (struct task_event){point->after, other ? TASK_MET : TASK_WOKE, waker->index,
                                 .subject = task});
}

static void note_steps(struct notes *notes, uint32_t task)
{
    const time_map *map = &notes->node->chains[task + 1];
    for (size_t i = 1; i < map->count; i++) {
        const struct time_point *point = &map->items[i];
        size_t next = i + 1;
        while (next < map->count && map->items[next].step->kind == STEP_READY)
            next++;
        const int64_t runs_at = next < map->count ? map->items[next].start : point->after;
        if (point->step->kind == STEP_WAIT)
            note_wait(notes, point, task);
        else if (point->step->kind == STEP_ACQUIRE || point->step->kind == STEP_RELEASE)
            note_resource(notes, point, task, runs_at);
        else if (point->step->kind == STEP_SLEEP && point->start < point->after &&
                 next < map->count)
            note(notes, point->step,
                 (struct task_event){runs_at, TASK_DUE, task, .value = runs_at - point->after});
    }
}

/* They tell a period from a delay. Each has a sleep of no length, which may now have some. */
static void note_clock_readings(struct notes *notes)
{
    const struct moved_node *node = notes->node;
    const struct interval detail = notes->graph->detail;
    struct task_event_cursor cursor =
        trace_seek_task_event(notes->graph->trace, node->id, detail.start);
    for (struct task_event event;
         trace_next_task_event(&cursor, &event) && event.time < detail.end;) {
        if (event.kind != TASK_READ_CLOCK)
            continue;
        const time_map *map = &node->chains[moved_node_chain_at(node, event.task, event.time)];
        const struct moment moment = time_map_moment(map, event.time);
        size_t i = moment.first + 1;
        while (i < moment.end && map->items[i].step->kind != STEP_SLEEP)
            i++;
        event.time = i < moment.end ? map->items[i].start : time_map_end(map, event.time);
        note(notes, i < moment.end ? map->items[i].step : NULL, event);
    }
}

/* Its sleeps have no chains of their own. */
static void note_timers(struct notes *notes)
{
    const struct interval detail = notes->graph->detail;
    struct task_event_cursor cursor =
        trace_seek_task_event(notes->graph->trace, notes->node->id, detail.start);
    for (struct task_event event;
         trace_next_task_event(&cursor, &event) && event.time < detail.end;) {
        event.time = moved_node_move(notes->node, 0, (struct interval){event.time, event.time}).end;
        if (event.kind == TASK_DUE)
            note(notes, NULL, event);
    }
}

static int by_time(const void *first, const void *second)
{
    const struct noted *a = first, *b = second;
    return a->event.time != b->event.time ? ORDER(a->event.time, b->event.time)
                                          : ORDER(a->order, b->order);
}

void moved_task_events_write(struct moved_node *node)
{
    const struct event_graph *graph = node->replayed->graph;
    const struct interval known =
        interval_meet(trace_task_events_known(graph->trace, node->id), graph->detail);
    if (known.start >= known.end)
        return;
    struct notes notes = {node, .graph = graph};
    list_gifts(&notes);
    note_clock_readings(&notes);
    if (graph->nodes[node->id].is_pooled)
        note_timers(&notes);
    for (uint32_t task = 0; task + 1 < node->chain_count; task++)
        note_steps(&notes, task);
    for (size_t i = 0; i < node->calls.count; i++)
        note_call(&notes, &node->calls.items[i]);
    array_sort(&notes.events, by_time);
    trace_write_task_events_known(node->writer, node->id, node->replayed->detail.start,
                                  node->replayed->detail.end);
    for (size_t i = 0; i < notes.events.count; i++)
        trace_write_task_event(node->writer, node->id, &notes.events.items[i].event);
    free(notes.events.items);
    free(notes.gifts.items);
}
