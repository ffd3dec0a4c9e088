/* Gives a .vef its times, on a network with one latency, one bandwidth and no contention.
 * So tasks may be advanced in any order, each until it needs what has not happened yet. */
#include "base/file.h"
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

struct outcome {
    bool is_done, is_taken;
    int64_t start, end;
    int64_t asked; /* when the receiver began to wait, if it is taken */
};

struct attendance {
    size_t count;
    int64_t latest;
    uint32_t absentee; /* plus 1, once looked for */
};

struct replay {
    struct script script;
    struct draft *draft;
    const char *path;
    int64_t latency_ns, bits_per_second;
    struct task *tasks;
    struct outcome *outcomes;       /* of each step */
    struct attendance *attendances; /* of each meeting */
    ARRAY(uint32_t) queue;
    uint32_t sending, receiving, meeting; /* states */
};

/* It sticks at the limit, which the reader then reports. */
static int64_t later(int64_t time, int64_t by)
{
    return MIN(time + MIN(by, DRAFT_LATEST_TIME), DRAFT_LATEST_TIME);
}

static int64_t time_to_send(const struct replay *replay, int64_t bytes)
{
    return llround(fmin((double)bytes * 8 * NS_PER_S / (double)replay->bits_per_second, 0x1p61));
}

static int64_t arrival(const struct replay *replay, uint32_t index)
{
    const struct step *step = &replay->script.steps.items[index];
    return later(replay->outcomes[index].end, step->task == step->target ? 0 : replay->latency_ns);
}

static void wake(struct replay *replay, uint32_t id)
{
    if (!replay->tasks[id].is_queued)
        replay->draft->failed |= !array_push(&replay->queue, id);
    replay->tasks[id].is_queued = true;
}

static void spend(struct replay *replay, uint32_t id, int64_t until, uint32_t state)
{
    struct task *task = &replay->tasks[id];
    if (until <= task->now)
        return;
    draft_span(replay->draft, id, task->now, until, state);
    task->now = until;
}

/* ID_ABSENT if the file has no such step for this task. */
static uint32_t awaited_step(const struct script *script, const struct step *step)
{
    const uint32_t index =
        step->dependency != AFTER_COLLECTIVE
            ? id_table_get(&script->messages, (uint64_t)step->awaited)
        : step->awaited == (uint32_t)step->awaited
            ? id_table_get(&script->parts, id_pair(step->task, (uint32_t)step->awaited))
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
        if (index == ID_ABSENT || !replay->outcomes[index].is_done)
            return false;
        struct outcome *outcome = &replay->outcomes[index];
        met = step->dependency == AFTER_RECEIVE ? arrival(replay, index) : outcome->end;
        if (step->dependency == AFTER_RECEIVE && !outcome->is_taken) {
            outcome->is_taken = true;
            outcome->asked = replay->tasks[step->task].now;
        }
    }
    spend(replay, step->task, met, replay->receiving);
    spend(replay, step->task, later(met, step->delay_ns), SPAN_RUNNING);
    return true;
}

static void complete(struct replay *replay, uint32_t id, int64_t end, uint32_t state)
{
    struct task *task = &replay->tasks[id];
    replay->outcomes[task->step] = (struct outcome){true, .start = task->now, .end = end};
    spend(replay, id, end, state);
    task->step = replay->script.steps.items[task->step].next;
    task->has_joined = false;
}

/* All leave together: a latency for each doubling of their number, and the largest part's time. */
static void join(struct replay *replay, const struct step *step)
{
    const struct meeting *meeting = &replay->script.meetings.items[step->target];
    const struct team *team = &replay->script.teams.items[meeting->team];
    struct attendance *attendance = &replay->attendances[step->target];
    replay->tasks[step->task].has_joined = true;
    attendance->latest = MAX(attendance->latest, replay->tasks[step->task].now);
    if (++attendance->count < team->count)
        return;
    int64_t end = later(attendance->latest, time_to_send(replay, meeting->most_bytes));
    for (size_t reached = 1; reached < team->count; reached *= 2)
        end = later(end, replay->latency_ns);
    for (size_t i = team->first; i < team->first + team->count; i++) {
        complete(replay, replay->script.members.items[i], end, replay->meeting);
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
    const struct outcome *outcome = &replay->outcomes[index];
    struct event own = {.start = outcome->start, .end = outcome->end, .value = step->bytes};
    if (step->is_collective) {
        char name[32];
        snprintf(name, sizeof name, "collective %" PRIu32, step->operation);
        own.kind = EVENT_COLLECTIVE;
        own.name = names_add(&replay->draft->run.texts, name);
        own.channel = replay->script.meetings.items[step->target].team;
        own.serial = replay->script.meetings.items[step->target].id;
        draft_event(replay->draft, step->task, &own);
    } else if (step->bytes > 0) {
        struct event receive = {.flags = outcome->is_taken ? 0 : EVENT_NONBLOCKING,
                                .start =
                                    outcome->is_taken ? outcome->asked : arrival(replay, index),
                                .value = step->bytes};
        receive.end = MAX(receive.start, arrival(replay, index));
        own.flags = EVENT_NONBLOCKING;
        draft_message(replay->draft, step->task, step->target, own, receive);
    }
}

/* The first member that never joined. */
static uint32_t absentee(struct replay *replay, uint32_t meeting)
{
    const struct script *script = &replay->script;
    const struct team *team = &script->teams.items[script->meetings.items[meeting].team];
    uint32_t *found = &replay->attendances[meeting].absentee;
    for (size_t i = team->first; !*found && i < team->first + team->count; i++) {
        const struct task *task = &replay->tasks[script->members.items[i]];
        if (!task->has_joined || script->steps.items[task->step].target != meeting)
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
        wait.peer = absentee(replay, step->target);
    } else if (step->dependency == AFTER_RECEIVE) {
        const uint32_t index = awaited_step(&replay->script, step);
        wait.kind = WAIT_RECEIVE;
        wait.peer = index == ID_ABSENT ? NET_NONE : replay->script.steps.items[index].task;
    }
    char source[300];
    snprintf(source, sizeof source, "%s:%" PRIu32, path_name(replay->path), step->line);
    wait.source = names_keep(&replay->draft->run.texts, source);
    return wait;
}

static void describe_ends(struct replay *replay)
{
    struct draft *draft = replay->draft;
    size_t groundless = 0;
    const char *first = "";
    for (uint32_t id = 0; id < replay->script.task_count; id++) {
        const struct task *task = &replay->tasks[id];
        struct run_node *node = &draft->run.nodes.items[id];
        node->since = task->now;
        draft_span(draft, id, task->now, draft->run.duration,
                   replay->script.is_cut ? SPAN_UNKNOWN : SPAN_IDLE);
        if (replay->script.is_cut) {
            node->status = NODE_RUNNING;
            node->reason = "the file is cut short";
        } else if (task->step != ID_ABSENT) {
            const struct run_wait wait = final_wait(replay, task);
            node->status = NODE_BLOCKED;
            node->first_wait = draft->run.waits.count;
            node->wait_count = 1;
            draft->failed |= !array_push(&draft->run.waits, wait);
            if (wait.peer == NET_NONE && groundless++ == 0)
                first = wait.source;
        }
    }
    if (groundless)
        draft_note(draft,
                   "%s depends on something that its task never receives or has not done (%zu "
                   "such line%s), so the task is blocked there",
                   first, groundless, plural(groundless));
}

static bool begin(struct replay *replay, struct error *error)
{
    struct script *script = &replay->script;
    replay->tasks = calloc(script->task_count, sizeof *replay->tasks);
    replay->outcomes = calloc(script->steps.count + 1, sizeof *replay->outcomes);
    replay->attendances = calloc(script->meetings.count + 1, sizeof *replay->attendances);
    if (!replay->tasks || !replay->outcomes || !replay->attendances)
        return fail_memory(error);
    replay->sending = draft_add_state(replay->draft, "send", false, NET_NONE);
    replay->receiving = draft_add_state(replay->draft, "receive", false, NET_NONE);
    replay->meeting = draft_add_state(replay->draft, "collective", false, NET_NONE);
    for (uint32_t id = 0; id < script->task_count; id++) {
        char name[32];
        snprintf(name, sizeof name, "task %" PRIu32, id);
        if (draft_add_node(replay->draft, name, error) == NET_NONE)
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
        if (replay->outcomes[i].is_done)
            add_event(replay, i);
    if (replay->draft->run.duration >= DRAFT_LATEST_TIME)
        return fail(error,
                    "%s would last over 70 years; check its clock, --latency and --bandwidth",
                    replay->path);
    char note[200];
    snprintf(note, sizeof note,
             "times come from a replay with a latency of %s and %g Gbit/s; change them with "
             "--latency and --bandwidth",
             format_time(replay->latency_ns).text, (double)replay->bits_per_second / 1e9);
    struct run *run = &replay->draft->run;
    replay->draft->failed |= !array_push(&run->notes, names_keep(&run->texts, note));
    describe_ends(replay);
    return true;
}

static bool read_vef(struct draft *draft, const char *path, const struct read_options *options,
                     struct error *error)
{
    const bool has_network = options->latency_ns || options->bits_per_second;
    struct replay replay = {.draft = draft,
                            .path = path,
                            .latency_ns = has_network ? options->latency_ns : REPLAY_LATENCY_NS,
                            .bits_per_second = options->bits_per_second ? options->bits_per_second
                                                                        : REPLAY_BANDWIDTH};
    const bool ok = vef_script_read(&replay.script, path, draft, options->progress, error) &&
                    begin(&replay, error) && play(&replay, error);
    vef_script_free(&replay.script);
    free(replay.tasks);
    free(replay.outcomes);
    free(replay.attendances);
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
