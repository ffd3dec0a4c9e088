#include "host/trace/file/task_records.h"

#include <stddef.h>

#define AT(field) offsetof(struct run_task, field)

/* In the order in which they are stored. The first are moments of the run. */
static const size_t amounts[] = {
    AT(since),        AT(retry_since),   AT(ready_since), AT(progress),      AT(busy),
    AT(switches),     AT(lives),         AT(wakes),       AT(uses),          AT(tries),
    AT(longest_wait), AT(longest_sleep), AT(longest_run), AT(longest_delay),
};
enum { MOMENT_COUNT = 4 };

static void put_task(struct buffer *fields, const struct run_task *task)
{
    put_text(fields, task->name);
    const uint64_t numbers[] = {task->instance,  task->kind,  task->status,
                                task->is_server, task->polls, task->has_asked,
                                task->priority,  task->waker, task->lanes};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_varint(fields, numbers[i]);
    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        put_signed(fields, *(const int64_t *)((const char *)task + amounts[i]));
    if (task->reach != REACH_UNSEEN || task->reason)
        put_varint(fields, task->reach);
    if (task->reason)
        put_text(fields, task->reason);
}

static void put_object(struct buffer *fields, const struct run *run,
                       const struct run_object *object)
{
    put_text(fields, object->name);
    put_varint(fields, object->kind);
    put_varint(fields, object->holder);
    put_varint(fields, object->is_one_off);
    put_varint(fields, object->user_count);
    for (size_t i = 0; i < object->user_count; i++) {
        const struct run_user *user = &run->lists.users.items[object->first_user + i];
        put_varint(fields, (uint64_t)user->task << 2 | (uint64_t)user->takes << 1 | user->gives);
    }
}

static void put_inversion(struct buffer *fields, const struct run_inversion *inversion)
{
    const int64_t numbers[] = {inversion->count,    inversion->time,   inversion->length,
                               inversion->kept_off, inversion->waiter, inversion->holder,
                               inversion->culprit,  inversion->object};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_varint(fields, (uint64_t)numbers[i]);
}

void put_tasks(struct buffer *fields, const struct run *run, const struct node_tasks *tasks)
{
    struct buffer item = {0};
    put_varint(fields, tasks->count);
    for (uint32_t i = 0; i < tasks->count; i++) {
        put_task(&item, &run->lists.tasks.items[tasks->first + i]);
        put_record(fields, &item);
    }
    put_varint(fields, tasks->object_count);
    for (uint32_t i = 0; i < tasks->object_count; i++) {
        put_object(&item, run, &run->lists.objects.items[tasks->first_object + i]);
        put_record(fields, &item);
    }
    if (tasks->inversion)
        put_inversion(&item, &run->lists.inversions.items[tasks->inversion - 1]);
    put_record(fields, &item);
    put_varint(fields, tasks->before_reset);
    put_varint(fields, (uint64_t)tasks->ran_before_reset);
    put_varint(fields, (uint64_t)tasks->reset_at);
    buffer_free(&item);
}

/* One that a later version added reads as `otherwise`. */
static uint32_t get_kind(struct input *fields, uint32_t last, uint32_t otherwise)
{
    const uint64_t kind = get_varint(fields);
    return kind <= last ? (uint32_t)kind : otherwise;
}

static uint32_t get_number(struct input *fields, uint32_t most)
{
    return (uint32_t)get_bounded(fields, most);
}

static bool get_task(struct input *fields, struct run *run, const struct node_tasks *tasks)
{
    struct run_task task = {.name = names_text(&run->texts, get_name(fields, &run->texts))};
    task.instance = get_number(fields, UINT32_MAX);
    task.kind = get_kind(fields, TASK_OTHERS, TASK_THREAD);
    task.status = get_kind(fields, TASK_IDLE, TASK_UNKNOWN);
    task.is_server = get_varint(fields) & 1;
    task.polls = get_varint(fields) & 1;
    task.has_asked = get_varint(fields) & 1;
    task.priority = get_number(fields, UINT32_MAX);
    task.waker = get_number(fields, tasks->count);
    task.lanes = get_varint(fields);
    for (size_t i = 0; i < COUNT_OF(amounts); i++) {
        const int64_t amount = get_signed(fields);
        *(int64_t *)((char *)&task + amounts[i]) =
            CLAMP(amount, RUN_UNKNOWN, i < MOMENT_COUNT ? run->duration : INT64_MAX / 1024);
    }
    if (input_left(fields) > 0)
        task.reach = get_kind(fields, REACH_ALL, REACH_UNSEEN);
    if (input_left(fields) > 0)
        task.reason = names_text(&run->texts, get_name(fields, &run->texts));
    return array_push(&run->lists.tasks, task);
}

static bool get_object(struct input *fields, struct run *run, const struct node_tasks *tasks)
{
    struct run_object object = {.name = names_text(&run->texts, get_name(fields, &run->texts)),
                                .first_user = run->lists.users.count};
    object.kind = get_kind(fields, OBJECT_OTHER, OBJECT_OTHER);
    object.holder = get_number(fields, tasks->count);
    object.is_one_off = get_varint(fields) & 1;
    const uint32_t count = get_number(fields, tasks->count);
    for (; object.user_count < count && !fields->failed; object.user_count++) {
        const uint32_t user = get_number(fields, 4 * tasks->count - 1);
        if (!array_push(&run->lists.users, (struct run_user){user >> 2, user & 1, user & 2}))
            return false;
    }
    return array_push(&run->lists.objects, object);
}

static bool get_inversion(struct input *fields, struct run *run, const struct node_tasks *tasks)
{
    struct run_inversion inversion;
    inversion.count = (int64_t)get_bounded(fields, INT64_MAX);
    const uint64_t time = get_varint(fields);
    inversion.time = (int64_t)MIN(time, (uint64_t)run->duration);
    inversion.length = (int64_t)get_bounded(fields, INT64_MAX);
    inversion.kept_off = (int64_t)get_bounded(fields, INT64_MAX);
    inversion.waiter = get_number(fields, tasks->count - 1);
    inversion.holder = get_number(fields, tasks->count - 1);
    inversion.culprit = get_number(fields, tasks->count - 1);
    inversion.object = get_number(fields, tasks->object_count);
    return array_push(&run->lists.inversions, inversion);
}

static bool get_each(struct input *fields, struct run *run, const struct node_tasks *tasks,
                     uint32_t count,
                     bool (*get)(struct input *, struct run *, const struct node_tasks *))
{
    for (uint32_t i = 0; i < count && !fields->failed; i++) {
        struct input item = get_sized(fields);
        if (!get(&item, run, tasks))
            return false;
        if (item.failed)
            input_fail(fields);
    }
    return true;
}

bool get_tasks(struct input *fields, struct run *run, struct node_tasks *tasks)
{
    *tasks = (struct node_tasks){.first = (uint32_t)run->lists.tasks.count,
                                 .count = get_number(fields, RUN_MOST_TASKS),
                                 .first_object = (uint32_t)run->lists.objects.count};
    if (tasks->count == 0)
        return true;
    bool ok = get_each(fields, run, tasks, tasks->count, get_task);
    tasks->object_count = get_number(fields, RUN_MOST_TASKS);
    ok = ok && get_each(fields, run, tasks, tasks->object_count, get_object);
    struct input ahead = *fields;
    const struct input inversion = get_sized(&ahead);
    if (input_left(&inversion) > 0) {
        ok = ok && get_each(fields, run, tasks, 1, get_inversion);
        tasks->inversion = (uint32_t)run->lists.inversions.count;
    } else {
        *fields = ahead;
    }
    tasks->before_reset = get_number(fields, tasks->count);
    tasks->ran_before_reset = (int64_t)get_bounded(fields, INT64_MAX);
    const uint64_t reset_at = get_varint(fields);
    tasks->reset_at = (int64_t)MIN(reset_at, (uint64_t)run->duration);
    return ok;
}
