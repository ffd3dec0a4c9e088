#include "host/report/stacks.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/analysis/findings/stack_groups.h"

enum { MOST_NAMES = 3, GROUP_COLUMNS = 4 };

const struct column stack_columns[] = {
    {"group", NULL, COLUMN_COUNT},         {"count", "count", COLUMN_COUNT},
    {"status", "status", COLUMN_TEXT},     {"tasks", "tasks", COLUMN_TEXT},
    {"function", "function", COLUMN_TEXT}, {"source", "at", COLUMN_TEXT},
    {"remark", "", COLUMN_TEXT},           {0},
};

/* It has no tasks, or it ran or halted outside them. */
static bool stands_alone(const struct run *run, uint32_t node)
{
    const struct run_node *own = &run->nodes.items[node];
    return own->stack && (own->tasks.count == 0 ||
                          (own->status != NODE_BLOCKED && run_task_at_work(run, node) == NET_NONE));
}

bool stacks_are_known(const struct run *run)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        if (run->nodes.items[i].stack)
            return true;
    for (size_t i = 0; i < run->lists.tasks.count; i++)
        if (run->lists.tasks.items[i].stack)
            return true;
    return false;
}

/* Gives the number of tasks that have stopped part way and have no stack. */
static size_t gather(struct stack_groups *groups, const struct report *report, uint32_t node)
{
    const struct run *run = report->run;
    const struct run_node *own = &run->nodes.items[node];
    size_t unknown = 0;
    if (!report->chosen_tasks && stands_alone(run, node))
        stack_groups_add(groups, run, (struct task_ref){node, NET_NONE}, own->stack);
    else if (!report->chosen_tasks && own->tasks.count == 0)
        unknown += own->status == NODE_BLOCKED || own->status == NODE_HALTED;
    for (struct task_ref ref = {node, 0}; ref.task < own->tasks.count; ref.task++) {
        const struct run_task *task = run_task(run, ref);
        if (report->chosen_tasks && !report->chosen_tasks[own->tasks.first + ref.task])
            continue;
        stack_groups_add(groups, run, ref, task->stack);
        unknown += !task->stack && (task->status == TASK_BLOCKED || task->status == TASK_HALTED);
    }
    return unknown;
}

static struct phrase remark_on(struct folded_frame call)
{
    const char *inlined = call.frame->kind == FRAME_INLINED ? "inlined" : "";
    return call.count > 1 ? phrase("%s%s%s times", inlined, *inlined ? ", " : "",
                                   format_count(call.count).text)
                          : phrase("%s", inlined);
}

static void add_group(struct table *table, const struct run *run, const struct stack_group *group,
                      size_t index)
{
    struct buffer tasks = {0};
    word_group_tasks(&tasks, run, group, MOST_NAMES);
    struct table_row row = {.cells = {{.amount = (int64_t)index + 1},
                                      {.amount = (int64_t)group->tasks.count},
                                      {task_status_name(group->status)},
                                      {table_keep(table, buffer_text(&tasks))}}};
    union cell *cells = row.cells + GROUP_COLUMNS;
    struct folded_stack calls;
    stack_fold(&calls, run, group->stack);
    for (size_t i = 0; i < calls.count; i++) {
        const struct stack_frame *frame = calls.items[i].frame;
        cells[0].text = frame->function;
        cells[1].text = table_keep(table, source_text(frame->file, frame->line).text);
        cells[2].text = table_keep(table, remark_on(calls.items[i]).text);
        table_add_row(table, row);
        row.follows = true;
    }
    cells[0].text = cells[1].text = NULL;
    cells[2].text = stack_gap(&run->lists.stacks, group->stack);
    if (cells[2].text)
        table_add_row(table, row);
    table->failed |= tasks.failed;
    buffer_free(&tasks);
}

void stacks_fill(struct table *table, const struct report *report)
{
    struct stack_groups groups = {0};
    size_t unknown = 0;
    for (uint32_t node = 0; node < report->run->nodes.count; node++)
        if (filter_takes_node(&report->filter, node))
            unknown += gather(&groups, report, node);
    stack_groups_sort(&groups);
    table->shared_columns = GROUP_COLUMNS;
    for (size_t i = 0; !groups.failed && i < groups.list.count; i++)
        add_group(table, report->run, &groups.list.items[i], i);
    if (unknown > 0)
        buffer_printf(&table->remarks, "%s blocked or halted task%s no stack on record. ",
                      format_count((int64_t)unknown).text, unknown == 1 ? " has" : "s have");
    table->failed |= groups.failed;
    stack_groups_free(&groups);
}
