#include "host/report/profile.h"

#include "host/analysis/findings/place.h"
#include "host/report/profile_text.h"

#include <stdlib.h>

/* Of each node or task, in the text. */
enum { MOST_OF_A_PART = 3 };

enum { NODE, TASK, FUNCTION, MOST_ON = 13 };

const struct column profile_columns[] = {
    [NODE] = {"node", "node", COLUMN_TEXT},
    [TASK] = {"task", "task", COLUMN_TEXT},
    [FUNCTION] = {"function", "function", COLUMN_TEXT},
    {"file", NULL, COLUMN_TEXT},
    {"line", NULL, COLUMN_COUNT},
    {"critical_ns", "critical", COLUMN_TIME},
    {"self_ns", "self", COLUMN_TIME},
    {"share", "share", COLUMN_SHARE},
    {"error", "+/-", COLUMN_SHARE},
    {"error_ns", NULL, COLUMN_TIME},
    {"total_ns", "total", COLUMN_TIME},
    {"source", "defined at", COLUMN_TEXT},
    {"hottest_line", "hot line", COLUMN_COUNT},
    [MOST_ON] = {"most_on", "most on", COLUMN_TEXT},
    {0},
};

static int64_t line_if_known(uint32_t line)
{
    return line ? (int64_t)line : RUN_UNKNOWN;
}

/* The parts go by critical time and then by running time, and each keeps its rows together. */
static void add_rows(struct table *table, const struct report *report,
                     const struct functions *functions, const char *node, const char *task)
{
    const double busy = (double)functions->busy;
    const double rank = (double)functions->critical + busy / ((double)report->run->duration + 1);
    const struct function_time *hottest = functions_hottest(functions);
    for (size_t i = 0; i < functions->list.count; i++) {
        const struct function_time *each = &functions->list.items[i];
        const bool is_among_first = i < MOST_OF_A_PART && each->self > 0;
        table_add_row(
            table,
            (struct table_row){
                rank,
                {{node},
                 {task},
                 {each->name},
                 {*each->file ? each->file : NULL},
                 {.amount = line_if_known(each->line)},
                 {.amount = each->critical},
                 {.amount = each->self},
                 {.real = (double)each->self / busy},
                 {.real = (double)each->error / busy},
                 {.amount = each->error},
                 {.amount = each->total},
                 {table_keep(table, source_text(each->file, each->line).text)},
                 {.amount = line_if_known(each->hottest_line)},
                 {report_name(report, each->node)}},
                .follows = i > 0,
                .is_minor = node ? !is_among_first && each != hottest && !each->is_other
                                 : i >= TABLE_MOST_ROWS && each != hottest && !each->is_other});
    }
}

static void add_part(struct table *table, const struct report *report,
                     struct function_filter filter, const char *task)
{
    struct functions functions;
    if (functions_sum(&functions, report->run, &report->diagnosis.time_use.attribution, filter))
        add_rows(table, report, &functions, report_name(report, filter.first_node), task);
    else
        table->failed = true;
    functions_free(&functions);
}

/* `only` has room for all of the run's tasks, and is all false. */
static void add_node(struct table *table, const struct report *report, uint32_t node, bool *only)
{
    const struct node_tasks *tasks = &report->run->nodes.items[node].tasks;
    if (!report->asked->by_task || tasks->count == 0) {
        add_part(table, report, (struct function_filter){node, 1, .tasks = report->chosen_tasks},
                 NULL);
        return;
    }
    for (uint32_t task = tasks->first; task < tasks->first + tasks->count; task++) {
        if (report->chosen_tasks && !report->chosen_tasks[task])
            continue;
        only[task] = true;
        add_part(table, report, (struct function_filter){node, 1, .tasks = only},
                 table_keep(table, task_label(&report->run->lists.tasks.items[task]).text));
        only[task] = false;
    }
}

static void add_nodes(struct table *table, const struct report *report)
{
    bool *only = calloc(report->run->lists.tasks.count + 1, sizeof *only);
    table->failed |= !only;
    for (uint32_t node = 0; !table->failed && node < report->run->nodes.count; node++)
        if (filter_takes_node(&report->filter, node))
            add_node(table, report, node, only);
    free(only);
}

void profile_fill(struct table *table, const struct report *report)
{
    if (!report->run->profile.nodes) {
        buffer_add_text(&table->remarks, "This run has no profile; " PROFILE_REMEDY ". ");
        return;
    }
    table->shared_columns = FUNCTION;
    if (report->asked->by_node || report->asked->by_task) {
        table->hidden_columns = 1U << MOST_ON | (report->asked->by_task ? 0 : 1U << TASK);
        add_nodes(table, report);
    } else {
        table->hidden_columns =
            1U << NODE | 1U << TASK | (report->run->nodes.count > 1 ? 0 : 1U << MOST_ON);
        add_rows(table, report, &report->functions, NULL, NULL);
    }
    profile_word_lead(&table->lead, report);
    profile_word_limits(&table->remarks, report);
}
