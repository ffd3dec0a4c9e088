#include "host/report/report.h"

#include "base/any_case.h"
#include "base/text.h"
#include "host/analysis/messages/expected.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

static bool make_filter(struct report *report, const struct report_options *asked,
                        struct error *error)
{
    report->filter = asked->filter;
    report->filter.from = report->from = CLAMP(asked->filter.from, 0, report->run->duration);
    report->filter.to = report->to = CLAMP(asked->filter.to, report->from, report->run->duration);
    if (asked->node_patterns.count == 0)
        return true;
    bool *is_chosen = calloc(report->run->nodes.count, sizeof *is_chosen);
    report->filter.nodes = is_chosen;
    bool ok = is_chosen || fail_memory(error);
    for (size_t i = 0; ok && i < asked->node_patterns.count; i++)
        ok = run_choose_nodes(report->run, asked->node_patterns.items[i], is_chosen, error) ||
             fail(error, "--node: %s %s", report->path, error->text);
    return ok;
}

static bool mark_tasks(const struct run *run, const char *pattern, bool *is_chosen,
                       struct error *error)
{
    const struct run_task *tasks = run->lists.tasks.items;
    bool has_match = false;
    for (size_t i = 0; i < run->lists.tasks.count; i++)
        if (any_case_matches(pattern, tasks[i].name) ||
            (tasks[i].instance && any_case_matches(pattern, task_label(&tasks[i]).text)))
            has_match = is_chosen[i] = true;
    struct suggestion suggestion = {.typed = pattern};
    for (size_t i = 0; !has_match && i < run->lists.tasks.count; i++)
        suggestion_offer(&suggestion, tasks[i].name);
    return has_match || fail(error, "has no task '%s'%s", pattern,
                             text_hint(suggestion.best, "--tasks lists them").text);
}

static bool choose_tasks(struct report *report, const struct option_list *patterns,
                         struct error *error)
{
    if (patterns->count == 0)
        return true;
    report->chosen_tasks = calloc(report->run->lists.tasks.count + 1, sizeof *report->chosen_tasks);
    bool ok = report->chosen_tasks || fail_memory(error);
    for (size_t i = 0; ok && i < patterns->count; i++)
        ok = mark_tasks(report->run, patterns->items[i], report->chosen_tasks, error) ||
             fail(error, "--task: %s %s", report->path, error->text);
    return ok;
}

static bool sum_functions(struct report *report, struct error *error)
{
    const struct function_filter chosen = {0, (uint32_t)report->run->nodes.count,
                                           report->filter.nodes, report->chosen_tasks};
    return functions_sum(&report->functions, report->run, &report->diagnosis.time_use.attribution,
                         chosen) ||
           fail_memory(error);
}

static bool measure(struct report *report, struct error *error)
{
    const struct run *run = report->run;
    report->usages = calloc(run->nodes.count, sizeof *report->usages);
    if (!report->usages)
        return fail_memory(error);
    report->efficiency =
        efficiency_measure(report->trace, report->from, report->to, report->usages);
    if (!ranks_measure(&report->ranks, report->trace, report->from, report->to, report->usages))
        return fail_memory(error);
    report->traffic = traffic_measure(report->trace, report->from, report->to);
    report->has_events = coverage_of_events(run, 0, run->duration) != EVENTS_NONE;
    return verdict_make(&report->verdict, report->trace, error);
}

static bool check_expected(struct report *report, const struct report_options *asked,
                           const struct warnings *warnings, struct error *error)
{
    const struct net_options options = {.include_folders = asked->include_folders.items,
                                        .include_folder_count = asked->include_folders.count,
                                        .warnings = warnings};
    struct expected expected;
    const bool ok = expected_load(&expected, asked->expected_path, report->run, &options, error) &&
                    expected_compare(&expected, report->trace, &report->pairs,
                                     &report->diagnosis.problems, &report->untold_pairs, error);
    expected_free(&expected);
    return ok;
}

bool report_open(struct report *report, const char *path, const struct report_options *asked,
                 const struct warnings *warnings, struct error *error)
{
    struct progress progress = {0};
    struct read_options options = asked->reading;
    options.warnings = warnings;
    options.progress = &progress;
    *report =
        (struct report){.path = path, .asked = asked, .trace = import_open(path, &options, error)};
    if (!report->trace)
        return false;
    report->run = trace_run(report->trace);
    const struct filter everything = {.to = report->run->duration};
    return make_filter(report, asked, error) &&
           choose_tasks(report, &asked->task_patterns, error) && measure(report, error) &&
           diagnosis_make(&report->diagnosis, &report->verdict, report->from, report->to, error) &&
           sum_functions(report, error) &&
           matrix_count(&report->pairs, report->trace, &everything, error) &&
           (!asked->expected_path || check_expected(report, asked, warnings, error)) &&
           diagnosis_apply_rules(&report->diagnosis, &asked->rules, asked->memory, error);
}

void report_free(struct report *report)
{
    advice_free(&report->advice);
    buffer_free(&report->changes);
    diagnosis_free(&report->diagnosis);
    matrix_free(&report->pairs);
    verdict_free(&report->verdict);
    functions_free(&report->functions);
    free(report->chosen_tasks);
    free(report->usages);
    free(report->ranks.list.items);
    free((void *)report->filter.nodes);
    if (report->trace)
        trace_close(report->trace);
}

const struct finding *report_finding(const struct report *report, size_t index)
{
    const struct findings *first = &report->verdict.hangs.findings;
    if (index < first->list.count)
        return &first->list.items[index];
    index -= first->list.count;
    return index < report->diagnosis.problems.list.count
               ? &report->diagnosis.problems.list.items[index]
               : NULL;
}

const char *report_name(const struct report *report, uint32_t node)
{
    return node < report->run->nodes.count ? report->run->nodes.items[node].name : NULL;
}

bool report_is_whole_run(const struct report *report)
{
    return report->to - report->from == report->run->duration;
}

bool report_find_peak(const struct report *report, uint32_t node, struct peak *peak)
{
    return peak_find(peak, report->trace, node, report->from, report->to);
}
