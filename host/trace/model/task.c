#include "host/trace/model/task.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool task_lists_copy(struct task_lists *copy, const struct task_lists *lists)
{
    *copy = (struct task_lists){0};
    return array_copy(&copy->tasks, &lists->tasks) && array_copy(&copy->objects, &lists->objects) &&
           array_copy(&copy->users, &lists->users) &&
           array_copy(&copy->inversions, &lists->inversions) &&
           stack_table_copy(&copy->stacks, &lists->stacks);
}

void task_lists_free(struct task_lists *lists)
{
    free(lists->tasks.items);
    free(lists->objects.items);
    free(lists->users.items);
    free(lists->inversions.items);
    stack_table_free(&lists->stacks);
    *lists = (struct task_lists){0};
}

struct task_label task_label(const struct run_task *task)
{
    struct task_label label;
    const size_t room = sizeof label.text - sizeof " #4294967295";
    const size_t size = strlen(task->name);
    snprintf(label.text, sizeof label.text, task->instance ? "%.*s #%u" : "%.*s",
             (int)(size > room ? text_whole_size(task->name, room) : size), task->name,
             task->instance);
    return label;
}

const char *task_kind_name(enum task_kind kind)
{
    static const char *const names[] = {
        [TASK_THREAD] = "thread",   [TASK_INTERRUPT] = "interrupt", [TASK_JOB] = "job",
        [TASK_PROCESS] = "process", [TASK_OTHERS] = "others",
    };
    return names[kind];
}

const char *task_status_name(enum task_status status)
{
    static const char *const names[] = {
        [TASK_UNKNOWN] = "unknown", [TASK_FINISHED] = "finished", [TASK_RUNNING] = "running",
        [TASK_READY] = "ready",     [TASK_BLOCKED] = "blocked",   [TASK_HALTED] = "halted",
        [TASK_IDLE] = "idle",
    };
    return names[status];
}

const char *object_kind_name(enum object_kind kind)
{
    static const char *const names[] = {
        [OBJECT_CHANNEL] = "channel",
        [OBJECT_QUEUE] = "queue",
        [OBJECT_MUTEX] = "mutex",
        [OBJECT_SEMAPHORE] = "semaphore",
        [OBJECT_NOTIFICATION] = "notification",
        [OBJECT_EVENTS] = "event group",
        [OBJECT_STREAM] = "stream buffer",
        [OBJECT_POOL] = "pool",
        [OBJECT_OTHER] = "object",
    };
    return names[kind];
}
