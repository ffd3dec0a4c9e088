#include "host/report/sections.h"

#include "base/units.h"
#include "host/analysis/replay/advice_text.h"
#include "host/analysis/time/buses.h"
#include "host/analysis/time/histogram.h"
#include "host/analysis/time/states.h"
#include "host/report/points.h"
#include "host/report/profile.h"
#include "host/report/ranks.h"
#include "host/report/stacks.h"
#include "host/report/tasks.h"
#include "host/trace/traffic.h"

#include <math.h>
#include <stdlib.h>

#define KEEP_MORE "A larger reserve= keeps more."

static bool lacks_events(const struct report *report)
{
    return report->pairs.events == EVENTS_PARTIAL;
}

static int64_t whole_ns(double time)
{
    return time < (double)INT64_MAX ? llround(time) : RUN_UNKNOWN;
}

static void remark(struct table *table, const char *text)
{
    buffer_printf(&table->remarks, "%s ", text);
}

static void remark_no_events(struct table *table, const struct report *report, const char *what)
{
    buffer_printf(&table->remarks, "%s %s. ", what,
                  report->run->capabilities.can_log_events
                      ? "events=on (vpmt-run --events)"
                      : "an event log, which this kind of run lacks");
}

static const struct column node_columns[] = {
    {"name", "node", COLUMN_TEXT},
    {"status", "status", COLUMN_TEXT},
    {"busy_ns", "running", COLUMN_TIME},
    {"unknown_ns", "unknown", COLUMN_TIME},
    {"efficiency", "efficiency", COLUMN_SHARE},
    {0},
};

static void fill_nodes(struct table *table, const struct report *report)
{
    for (uint32_t node = 0; node < report->run->nodes.count; node++) {
        const struct usage usage = report->usages[node];
        table_add(table, 0, {report_name(report, node)},
                  {node_status_name(report->run->nodes.items[node].status)}, {.amount = usage.busy},
                  {.amount = report->to - report->from - usage.known},
                  {.real = usage_efficiency(usage)});
    }
}

#define BLAME_COLUMNS                                                                              \
    {"node", "node", COLUMN_TEXT}, {"caused_ns", "caused", COLUMN_TIME},                           \
        {"share", "of all waiting", COLUMN_SHARE}, {"work_ns", "own work", COLUMN_TIME},           \
        {"transfer_ns", "transfer", COLUMN_TIME}, {"waiting_ns", "waiting", COLUMN_TIME},          \
    {                                                                                              \
        "sleep_ns", "sleep", COLUMN_TIME                                                           \
    }

static const struct column blame_columns[] = {BLAME_COLUMNS, {0}};
static const struct column blame_columns_with_bus[] = {
    BLAME_COLUMNS, {"bus_wait_ns", "waiting for a bus", COLUMN_TIME}, {0}};

static bool has_buses(const struct run *run)
{
    return run->buses.count > 0;
}

static void fill_blame(struct table *table, const struct report *report)
{
    const struct time_use *use = &report->diagnosis.time_use;
    if (has_buses(report->run))
        table->columns = blame_columns_with_bus;
    for (uint32_t node = 0; node < report->run->nodes.count; node++) {
        const double caused = use->blame.nodes[node];
        const bool is_unaligned = use->graph.nodes[node].is_unaligned;
        const int64_t *own = use->graph.nodes[node].totals;
        if (own[TIME_NO_DETAIL] < report->to - report->from)
            table_add(table, caused, {report_name(report, node)},
                      {.amount = is_unaligned ? RUN_UNKNOWN : whole_ns(caused)},
                      {.real = is_unaligned ? NAN : caused / use->blame.total},
                      {.amount = own[TIME_WORK]}, {.amount = own[TIME_TRANSFER]},
                      {.amount = own[TIME_WAIT]}, {.amount = own[TIME_SLEEP]},
                      {.amount = own[TIME_BUS_WAIT]});
    }
    if (use->blame.transfers > 0)
        buffer_printf(&table->remarks, "Transfers caused another %s. ",
                      format_time(whole_ns(use->blame.transfers)).text);
    if (use->blame.buses > 0)
        buffer_printf(&table->remarks,
                      "Waiting for %s caused another %s; --buses shows who held the line. ",
                      buses_name(report->run).text, format_time(whole_ns(use->blame.buses)).text);
    if (use->blame.unaligned > 0) {
        advice_word_unaligned(&table->remarks, &use->blame);
        buffer_add_text(&table->remarks, " ");
    }
    if (use->totals[TIME_NO_DETAIL] > 0)
        remark(table, use->blame.uses_totals
                          ? "Where there is no detail, the waiting caused is estimated from the "
                            "totals, and own time is left out."
                          : "Only the time with detail is counted.");
}

static const struct column path_columns[] = {
    {"node", "node", COLUMN_TEXT},      {"time_ns", "on the path", COLUMN_TIME},
    {"share", "share", COLUMN_SHARE},   {"work_ns", "working", COLUMN_TIME},
    {"visits", "visits", COLUMN_COUNT}, {0},
};

static void fill_path(struct table *table, const struct report *report)
{
    const struct critical_path *path = &report->diagnosis.time_use.path;
    for (uint32_t node = 0; node < report->run->nodes.count; node++) {
        const struct path_node own = path->nodes[node];
        if (own.time > 0)
            table_add(table, own.time, {report_name(report, node)}, {.amount = own.time},
                      {.real = (double)own.time / (double)(path->to - path->from)},
                      {.amount = own.work}, {.amount = own.visits});
    }
    if (path->from < path->to)
        buffer_printf(&table->remarks, "The path runs from %s to %s. ",
                      format_time(path->from).text, format_time(path->to).text);
    if (path->totals[TIME_NO_DETAIL] > 0)
        buffer_printf(&table->remarks, "For %s of it, nothing tells which node held the run up. ",
                      format_time(path->totals[TIME_NO_DETAIL]).text);
    if (path->is_refused)
        remark(table, "None: " PATH_REFUSED ".");
}

static const struct column link_columns[] = {
    {"from", "from", COLUMN_TEXT},
    {"from_link", "link", COLUMN_COUNT},
    {"to", "to", COLUMN_TEXT},
    {"to_link", "link", COLUMN_COUNT},
    {"transferring", "transferring", COLUMN_SHARE},
    {"sending", "sender ready", COLUMN_SHARE},
    {"receiving", "receiver ready", COLUMN_SHARE},
    {0},
};

static void fill_links(struct table *table, const struct report *report)
{
    for (size_t i = 0; i < report->diagnosis.time_use.links.count; i++) {
        const struct link_use *use = &report->diagnosis.time_use.links.items[i];
        if (use->sending != 0 || use->receiving != 0)
            table_add(table, use->transferring, {report_name(report, use->from.node)},
                      {.amount = use->from.link}, {report_name(report, use->to.node)},
                      {.amount = use->to.link}, {.real = use->transferring}, {.real = use->sending},
                      {.real = use->receiving});
    }
}

static const struct column bus_columns[] = {
    {"bus", "bus", COLUMN_TEXT},
    {"load", "load", COLUMN_SHARE},
    {"least_load", NULL, COLUMN_SHARE},
    {"node", "node", COLUMN_TEXT},
    {"link", "link", COLUMN_COUNT},
    {"share", "its share", COLUMN_SHARE},
    {"holding_ns", "holding", COLUMN_TIME},
    {"waiting_ns", "waiting for it", COLUMN_TIME},
    {"sends", "sends", COLUMN_COUNT},
    {"bytes_sent", "sent", COLUMN_SIZE},
    {0},
};

static void fill_buses(struct table *table, const struct report *report)
{
    const struct run *run = report->run;
    bool has_unknown_load = false;
    for (size_t i = 0; i < run->buses.count; i++) {
        const struct net_bus *bus = &run->buses.items[i];
        const struct bus_load load = bus_measure_load(report->trace, bus, report->from, report->to);
        has_unknown_load |= isnan(load.load);
        for (size_t j = 0; j < bus->end_count; j++) {
            const struct net_end end = run_bus_ends(run, bus)[j];
            const struct bus_user user =
                bus_measure_user(report->trace, end, report->from, report->to);
            const struct run_traffic sent =
                traffic_on_link(report->trace, end, report->from, report->to);
            table_add(table, user.share, {bus->name}, {.real = load.load},
                      {.real = load.least_load}, {report_name(report, end.node)},
                      {.amount = end.link}, {.real = user.share}, {.amount = user.holding},
                      {.amount = user.waiting}, {.amount = sent.messages}, {.amount = sent.bytes});
        }
    }
    if (has_unknown_load)
        remark(table, "A bus's load is unknown where one of its nodes lacks a record.");
}

static const struct column peak_columns[] = {
    {"node", "node", COLUMN_TEXT},
    {"efficiency", "mean", COLUMN_SHARE},
    {"peak", "peak", COLUMN_SHARE},
    {"period_ns", "over", COLUMN_TIME},
    {"from_ns", "ending from", COLUMN_TIME},
    {"to_ns", "to", COLUMN_TIME},
    {"peak_at_most", "at most", COLUMN_SHARE},
    {0},
};

static void fill_peaks(struct table *table, const struct report *report)
{
    struct peak peak;
    for (uint32_t node = 0; node < report->run->nodes.count; node++)
        if (report_find_peak(report, node, &peak))
            table_add(table, peak.load, {report_name(report, node)},
                      {.real = usage_efficiency(report->usages[node])}, {.real = peak.load},
                      {.amount = peak.period},
                      {.amount = isnan(peak.load) ? RUN_UNKNOWN : peak.from},
                      {.amount = isnan(peak.load) ? RUN_UNKNOWN : peak.to}, {.real = peak.most});
    if (table->rows.count == 0)
        remark(table, "None. They are listed for nodes that kept peaks with their overview.");
}

static bool has_peaks(const struct run *run)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        if (run->nodes.items[i].peak_period > 0)
            return true;
    return false;
}

static const struct column state_columns[] = {
    {"name", "name", COLUMN_TEXT},
    {"kind", "kind", COLUMN_TEXT},
    {"count", "count", COLUMN_COUNT},
    {"time_ns", "time", COLUMN_TIME},
    {"share", "of all nodes' time", COLUMN_SHARE},
    {"efficiency", "efficiency", COLUMN_SHARE},
    {0},
};

static void fill_states(struct table *table, const struct report *report)
{
    const double all = (double)(report->to - report->from) * (double)report->run->nodes.count;
    named_times times;
    struct error error;
    table->failed |= !states_measure(&times, report->trace, report->from, report->to, &error);
    for (size_t i = 0; i < times.count; i++) {
        const struct named_time *named = &times.items[i];
        table_add(table, named->time, {named->name}, {named->is_phase ? "phase" : "state"},
                  {.amount = named->count}, {.amount = whole_ns(named->time)},
                  {.real = named->time / all}, {.real = named->running / named->time});
    }
    if (times.count == 0 && report->has_events)
        remark(table, "None. A program names its phases with vpmt_phase().");
    else if (times.count == 0)
        remark_no_events(table, report, "None. Phases need");
    if (states_are_partial(report->trace, report->from, report->to))
        remark(table, "Part of this time has no detail, and states there are not counted.");
    else if (lacks_events(report) && states_are_exact(report->run, report->from, report->to))
        remark(table, "The states' counts and times are exact, and of the whole run.");
    if (lacks_events(report))
        remark(
            table,
            "Some event logs lack part of the run, and phases there are not counted. " KEEP_MORE);
    free(times.items);
}

static const struct column problem_columns[] = {
    {"kind", "kind", COLUMN_TEXT},
    {"severity", "severity", COLUMN_SHARE},
    {"time_ns", NULL, COLUMN_TIME},
    {"text", "problem", COLUMN_TEXT},
    {0},
};

static void fill_problems(struct table *table, const struct report *report)
{
    for (size_t i = 0; i < report->diagnosis.problems.list.count; i++) {
        const struct finding *problem = &report->diagnosis.problems.list.items[i];
        table_add(table, 0, {problem->kind}, {.real = problem->severity}, {.amount = problem->time},
                  {problem->text});
    }
    const char *caveat = diagnosis_caveat(&report->diagnosis);
    if (caveat)
        remark(table, caveat);
}

static const struct column pair_columns[] = {
    {"from", "from", COLUMN_TEXT},
    {"to", "to", COLUMN_TEXT},
    {"sends", "sends", COLUMN_COUNT},
    {"receives", "receives", COLUMN_COUNT},
    {"bytes_sent", "sent", COLUMN_SIZE},
    {"bytes_received", "received", COLUMN_SIZE},
    {0},
};

static void add_pairs(struct table *table, const struct report *report, const struct matrix *matrix,
                      double (*rank)(const struct matrix_cell *))
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        const struct matrix_cell *cell = &matrix->cells.items[i];
        table_add(table, rank(cell), {report_name(report, cell->from)},
                  {report_name(report, cell->to)}, {.amount = cell->sent.messages},
                  {.amount = cell->received.messages}, {.amount = cell->sent.bytes},
                  {.amount = cell->received.bytes});
    }
    if (!report->has_events)
        remark_no_events(
            table, report,
            "Counted from the link logs, so perhaps too low. Bytes, tags and sizes need");
    else if (matrix->events == EVENTS_PARTIAL)
        remark(table, "Some event logs lack part of this time, so pairs may count too few, and "
                      "differ. " KEEP_MORE);
    if (!report->has_events && has_buses(report->run))
        remark(table, "On a bus, a call that is met in pieces counts once for each.");
    if (matrix->untold_transfers > 0)
        buffer_printf(&table->remarks, "The logs do not show who received %s more on a bus. ",
                      format_count((int64_t)matrix->untold_transfers).text);
}

static double mismatch(const struct matrix_cell *cell)
{
    return fabs((double)cell->sent.bytes - (double)cell->received.bytes);
}

static void remark_total(struct table *table, const char *call, struct run_traffic traffic)
{
    if (traffic.messages == RUN_UNKNOWN)
        buffer_printf(&table->remarks, "an unknown number of %ss", call);
    else
        buffer_printf(&table->remarks, "%s %s%s", format_count(traffic.messages).text, call,
                      plural((uint64_t)traffic.messages));
    if (traffic.bytes != RUN_UNKNOWN)
        buffer_printf(&table->remarks, " of %s bytes", format_count(traffic.bytes).text);
}

static void fill_checks(struct table *table, const struct report *report)
{
    buffer_add_text(&table->remarks, "In all: ");
    remark_total(table, "send", report->diagnosis.checks.sent);
    buffer_add_text(&table->remarks, ", and ");
    remark_total(table, "receive", report->diagnosis.checks.received);
    remark(table, ".");
    add_pairs(table, report, &report->pairs, mismatch);
}

static const struct column unmatched_columns[] = {
    {"node", "node", COLUMN_TEXT},           {"call", "call", COLUMN_TEXT},
    {"peer", "peer", COLUMN_TEXT},           {"bytes", "size", COLUMN_SIZE},
    {"time_ns", "began", COLUMN_TIME},       {"source", "source", COLUMN_TEXT},
    {"judgement", "judgement", COLUMN_TEXT}, {0},
};

static void fill_unmatched(struct table *table, const struct report *report)
{
    for (size_t i = 0; i < report->diagnosis.checks.unmatched_calls.count; i++) {
        const struct unmatched_call *call = &report->diagnosis.checks.unmatched_calls.items[i];
        table_add(table, call->is_fault, {report_name(report, call->node)},
                  {call->is_send ? "send" : "receive"}, {report_name(report, call->peer)},
                  {.amount = call->call.bytes}, {.amount = call->call.start},
                  {call->call.source ? names_text(&report->run->texts, call->call.source) : NULL},
                  {call->is_fault ? "fault" : "harmless"});
    }
    if (!report->has_events)
        remark_no_events(table, report, "This needs");
    else if (lacks_events(report))
        remark(table, "Where an event log is not whole, only calls that never returned can show.");
}

static double volume(const struct matrix_cell *cell)
{
    return (double)(cell->sent.bytes == RUN_UNKNOWN ? cell->sent.messages : cell->sent.bytes);
}

static void fill_matrix(struct table *table, const struct report *report)
{
    struct matrix matrix;
    struct error error;
    if (matrix_count(&matrix, report->trace, &report->filter, &error))
        add_pairs(table, report, &matrix, volume);
    else
        table->failed = true;
    matrix_free(&matrix);
}

static const struct column histogram_columns[] = {
    {"from_ns", "from", COLUMN_TIME},
    {"below_ns", "below", COLUMN_TIME},
    {"runs", "runs", COLUMN_COUNT},
    {"running_ns", "time", COLUMN_TIME},
    {"waits", "waits", COLUMN_COUNT},
    {"waiting_ns", "time", COLUMN_TIME},
    {0},
};

static void fill_histogram(struct table *table, const struct report *report)
{
    const struct histogram histogram = histogram_count(report->trace, &report->filter);
    for (size_t bin = histogram.first; bin < histogram.end; bin++) {
        const struct histogram_bin runs = histogram.running[bin], waits = histogram.waiting[bin];
        if (runs.count + waits.count > 0)
            table_add(table, 0, {.amount = histogram_bin_start(bin)},
                      {.amount = histogram_bin_start(bin + 1)}, {.amount = runs.count},
                      {.amount = whole_ns(runs.time)}, {.amount = waits.count},
                      {.amount = whole_ns(waits.time)});
    }
    if (report->filter.has_tag || report->filter.has_sizes)
        remark(table, "Tags and sizes filter only the matrix.");
}

static bool has_profile(const struct run *run)
{
    return run->profile.nodes;
}

const struct section sections[SECTION_COUNT] = {
    {"nodes", "each node's efficiency", node_columns, .fill = fill_nodes},
    {"ranks", "each rank's efficiency, and that of its threads", rank_columns, .fill = ranks_fill,
     .applies = ranks_have_threads},
    {"tasks", "each task's share of its node's time", task_columns, .fill = tasks_fill,
     .applies = tasks_are_several},
    {"stacks", "each task's stack at the end, with equal ones together", stack_columns,
     .fill = stacks_fill, .applies = stacks_are_known},
    {"profile", "each function's time, and how much of it held the run up", profile_columns,
     .fill = profile_fill, .applies = has_profile},
    {"blame", "the waiting that each node caused, and its own time", blame_columns,
     .fill = fill_blame},
    {"path", "the nodes on the critical path", path_columns, .fill = fill_path},
    {"links", "each link's use", link_columns, .fill = fill_links},
    {"buses", "each bus's load, and its users", bus_columns, .fill = fill_buses,
     .applies = has_buses},
    {"peaks", "the highest load where only the overview survives", peak_columns, .fill = fill_peaks,
     .applies = has_peaks},
    {"states", "the time in each named state and phase", state_columns, .fill = fill_states},
    {"points", "how often each node passed each vpmt_pass()", point_columns, .fill = points_fill,
     .applies = points_are_known},
    {"problems", "what the checks and the rules found", problem_columns, .fill = fill_problems},
    {"checks", "sends against receives, in the whole run", pair_columns, .fill = fill_checks},
    {"unmatched", "the calls that were never answered", unmatched_columns, .fill = fill_unmatched},
    {"matrix", "who sent how much to whom", pair_columns, .fill = fill_matrix},
    {"histogram", "how long the nodes ran, and waited, at a stretch", histogram_columns,
     .fill = fill_histogram},
};

bool section_fill(struct table *table, enum section_id id, const struct report *report,
                  struct error *error)
{
    *table = (struct table){.columns = sections[id].columns};
    sections[id].fill(table, report);
    return table_finish(table, error);
}
