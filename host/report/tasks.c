#include "host/report/tasks.h"

#include "base/units.h"

#include <math.h>

enum { FEW_NODES = 4, MOST_IN_SUMMARY = 3 };

/* Of a node's time. An idle node may do all its work in interrupts, and that is no news. */
#define LEAST_INTERRUPTED 0.1

/* A task's running time, or with the index past the last task, the time that cannot be split. */
struct part {
    uint32_t task;
    int64_t busy;
};

/* Those that are worth showing, the largest first. */
struct parts {
    struct part items[RUN_MOST_TASKS + 1];
    size_t count;
    int64_t in_interrupts, unsplit;
    struct usage all;
};

static int by_size(const void *first, const void *second)
{
    const struct part *a = first, *b = second;
    return a->busy != b->busy ? ORDER(b->busy, a->busy) : ORDER(a->task, b->task);
}

static void measure(struct parts *parts, const struct report *report, uint32_t node)
{
    const uint32_t count = report->run->nodes.items[node].tasks.count;
    int64_t busy[RUN_MOST_TASKS + 1];
    const int64_t known = trace_task_usage(report->trace, node, report->from, report->to, busy);
    parts->count = 0;
    parts->in_interrupts = 0;
    parts->unsplit = busy[count];
    parts->all = (struct usage){busy[count], known};
    for (uint32_t i = 0; i < count; i++) {
        const struct run_task *task = run_task_of(report->run, node, i);
        if (task_is_worth_showing(task, busy[i]))
            parts->items[parts->count++] = (struct part){i, busy[i]};
        parts->in_interrupts += task->kind == TASK_INTERRUPT ? busy[i] : 0;
        parts->all.busy += busy[i];
    }
    if (parts->unsplit > 0)
        parts->items[parts->count++] = (struct part){count, parts->unsplit};
    array_qsort(parts->items, parts->count, sizeof *parts->items, by_size);
}

/* NULL for the time that cannot be split. */
static const struct run_task *task_of(const struct run *run, uint32_t node, struct part part)
{
    return part.task < run->nodes.items[node].tasks.count ? run_task_of(run, node, part.task)
                                                          : NULL;
}

static double share_of(const struct parts *parts, int64_t busy)
{
    return usage_efficiency((struct usage){busy, parts->all.known});
}

struct task_figures tasks_figures(const struct report *report, uint32_t node, uint32_t task)
{
    if (task == NET_NONE || !report_is_whole_run(report))
        return (struct task_figures){RUN_UNKNOWN, RUN_UNKNOWN, RUN_UNKNOWN};
    return (struct task_figures){run_task_of(report->run, node, task)->switches,
                                 task_longest_wait(report->run, node, task),
                                 task_longest_delay(report->run, node, task)};
}

#define SHARE_COLUMNS                                                                              \
    {"node", "node", COLUMN_TEXT}, {"task", "task", COLUMN_TEXT}, {"kind", "kind", COLUMN_TEXT},   \
        {"busy_ns", "running", COLUMN_TIME},                                                       \
    {                                                                                              \
        "share", "share", COLUMN_SHARE                                                             \
    }

const struct column task_columns[] = {
    SHARE_COLUMNS,
    {"switches", "switches", COLUMN_COUNT},
    {"longest_wait_ns", "longest wait", COLUMN_TIME},
    {"longest_delay_ns", "longest delay", COLUMN_TIME},
    {0},
};

static const struct column window_columns[] = {
    SHARE_COLUMNS,
    {"switches", NULL, COLUMN_COUNT},
    {"longest_wait_ns", NULL, COLUMN_TIME},
    {"longest_delay_ns", NULL, COLUMN_TIME},
    {0},
};

/* All have the node's rank, so that they stay together. */
static void add_rows(struct table *table, const struct report *report, uint32_t node,
                     const struct parts *parts)
{
    for (const struct part *part = parts->items; part < parts->items + parts->count; part++) {
        const struct run_task *task = task_of(report->run, node, *part);
        const struct task_figures figures =
            tasks_figures(report, node, task ? part->task : NET_NONE);
        const bool is_known = part->busy > 0 || parts->unsplit == 0;
        table_add(table, usage_efficiency(parts->all), {report_name(report, node)},
                  {task ? names_keep(&table->texts, task_label(task).text) : "(not split)"},
                  {task ? task_kind_name(task->kind) : "unsplit"},
                  {.amount = is_known ? part->busy : RUN_UNKNOWN},
                  {.real = is_known ? share_of(parts, part->busy) : NAN},
                  {.amount = figures.switches}, {.amount = figures.longest_wait},
                  {.amount = figures.longest_delay});
    }
}

void tasks_fill(struct table *table, const struct report *report)
{
    size_t unnamed = 0;
    bool has_unsplit = false, outlasts_log = false;
    for (uint32_t node = 0; node < report->run->nodes.count; node++) {
        if (!filter_takes_node(&report->filter, node))
            continue;
        if (task_count_shown(report->run, node) == 0) {
            unnamed++;
            continue;
        }
        struct parts parts;
        measure(&parts, report, node);
        add_rows(table, report, node, &parts);
        has_unsplit |= parts.unsplit > 0;
        outlasts_log |= parts.all.known > report->usages[node].known;
    }
    if (outlasts_log)
        buffer_add_text(&table->remarks,
                        "These totals include the time that is unknown in a node's own log. ");
    if (unnamed > 0)
        buffer_printf(&table->remarks, "%s node%s recorded no tasks; --nodes gives %s time. ",
                      format_count((int64_t)unnamed).text, plural(unnamed),
                      unnamed == 1 ? "its" : "their");
    if (has_unsplit)
        buffer_add_text(&table->remarks,
                        "The logs do not show which task ran in the time that is not split, so "
                        "each task of that node may have had more. ");
    if (report_is_whole_run(report) || table->rows.count == 0)
        return;
    table->columns = window_columns;
    buffer_printf(&table->remarks,
                  "Without --from and --to, the table %sadds switches, waits and delays. ",
                  has_unsplit ? "uses the tasks' exact totals, and " : "");
}

bool tasks_are_several(const struct run *run)
{
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (task_count_shown(run, node) > 1)
            return true;
    return false;
}

static bool has_interrupts(const struct run *run, uint32_t node)
{
    for (uint32_t task = 0; task < run->nodes.items[node].tasks.count; task++)
        if (run_task_of(run, node, task)->kind == TASK_INTERRUPT)
            return true;
    return false;
}

/* Of the nodes that run mostly in interrupts, the one with most time there; or NET_NONE. */
static uint32_t find_interrupted(const struct report *report)
{
    uint32_t found = NET_NONE;
    double most = LEAST_INTERRUPTED;
    for (uint32_t node = 0; node < report->run->nodes.count; node++) {
        if (!has_interrupts(report->run, node))
            continue;
        struct parts parts;
        measure(&parts, report, node);
        const double share = share_of(&parts, parts.in_interrupts);
        if (parts.in_interrupts > parts.all.busy / 2 && share > most)
            found = node, most = share;
    }
    return found;
}

static uint32_t find_busiest_with_several(const struct report *report)
{
    uint32_t found = NET_NONE;
    int64_t most = 0;
    for (uint32_t node = 0; node < report->run->nodes.count; node++)
        if (task_count_shown(report->run, node) > 1 && report->usages[node].busy > most)
            found = node, most = report->usages[node].busy;
    return found;
}

static void word_part(struct buffer *text, const struct run_task *task, double share)
{
    buffer_printf(text, "%s %s%s", format_percent(share).text,
                  !task                          ? "not split"
                  : task->kind == TASK_INTERRUPT ? "in interrupt "
                                                 : "in ",
                  task ? task_label(task).text : "");
}

void tasks_print_summary(const struct report *report, struct prose *prose)
{
    uint32_t node = find_interrupted(report);
    const bool is_interrupted = node != NET_NONE;
    if (!is_interrupted && report->run->nodes.count <= FEW_NODES &&
        !verdict_has_failed(&report->verdict))
        node = find_busiest_with_several(report);
    if (node == NET_NONE)
        return;
    struct parts parts;
    measure(&parts, report, node);
    if (parts.unsplit == parts.all.busy)
        return;
    buffer_printf(&prose->text, "%s%s: ", report_name(report, node),
                  is_interrupted ? " runs mostly in interrupts" : "");
    for (size_t i = 0; i < MIN(parts.count, MOST_IN_SUMMARY); i++) {
        const double share = share_of(&parts, parts.items[i].busy);
        if (i > 0 && share < LEAST_SHARE)
            break;
        buffer_add_text(&prose->text, i > 0 ? ", " : "");
        word_part(&prose->text, task_of(report->run, node, parts.items[i]), share);
    }
    buffer_add_text(&prose->text, "; --tasks lists all");
    prose_flush(prose, "tasks");
}
