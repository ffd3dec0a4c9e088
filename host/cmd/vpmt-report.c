/* vpmt-report: prints the verdict and the figures of a run, or compares several. */
#include "base/command.h"
#include "base/file.h"
#include "base/units.h"
#include "host/analysis/replay/change.h"
#include "host/report/gates.h"
#include "host/report/print.h"
#include "host/report/what_if.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct request {
    struct report_options asked;
    struct layout layout;
    struct gates gates;
    struct option_list rule_paths, failing_kinds;
    const char *least_percent, *tag;
};

/* The options of the profile turn it on, if no section is named. */
static bool complete_profile(struct request *request, size_t run_count, struct error *error)
{
    const struct report_options *asked = &request->asked;
    struct layout *layout = &request->layout;
    const bool is_divided = asked->by_node || asked->by_task;
    if (!is_divided && asked->task_patterns.count == 0)
        return true;
    if (is_divided && run_count > 1)
        return fail(error, "--by-node and --by-task are for one run; --node and --task choose "
                           "what to compare");
    layout->wants[SECTION_PROFILE] |= layout_section_count(layout) == 0;
    return layout->wants[SECTION_PROFILE] || (!is_divided && layout->wants[SECTION_STACKS]) ||
           fail(error, is_divided ? "--by-node and --by-task are for --profile; add that"
                                  : "--task is for --profile and --stacks; add one of those");
}

/* If no section is named, a filter turns on those that it applies to. */
static bool complete_filter(struct request *request, size_t run_count, struct error *error)
{
    struct filter *filter = &request->asked.filter;
    struct layout *layout = &request->layout;
    filter->has_tag = request->tag;
    filter->has_sizes = filter->least_bytes > 0 || filter->most_bytes < INT64_MAX;
    if (filter->from >= filter->to)
        return fail(error, "the window is empty; give a --to later than %s",
                    format_time(filter->from).text);
    if (filter->least_bytes > filter->most_bytes)
        return fail(error, "no size lies between --min-size and --max-size; swap them");
    if (request->tag && !parse_integer(request->tag, &filter->tag, error))
        return fail(error, "--tag: %s", error->text);
    const bool has_nodes = request->asked.node_patterns.count > 0;
    if (!has_nodes && !filter->has_tag && !filter->has_sizes)
        return true;
    const bool has_only_nodes = !filter->has_tag && !filter->has_sizes;
    if (has_only_nodes && layout->wants[SECTION_PROFILE])
        return true;
    if (run_count > 1)
        return fail(error, "the filters are for one run's matrix and histogram; give one run");
    if (layout_section_count(layout) == 0 && !layout->shows_all) {
        layout->wants[SECTION_MATRIX] = true;
        layout->wants[SECTION_HISTOGRAM] = has_nodes && !layout->is_csv;
    }
    return layout_section_count(layout) == 0 || layout->wants[SECTION_MATRIX] ||
           layout->wants[SECTION_HISTOGRAM] ||
           (has_only_nodes && (layout->wants[SECTION_TASKS] || layout->wants[SECTION_STACKS])) ||
           fail(error, "the filters are for --matrix and --histogram%s; add one of those",
                has_only_nodes ? ", or --tasks, --stacks and --profile" : "");
}

static bool check_layout(const struct layout *layout, size_t run_count, struct error *error)
{
    const size_t count = layout_section_count(layout);
    if (layout->is_json && layout->is_csv)
        return fail(error, "--json and --csv are two forms; choose one");
    if (layout->is_csv && count > 1)
        return fail(error, "a CSV file holds one table; ask for one section");
    return run_count == 1 ||
           count == (size_t)layout->wants[SECTION_NODES] + layout->wants[SECTION_PROFILE] ||
           fail(error,
                "a comparison has only --nodes and --profile; give one run for the other sections");
}

static bool plan_replays(struct request *request, size_t run_count, struct error *error)
{
    struct report_options *asked = &request->asked;
    const struct layout *layout = &request->layout;
    const bool has_changes = asked->changes.count > 0;
    const bool has_summary = !has_changes && !layout->is_csv && layout_section_count(layout) == 0;
    asked->wants_advice = run_count == 1 && (layout->is_json || has_summary);
    asked->wants_ideal_run = run_count > 1 || asked->wants_advice;
    for (size_t i = 0; i < asked->changes.count; i++)
        if (!change_check(asked->changes.items[i], error))
            return fail(error, "--what-if %s: %s", asked->changes.items[i], error->text);
    if (has_changes && (run_count > 1 || layout->is_csv))
        return fail(error,
                    "--what-if is for one run, as text or JSON; --save keeps a run to compare");
    if (asked->save_path && !path_has_extension(asked->save_path, ".vpmt"))
        return fail(error, "--save writes a .vpmt file; give its name that ending");
    if (asked->save_path && !has_changes)
        return fail(error, "--save keeps a predicted run; say what to change with --what-if");
    return !asked->save_path || (asked->filter.from <= 0 && asked->filter.to == INT64_MAX) ||
           fail(error, "--save keeps a whole run; cut the window out first, with vpmt-convert");
}

/* --what-if takes several changes, so all but its first come as operands. A run's name may have an
 * = in it too, but then there is such a file. */
static bool take_changes(struct option_list *changes, struct operands *operands,
                         struct error *error)
{
    size_t kept = 0;
    for (size_t i = 0; changes->count > 0 && i < operands->count; i++) {
        char *word = operands->items[i];
        if (!strpbrk(word, "=:") || access(word, F_OK) == 0 || path_has_extension(word, ".vpmt"))
            operands->items[kept++] = word;
        else if (changes->count < COUNT_OF(changes->items))
            changes->items[changes->count++] = word;
        else
            return fail(error, "--what-if takes %zu changes at most; * and ? match several names",
                        changes->count);
    }
    operands->count = changes->count > 0 ? kept : operands->count;
    return operands->count > 0 || fail(error, "there are only changes; name a run too");
}

static bool load_rules(struct request *request, struct error *error)
{
    bool ok = rules_load_shipped(&request->asked.rules, error);
    for (size_t i = 0; ok && i < request->rule_paths.count; i++)
        ok = rules_load(&request->asked.rules, request->rule_paths.items[i], error);
    return ok;
}

static int open_report(const struct command *command, const struct report_options *asked,
                       const char *path, struct report *report)
{
    const struct warnings warnings = command_warnings(command);
    const struct filter *filter = &asked->filter;
    struct error error;
    if (!report_open(report, path, asked, &warnings, &error))
        return command_failed(command, &error);
    if (filter->from > 0 && filter->from >= report->run->duration)
        return command_misused(command, "%s ends at %s; give a --from before that", path,
                               format_time(report->run->duration).text);
    if (!what_if_replay(report, asked, &warnings, &error))
        return command_failed(command, &error);
    if ((filter->has_tag || filter->has_sizes) && !report->has_events)
        warn(&warnings, "tags and sizes need events=on (vpmt-run --events), so none is filtered");
    if (report->untold_pairs > 0)
        warn(&warnings, "cannot tell whether %zu expected pair%s talked: the record has gaps",
             report->untold_pairs, plural(report->untold_pairs));
    return EXIT_SUCCESS;
}

static ssize_t pass_on_if_unchanged(void *unused, const char *text, size_t size)
{
    (void)unused;
    if (mapping_check_all(&(struct error){0}))
        fwrite(text, 1, size, stdout);
    return (ssize_t)size;
}

/* Text goes out only once it is known that no trace changed while it was worked out. */
static bool print_checked(const struct layout *layout, const struct report *reports, size_t count,
                          struct error *error)
{
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = pass_on_if_unchanged});
    if (!stream)
        return fail_memory(error);
    const bool ok = count == 1 ? print_report(reports, layout, stream, error)
                               : print_comparison(reports, count, layout, stream, error);
    fclose(stream);
    return mapping_check_all(error) && ok;
}

static int print_and_apply_gates(const struct command *command, const struct request *request,
                                 const struct report *reports, size_t count)
{
    struct error error;
    if (!print_checked(&request->layout, reports, count, &error))
        return command_failed(command, &error);
    const struct layout *layout = &request->layout;
    for (size_t i = 0; layout->wants[SECTION_PROFILE] && i < count; i++)
        if ((layout->is_json || layout->is_csv) && !reports[i].run->profile.nodes)
            command_say(command, "%s has no profile; " PROFILE_REMEDY, reports[i].path);
    bool passes = true;
    for (size_t i = 0; i < count; i++)
        passes &= gates_pass(&request->gates, &reports[i], command);
    return command_finish(command, passes ? EXIT_SUCCESS : EXIT_FAILURE);
}

static int make_reports(const struct command *command, struct request *request,
                        struct operands runs)
{
    struct error error;
    if (!take_changes(&request->asked.changes, &runs, &error) ||
        !complete_profile(request, runs.count, &error) ||
        !complete_filter(request, runs.count, &error) ||
        !check_layout(&request->layout, runs.count, &error) ||
        !plan_replays(request, runs.count, &error))
        return command_misused(command, "%s", error.text);
    if (!load_rules(request, &error))
        return command_failed(command, &error);
    if (!gates_parse(&request->gates, request->least_percent, &request->failing_kinds,
                     &request->asked, &error))
        return command_misused(command, "%s", error.text);
    struct report *reports = calloc(runs.count, sizeof *reports);
    if (!reports) {
        (void)fail_memory(&error);
        return command_failed(command, &error);
    }
    int exit_code = EXIT_SUCCESS;
    for (size_t i = 0; exit_code == EXIT_SUCCESS && i < runs.count; i++)
        exit_code = open_report(command, &request->asked, runs.items[i], &reports[i]);
    if (exit_code == EXIT_SUCCESS)
        exit_code = print_and_apply_gates(command, request, reports, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        report_free(&reports[i]);
    free(reports);
    return exit_code;
}

int main(int argc, char **argv)
{
    struct request request = {.asked = {.filter = {.to = INT64_MAX, .most_bytes = INT64_MAX},
                                        .memory = RULES_DEFAULT_MEMORY,
                                        .reading = READ_DEFAULTS}};
    struct report_options *asked = &request.asked;
    struct filter *filter = &asked->filter;
    struct layout *layout = &request.layout;
    const struct option_row plain_options[] = {
        {'a', "all", NULL, OPTION_FLAG, &layout->shows_all,
         "every row of the chosen sections, or of all"},
        {0, "from", "TIME", OPTION_TIME, &filter->from, "measure from this time, such as 250us"},
        {0, "to", "TIME", OPTION_TIME, &filter->to, "measure up to this time"},
        {0, "what-if", "CHANGE...", OPTION_LIST, &asked->changes,
         "node:, task:, function:, call: or phase:NAME=2x; links=2x or =ideal"},
        {0, "save", "FILE", OPTION_TEXT, (void *)&asked->save_path, "keep the predicted run"},
        {0, "node", "NAME", OPTION_LIST, &asked->node_patterns,
         "keep tasks, stacks, profile, matrix and histogram to these"},
        {0, "task", "NAME", OPTION_LIST, &asked->task_patterns,
         "keep stacks and profile to these; in both, * and ? match"},
        {0, "by-node", NULL, OPTION_FLAG, &asked->by_node, "give each node's own profile"},
        {0, "by-task", NULL, OPTION_FLAG, &asked->by_task, "give each task's own profile"},
        {0, "tag", "N", OPTION_TEXT, (void *)&request.tag, "keep the matrix to this tag"},
        {0, "min-size", "SIZE", OPTION_SIZE, &filter->least_bytes, "...to this size and more"},
        {0, "max-size", "SIZE", OPTION_SIZE, &filter->most_bytes, "...to this size and less"},
        {0, "expect", "FILE", OPTION_TEXT, (void *)&asked->expected_path,
         "the pairs that should talk: a description, or a list"},
        {'I', "include", "DIR", OPTION_LIST, &asked->include_folders,
         "look here for what that description includes"},
        {0, "rules", "FILE", OPTION_LIST, &request.rule_paths, "add to the shipped rules"},
        {0, "fail-under", "PERCENT", OPTION_TEXT, (void *)&request.least_percent,
         "exit 1 if the efficiency is lower"},
        {0, "fail-on", "KIND", OPTION_LIST, &request.failing_kinds,
         "exit 1 on such a finding: deadlock, halted,..., faults or any"},
        {0, "memory", "SIZE", OPTION_SIZE, &asked->memory,
         "hold this much of the messages at once (default 128M)"},
        READ_OPTION_ROWS(asked->reading),
        {0, "json", NULL, OPTION_FLAG, &layout->is_json, "print everything as JSON"},
        {0, "csv", NULL, OPTION_FLAG, &layout->is_csv, "print one table as CSV"},
        {0},
    };
    struct option_row options[SECTION_COUNT + COUNT_OF(plain_options)];
    for (size_t i = 0; i < SECTION_COUNT; i++)
        options[i] = (struct option_row){0,           sections[i].name,  NULL,
                                         OPTION_FLAG, &layout->wants[i], sections[i].title};
    memcpy(options + SECTION_COUNT, plain_options, sizeof plain_options);
    const struct command command = {
        .name = "vpmt-report",
        .summary = "Says how a run ended and where its time went, or compares runs with the first.",
        .examples = "  vpmt-report run.vpmt\n"
                    "  vpmt-report run.vpmt --from 1.5s --to 2s --blame --path\n"
                    "  vpmt-report run.vpmt --what-if 'node:w[3]=2x' --save faster.vpmt\n"
                    "  vpmt-report run.vpmt --what-if task:filter=3x links=ideal\n"
                    "  vpmt-report run.vpmt --tasks --node board\n"
                    "  vpmt-report run.vpmt --profile --by-task\n"
                    "  vpmt-report run.vpmt --matrix --node 'w[*]' --csv\n"
                    "  vpmt-report run.vpmt --fail-under 80 --fail-on faults\n"
                    "  vpmt-report before.vpmt after.vpmt --profile\n",
        .usage = "RUN... [OPTION...]",
        .options = options,
        .print_more_help = import_print_formats,
        .min_operands = 1,
        .max_operands = SIZE_MAX,
    };
    struct operands operands;
    int exit_code;
    if (command_parse(&command, argc, argv, &operands, &exit_code))
        exit_code = make_reports(&command, &request, operands);
    gates_free(&request.gates);
    rules_free(&asked->rules);
    return exit_code;
}
