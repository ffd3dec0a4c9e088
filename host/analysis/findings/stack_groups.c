#include "host/analysis/findings/stack_groups.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/analysis/findings/wording.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_RANGE = 3 };

void stack_groups_add(struct stack_groups *groups, const struct run *run, struct task_ref ref,
                      uint32_t stack)
{
    if (!stack || groups->failed)
        return;
    const enum task_status status = status_of_task(run, ref);
    const uint64_t id = (uint64_t)status << 32 | stack;
    uint32_t index = id_map_get(&groups->index, id);
    if (index == ID_ABSENT) {
        index = (uint32_t)groups->list.count;
        groups->failed =
            !array_push(&groups->list, (struct stack_group){stack, status, .order = index}) ||
            !id_map_set(&groups->index, id, index);
    }
    groups->failed = groups->failed || !array_push(&groups->list.items[index].tasks, ref);
}

static int oddest_first(const void *first, const void *second)
{
    const struct stack_group *a = first, *b = second;
    if ((a->status == TASK_HALTED) != (b->status == TASK_HALTED))
        return a->status == TASK_HALTED ? -1 : 1;
    return a->tasks.count != b->tasks.count ? ORDER(a->tasks.count, b->tasks.count)
                                            : ORDER(a->order, b->order);
}

/* So that the same task of neighbouring nodes makes a range. */
static int by_task_and_node(const void *first, const void *second)
{
    const struct task_ref *a = first, *b = second;
    return a->task != b->task ? ORDER(a->task, b->task) : ORDER(a->node, b->node);
}

void stack_groups_sort(struct stack_groups *groups)
{
    array_sort(&groups->list, oddest_first);
    for (size_t i = 0; i < groups->list.count; i++)
        array_sort(&groups->list.items[i].tasks, by_task_and_node);
}

void stack_groups_free(struct stack_groups *groups)
{
    for (size_t i = 0; i < groups->list.count; i++)
        free(groups->list.items[i].tasks.items);
    free(groups->list.items);
    id_map_free(&groups->index);
    *groups = (struct stack_groups){0};
}

/* It is the same task of the next node of one array. */
static bool follows(const struct run *run, struct task_ref before, struct task_ref ref)
{
    const char *name = run->nodes.items[ref.node].name, *bracket = strchr(name, '[');
    return ref.node == before.node + 1 && ref.task == before.task && bracket &&
           strncmp(name, run->nodes.items[before.node].name, (size_t)(bracket - name) + 1) == 0 &&
           (ref.task == NET_NONE ||
            strcmp(run_task(run, ref)->name, run_task(run, before)->name) == 0);
}

void word_group_tasks(struct buffer *text, const struct run *run, const struct stack_group *group,
                      size_t most)
{
    const struct task_ref *tasks = group->tasks.items;
    const size_t count = group->tasks.count;
    size_t next = 0;
    for (size_t named = 0; named < most && next < count; named++) {
        size_t end = next + 1;
        while (end < count && follows(run, tasks[end - 1], tasks[end]))
            end++;
        if (end - next < SHORTEST_RANGE)
            end = next + 1;
        buffer_add_text(text, named == 0 ? "" : end == count ? " and " : ", ");
        word_task(text, run, tasks[next]);
        if (end > next + 1) {
            buffer_add_text(text, " to ");
            word_task(text, run, tasks[end - 1]);
        }
        next = end;
    }
    if (next < count)
        buffer_printf(text, " and %s more", format_count((int64_t)(count - next)).text);
}
