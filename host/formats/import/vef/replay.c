/* Gives a .vef its times, on a network with one latency, one bandwidth and no contention.
 * So tasks may be advanced in any order, each until it needs what has not happened yet. */
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "host/formats/import/reader.h"
#include "host/formats/import/vef/script.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct task {
    uint32_t step; /* its next, or ID_ABSENT */
    int64_t now;
    bool is_queued, has_joined;
};

struct timing {
    bool is_done, is_taken;
    int64_t start, end;
    int64_t asked; /* when the receiver began to wait, if it is taken */
};

struct arrivals {
    size_t count;
    int64_t latest;
    uint32_t missing_member; /* plus 1, once looked for */
};

struct replay {
    struct script script;
    struct trace_builder *builder;
    const char *path;
    int64_t latency_ns, bits_per_second;
    struct task *tasks;
    struct timing *timings;    /* of each step */
    struct arrivals *arrivals; /* of each collective */
    ARRAY(uint32_t) queue;
    uint32_t sending, receiving, collective; /* states */
};

/* Saturates at the limit, which the reader then reports. */
static int64_t later(int64_t time, int64_t by)
{
    return MIN(time + MIN(by, BUILDER_LATEST_TIME), BUILDER_LATEST_TIME);
}

static int64_t time_to_send(const struct replay *replay, int64_t bytes)
{
    return llround(fmin((double)bytes * 8 * NS_PER_S / (double)replay->bits_per_second, 0x1p61));
}

static int64_t arrival(const struct replay *replay, uint32_t index)
{
    const struct step *step = &replay->script.steps.items[index];
    return later(replay->timings[index].end, step->task == step->target ? 0 : replay->latency_ns);
}

static void wake(struct replay *replay, uint32_t id)
{
    if (!replay->tasks[id].is_queued)
        replay->builder->failed |= !array_push(&replay->queue, id);
    replay->tasks[id].is_queued = true;
}

static void spend(struct replay *replay, uint32_t id, int64_t until, uint32_t state)
{
    struct task *task = &replay->tasks[id];
    if (until <= task->now)
        return;
    build_span(replay->builder, id, task->now, until, state);
    task->now = until;
}

/* ID_ABSENT if the file has no such step for this task. */
static uint32_t awaited_step(const struct script *script, const struct step *step)
{
    const uint32_t index =
        step->dependency != AFTER_COLLECTIVE
            ? id_map_get(&script->messages, (uint64_t)step->awaited)
        : step->awaited == (uint32_t)step->awaited
            ? id_map_get(&script->parts, id_pair(step->task, (uint32_t)step->awaited))
            : ID_ABSENT;
    if (index >= script->steps.count)
        return ID_ABSENT;
    const struct step *awaited = &script->steps.items[index];
    const uint32_t owner = step->dependency == AFTER_RECEIVE ? awaited->target : awaited->task;
    return owner == step->task ? index : ID_ABSENT;
}

/* Waits and computes up to the step's start. False if it cannot yet. */
static bool prepare(struct replay *replay, const struct step *step)
{
    int64_t met = 0;
    if (step->dependency != AFTER_NOTHING) {
        const uint32_t index = awaited_step(&replay->script, step);
        if (index == ID_ABSENT || !replay->timings[index].is_done)
            return false;
        struct timing *timing = &replay->timings[index];
        met = step->dependency == AFTER_RECEIVE ? arrival(replay, index) : timing->end;
        if (step->dependency == AFTER_RECEIVE && !timing->is_taken) {
            timing->is_taken = true;
            timing->asked = replay->tasks[step->task].now;
        }
    }
    spend(replay, step->task, met, replay->receiving);
    spend(replay, step->task, later(met, step->delay_ns), SPAN_RUNNING);
    return true;
}

static void complete(struct replay *replay, uint32_t id, int64_t end, uint32_t state)
{
    struct task *task = &replay->tasks[id];
    replay->timings[task->step] = (struct timing){true, .start = task->now, .end = end};
    spend(replay, id, end, state);
    task->step = replay->script.steps.items[task->step].next;
    task->has_joined = false;
}

/* The members leave together, after a latency for each doubling of their number and the time to
 * send the largest part. */
static void join(struct replay *replay, const struct step *step)
{
    const struct collective *collective = &replay->script.collectives.items[step->target];
    const struct communicator *comm = &replay->script.comms.items[collective->comm];
    struct arrivals *arrivals = &replay->arrivals[step->target];
    replay->tasks[step->task].has_joined = true;
    arrivals->latest = MAX(arrivals->latest, replay->tasks[step->task].now);
    if (++arrivals->count < comm->count)
        return;
    int64_t end = later(arrivals->latest, time_to_send(replay, collective->most_bytes));
    for (size_t reached = 1; reached < comm->count; reached *= 2)
        end = later(end, replay->latency_ns);
    for (size_t i = comm->first; i < comm->first + comm->count; i++) {
        complete(replay, replay->script.members.items[i], end, replay->collective);
        wake(replay, replay->script.members.items[i]);
    }
}

static void advance(struct replay *replay, struct task *task)
{
    while (task->step != ID_ABSENT && !task->has_joined) {
        const struct step *step = &replay->script.steps.items[task->step];
        if (!prepare(replay, step))
            return;
        if (step->is_collective) {
            join(replay, step);
        } else {
            complete(replay, step->task, later(task->now, time_to_send(replay, step->bytes)),
                     replay->sending);
            wake(replay, step->target);
        }
    }
}

static void add_event(struct replay *replay, uint32_t index)
{
    const struct step *step = &replay->script.steps.items[index];
    const struct timing *timing = &replay->timings[index];
    struct event own = {.start = timing->start, .end = timing->end, .value = step->bytes};
    if (step->is_collective) {
        const struct phrase name = phrase("collective %" PRIu32, step->operation);
        own.kind = EVENT_COLLECTIVE;
        own.name = names_add(&replay->builder->run.texts, name.text);
        own.channel = replay->script.collectives.items[step->target].comm;
        own.serial = replay->script.collectives.items[step->target].id;
        build_event(replay->builder, step->task, &own);
    } else if (step->bytes > 0) {
        struct event receive = {.flags = timing->is_taken ? 0 : EVENT_NONBLOCKING,
                                .start = timing->is_taken ? timing->asked : arrival(replay, index),
                                .value = step->bytes};
        receive.end = MAX(receive.start, arrival(replay, index));
        own.flags = EVENT_NONBLOCKING;
        build_message(replay->builder, step->task, step->target, own, receive);
    }
}

/* The first member that never joined. */
static uint32_t missing_member(struct replay *replay, uint32_t collective)
{
    const struct script *script = &replay->script;
    const struct communicator *comm =
        &script->comms.items[script->collectives.items[collective].comm];
    uint32_t *found = &replay->arrivals[collective].missing_member;
    for (size_t i = comm->first; !*found && i < comm->first + comm->count; i++) {
        const struct task *task = &replay->tasks[script->members.items[i]];
        if (!task->has_joined || script->steps.items[task->step].target != collective)
            *found = script->members.items[i] + 1;
    }
    return *found - 1;
}

static struct run_wait final_wait(struct replay *replay, const struct task *task)
{
    const struct step *step = &replay->script.steps.items[task->step];
    struct run_wait wait = {WAIT_FOREVER, .link = NET_NONE, .peer = NET_NONE};
    if (task->has_joined) {
        wait.kind = WAIT_COLLECTIVE;
        wait.peer = missing_member(replay, step->target);
    } else if (step->dependency == AFTER_RECEIVE) {
        const uint32_t index = awaited_step(&replay->script, step);
        wait.kind = WAIT_RECEIVE;
        wait.peer = index == ID_ABSENT ? NET_NONE : replay->script.steps.items[index].task;
    }
    const struct phrase source = phrase("%s:%" PRIu32, path_name(replay->path), step->line);
    wait.source = names_keep(&replay->builder->run.texts, source.text);
    return wait;
}

static void describe_ends(struct replay *replay)
{
    struct trace_builder *builder = replay->builder;
    size_t unmet = 0;
    const char *first = "";
    for (uint32_t id = 0; id < replay->script.task_count; id++) {
        const struct task *task = &replay->tasks[id];
        struct run_node *node = &builder->run.nodes.items[id];
        node->since = task->now;
        build_span(builder, id, task->now, builder->run.duration,
                   replay->script.is_cut ? SPAN_UNKNOWN : SPAN_IDLE);
        if (replay->script.is_cut) {
            node->status = NODE_RUNNING;
            node->reason = "the file is cut short";
        } else if (task->step != ID_ABSENT) {
            const struct run_wait wait = final_wait(replay, task);
            node->status = NODE_BLOCKED;
            node->first_wait = builder->run.waits.count;
            node->wait_count = 1;
            builder->failed |= !array_push(&builder->run.waits, wait);
            if (wait.peer == NET_NONE && unmet++ == 0)
                first = wait.source;
        }
    }
    if (unmet)
        build_note(builder,
                   "%s depends on something that its task never receives or has not done (%zu "
                   "such line%s), so the task is blocked there",
                   first, unmet, plural(unmet));
}

static bool begin(struct replay *replay, struct error *error)
{
    struct script *script = &replay->script;
    replay->tasks = calloc(script->task_count, sizeof *replay->tasks);
    replay->timings = calloc(script->steps.count + 1, sizeof *replay->timings);
    replay->arrivals = calloc(script->collectives.count + 1, sizeof *replay->arrivals);
    if (!replay->tasks || !replay->timings || !replay->arrivals)
        return fail_memory(error);
    replay->sending = build_add_state(replay->builder, "send", false, NET_NONE);
    replay->receiving = build_add_state(replay->builder, "receive", false, NET_NONE);
    replay->collective = build_add_state(replay->builder, "collective", false, NET_NONE);
    for (uint32_t id = 0; id < script->task_count; id++) {
        if (build_add_node(replay->builder, phrase("task %" PRIu32, id).text, error) == NET_NONE)
            return false;
        replay->tasks[id].step = ID_ABSENT;
        wake(replay, id);
    }
    for (size_t i = script->steps.count; i-- > 0;) {
        struct step *step = &script->steps.items[i];
        step->next = replay->tasks[step->task].step;
        replay->tasks[step->task].step = (uint32_t)i;
    }
    return true;
}

static bool play(struct replay *replay, struct error *error)
{
    while (replay->queue.count > 0) {
        struct task *task = &replay->tasks[replay->queue.items[--replay->queue.count]];
        advance(replay, task);
        task->is_queued = false;
    }
    for (uint32_t i = 0; i < replay->script.steps.count; i++)
        if (replay->timings[i].is_done)
            add_event(replay, i);
    if (replay->builder->run.duration >= BUILDER_LATEST_TIME)
        return fail(error,
                    "%s would last over 70 years; check its clock, --latency and --bandwidth",
                    replay->path);
    const struct phrase note =
        phrase("times come from a replay with a latency of %s and %g Gbit/s; change them with "
               "--latency and --bandwidth",
               format_time(replay->latency_ns).text, (double)replay->bits_per_second / 1e9);
    struct run *run = &replay->builder->run;
    replay->builder->failed |= !array_push(&run->notes, names_keep(&run->texts, note.text));
    describe_ends(replay);
    return true;
}

static bool read_vef(struct trace_builder *builder, const char *path,
                     const struct read_options *options, struct error *error)
{
    const bool has_network = options->latency_ns || options->bits_per_second;
    struct replay replay = {.builder = builder,
                            .path = path,
                            .latency_ns = has_network ? options->latency_ns : REPLAY_LATENCY_NS,
                            .bits_per_second = options->bits_per_second ? options->bits_per_second
                                                                        : REPLAY_BANDWIDTH};
    const bool ok = vef_script_read(&replay.script, path, builder, options->progress, error) &&
                    begin(&replay, error) && play(&replay, error);
    vef_script_free(&replay.script);
    free(replay.tasks);
    free(replay.timings);
    free(replay.arrivals);
    free(replay.queue.items);
    return ok;
}

static bool recognises(const char *path, const char *head)
{
    (void)path;
    return strncmp(head, "VEF3 ", 5) == 0;
}

const struct reader vef_reader = {
    "VEF", "NAME.vef, replayed with --latency and --bandwidth", {".vef"}, recognises, read_vef};
