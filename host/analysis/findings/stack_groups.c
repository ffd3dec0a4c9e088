#include "host/analysis/findings/stack_groups.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/analysis/findings/wording.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_RANGE = 3 };

/* 0 if memory runs out. */
static uint32_t find_key(struct stack_groups *groups, const struct run *run,
                         enum task_status status, uint32_t stack)
{
    struct buffer key = {0};
    struct folded_stack calls;
    stack_fold(&calls, run, stack);
    const char *gap = stack_gap(&run->lists.stacks, stack);
    buffer_printf(&key, "%s %s", task_status_name(status), gap ? gap : "");
    for (const struct folded_frame *call = calls.items; call < calls.items + calls.count; call++)
        buffer_printf(&key, "\n%s %s %u %u", call->frame->function, call->frame->file,
                      call->frame->line, groups->ignores_depth ? call->count > 1 : call->count);
    const uint32_t number = key.failed ? 0 : names_add(&groups->keys, key.data);
    buffer_free(&key);
    return number;
}

/* NULL if memory runs out. */
static struct stack_group *find_group(struct stack_groups *groups, const struct run *run,
                                      enum task_status status, uint32_t stack)
{
    const uint64_t id = (uint64_t)status << 32 | stack;
    uint32_t number = id_map_get(&groups->index, id);
    if (number == ID_ABSENT) {
        number = find_key(groups, run, status, stack);
        if (!number || !id_map_set(&groups->index, id, number) ||
            (number > groups->list.count &&
             !array_push(&groups->list, (struct stack_group){stack, status, .order = number})))
            return NULL;
    }
    return &groups->list.items[number - 1];
}

void stack_groups_add(struct stack_groups *groups, const struct run *run, struct task_ref ref,
                      uint32_t stack)
{
    if (!stack || groups->failed)
        return;
    struct stack_group *group = find_group(groups, run, status_of_task(run, ref), stack);
    groups->failed = !group || !array_push(&group->tasks, ref);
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
    names_free(&groups->keys);
    *groups = (struct stack_groups){0};
}

/* It is the same task of the next node of one array, or the first thread of the next rank. */
static bool follows(const struct run *run, struct task_ref before, struct task_ref ref)
{
    const char *name = run->nodes.items[ref.node].name, *bracket = strchr(name, '[');
    if (run->capabilities.matches_by_tag)
        return ref.node == before.node + 1 && !strchr(name, '.');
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
