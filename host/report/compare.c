/* Several runs, each against the first. */
#include "host/report/print.h"

#include "base/units.h"
#include "host/analysis/predicted/predicted_run.h"
#include "host/report/compare_profiles.h"
#include "host/trace/coverage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_CHANGE 0.001 /* of a running time, for the text to list it */

enum { MOST_CHANGES = 8 };

static const struct column run_columns[] = {
    {"run", "run", COLUMN_TEXT},
    {"ending", "ending", COLUMN_TEXT},
    {"node_count", "nodes", COLUMN_COUNT},
    {"duration_ns", "time", COLUMN_TIME},
    {"speed_up", "speed-up", COLUMN_RATIO},
    {"efficiency", "efficiency", COLUMN_SHARE},
    {"load_balance", "balance", COLUMN_SHARE},
    {"communication_efficiency", "communication", COLUMN_SHARE},
    {"computation_scalability", "scalability", COLUMN_SHARE},
    {"global_efficiency", "global", COLUMN_SHARE},
    {"messages", NULL, COLUMN_COUNT},
    {"bytes", NULL, COLUMN_SIZE},
    {"serialisation_efficiency", NULL, COLUMN_SHARE},
    {"transfer_efficiency", NULL, COLUMN_SHARE},
    {"origin", NULL, COLUMN_TEXT},
    {0},
};

/* The text has no room for these two beside the rest. */
static const struct column communication_columns[] = {
    {"run", "run", COLUMN_TEXT},
    {"serialisation_efficiency", "serialisation", COLUMN_SHARE},
    {"transfer_efficiency", "transfer", COLUMN_SHARE},
    {0},
};

static const struct column change_columns[] = {
    {"run", "run", COLUMN_TEXT},
    {"node", "node", COLUMN_TEXT},
    {"busy_before_ns", "ran for", COLUMN_TIME},
    {"busy_ns", "now", COLUMN_TIME},
    {"efficiency_before", "efficiency", COLUMN_SHARE},
    {"efficiency", "now", COLUMN_SHARE},
    {0},
};

/* NaN if more than a little of the time is unknown. */
static double useful_time(const struct report *report)
{
    double busy = 0, known = 0;
    for (size_t i = 0; i < report->run->nodes.count; i++) {
        busy += (double)report->usages[i].busy;
        known += (double)report->usages[i].known;
    }
    const size_t count = report->run->nodes.count - coverage_count_stateless(report->trace);
    const double all = (double)report->run->duration * (double)count;
    return known >= 0.999 * all ? busy : NAN;
}

static bool is_predicted(const struct report *report)
{
    return strcmp(report->run->origin, PREDICTED_ORIGIN) == 0;
}

/* The text has no room for the origin, so there it stands in for the ending. */
static void fill_runs(struct table *table, const struct report *reports, size_t count,
                      bool is_for_text)
{
    const struct report *first = reports;
    const bool is_first_whole = first->verdict.has_finished && report_is_whole_run(first);
    bool has_gap = false;
    for (const struct report *report = reports; report < reports + count; report++) {
        const bool is_finished = report->verdict.has_finished;
        const bool compares = is_first_whole && is_finished && report_is_whole_run(report);
        const double speed_up = (double)first->run->duration / (double)report->run->duration;
        const double scalability = compares ? useful_time(first) / useful_time(report) : NAN;
        const struct efficiency efficiency = report->efficiency;
        table_add(table, 0, {report->path},
                  {!is_finished                          ? "unfinished"
                   : is_for_text && is_predicted(report) ? "predicted"
                                                         : "finished"},
                  {.amount = (int64_t)report->run->nodes.count},
                  {.amount = report->to - report->from}, {.real = compares ? speed_up : NAN},
                  {.real = efficiency.mean}, {.real = efficiency.load_balance},
                  {.real = efficiency.communication}, {.real = scalability},
                  {.real = efficiency.mean * scalability}, {.amount = report->traffic.messages},
                  {.amount = report->traffic.bytes}, {.real = report->serialisation_efficiency},
                  {.real = report->transfer_efficiency},
                  {*report->run->origin ? report->run->origin : NULL});
        has_gap |= !compares;
        if (is_predicted(report))
            buffer_printf(&table->remarks, "%s is predicted, and never took place. ", report->path);
    }
    if (has_gap)
        buffer_add_text(&table->remarks, "Speed-up and scalability need both runs to have "
                                         "finished, and to be measured whole.");
}

static bool looks_changed(struct usage before, struct usage after)
{
    return (before.known > 0) != (after.known > 0) ||
           (fabs((double)after.busy - (double)before.busy) > LEAST_CHANGE * (double)before.busy &&
            strcmp(format_time(before.busy).text, format_time(after.busy).text) != 0);
}

static void add_change(struct table *table, const struct report *report, const char *name,
                       struct usage before, struct usage after, bool lists_all)
{
    const bool is_in_both = before.known > 0 && after.known > 0;
    if (lists_all ? before.busy != after.busy || before.known != after.known
                  : looks_changed(before, after))
        table_add(table, is_in_both ? fabs((double)after.busy - (double)before.busy) : NAN,
                  {report->path}, {name}, {.amount = before.known > 0 ? before.busy : RUN_UNKNOWN},
                  {.amount = after.known > 0 ? after.busy : RUN_UNKNOWN},
                  {.real = usage_efficiency(before)}, {.real = usage_efficiency(after)});
}

/* Nodes go together by name. One that a run lacks is unknown there. */
static void add_changes(struct table *table, const struct report *first,
                        const struct report *report, bool lists_all)
{
    struct names names = {0};
    const size_t most = first->run->nodes.count + report->run->nodes.count + 1;
    struct usage(*usages)[2] = calloc(most, sizeof *usages);
    for (size_t side = 0; usages && side < 2; side++) {
        const struct report *of = side == 0 ? first : report;
        for (uint32_t node = 0; node < of->run->nodes.count; node++)
            usages[names_add(&names, report_name(of, node))][side] = of->usages[node];
    }
    for (size_t side = 0; usages && side < 2; side++) {
        const struct report *of = side == 0 ? first : report;
        for (uint32_t node = 0; node < of->run->nodes.count; node++) {
            struct usage *pair = usages[names_find(&names, report_name(of, node))];
            add_change(table, report, report_name(of, node), pair[0], pair[1], lists_all);
            pair[1] = pair[0]; /* so that it is listed once */
        }
    }
    table->failed |= !usages || names.failed;
    free(usages);
    names_free(&names);
}

struct tables {
    struct table runs, parts, changes, functions;
};

static void print_text(const struct tables *tables, const struct layout *layout, FILE *stream)
{
    table_print_text(&tables->runs, SIZE_MAX, stream);
    if (!layout->wants[SECTION_PROFILE] || layout->wants[SECTION_NODES]) {
        fputs("\nThe two factors of communication efficiency:\n", stream);
        table_print_text(&tables->parts, SIZE_MAX, stream);
        fputs("\nThe nodes whose running time changed most from the first run:\n", stream);
        table_print_text(&tables->changes, layout->shows_all ? SIZE_MAX : MOST_CHANGES, stream);
    }
    if (layout->wants[SECTION_PROFILE]) {
        fputs("\nThe functions whose time changed most from the first run:\n", stream);
        table_print_text(&tables->functions, layout->shows_all ? SIZE_MAX : TABLE_MOST_ROWS,
                         stream);
    }
}

static void print_tables(const struct tables *tables, const struct layout *layout, FILE *stream)
{
    if (layout->is_json) {
        struct json json = {.stream = stream};
        json_begin_object(&json, NULL);
        table_write_json(&tables->runs, "runs", &json);
        table_write_json(&tables->changes, "changes", &json);
        table_write_json(&tables->functions, "profile", &json);
        json_end_object(&json);
    } else if (layout->is_csv) {
        table_print_csv(layout->wants[SECTION_PROFILE] ? &tables->functions
                        : layout->wants[SECTION_NODES] ? &tables->changes
                                                       : &tables->runs,
                        stream);
    } else {
        print_text(tables, layout, stream);
    }
}

bool print_comparison(const struct report *reports, size_t count, const struct layout *layout,
                      FILE *stream, struct error *error)
{
    struct tables tables = {.runs.columns = run_columns,
                            .parts.columns = communication_columns,
                            .changes.columns = change_columns};
    const bool is_for_text = !layout->is_json && !layout->is_csv;
    fill_runs(&tables.runs, reports, count, is_for_text);
    for (size_t i = 0; i < count; i++)
        table_add(&tables.parts, 0, {reports[i].path},
                  {.real = reports[i].serialisation_efficiency},
                  {.real = reports[i].transfer_efficiency});
    for (size_t i = 1; i < count; i++)
        add_changes(&tables.changes, reports, &reports[i], !is_for_text || layout->shows_all);
    compare_profiles(&tables.functions, reports, count);
    const bool ok = table_finish(&tables.runs, error) && table_finish(&tables.parts, error) &&
                    table_finish(&tables.changes, error) && table_finish(&tables.functions, error);
    if (ok)
        print_tables(&tables, layout, stream);
    table_free(&tables.runs);
    table_free(&tables.parts);
    table_free(&tables.changes);
    table_free(&tables.functions);
    return ok;
}
