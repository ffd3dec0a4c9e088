/* Where the time went, in the few lines that follow the verdict. */
#include "host/report/report.h"

#include "base/units.h"
#include "host/analysis/replay/advice_text.h"
#include "host/analysis/time/buses.h"
#include "host/report/points.h"
#include "host/report/profile_text.h"
#include "host/report/ranks.h"
#include "host/report/tasks.h"
#include "host/report/what_if.h"

enum { LABEL_WIDTH = 11, MOST_BLAMED = 3, MOST_BUSES = 3, MOST_PROBLEMS = 3 };

/* After so many lines, only the first problem is shown, to leave room for the table. */
enum { ROOMY_LINES = 23 };

static void print_shortfall(struct prose *prose, const char *what, struct shortfall shortfall,
                            const char *consequence)
{
    if (shortfall.node_count == 0)
        return;
    buffer_printf(&prose->text, "%s on %s node%s between %s and %s; %s.", what,
                  format_count((int64_t)shortfall.node_count).text, plural(shortfall.node_count),
                  format_time(shortfall.from).text, format_time(shortfall.to).text, consequence);
    prose_flush(prose, NULL);
}

static const char *whole_run_totals(const struct run *run)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        if (run->nodes.items[i].sample_period > 0)
            return "the totals cover every sample";
    return "the totals are exact";
}

static void word_peak(struct buffer *text, struct peak peak)
{
    if (isnan(peak.load))
        buffer_add_text(text, "unknown");
    else if (peak.from == peak.to)
        buffer_printf(text, "%s at %s", format_percent(peak.load).text, format_time(peak.to).text);
    else
        buffer_printf(text, "%s between %s and %s", format_percent(peak.load).text,
                      format_time(peak.from).text, format_time(peak.to).text);
    if (peak.most > peak.load + LEAST_SHARE || isnan(peak.load))
        buffer_printf(text, " (perhaps up to %s)", format_percent(peak.most).text);
}

/* The node whose peak may stand highest above its mean, since a mean hides that one most. */
static void print_peak(const struct report *report, struct prose *prose)
{
    struct peak best = {0}, peak;
    uint32_t chosen = NET_NONE;
    double most = -INFINITY;
    size_t count = 0;
    for (uint32_t node = 0; node < report->run->nodes.count; node++) {
        if (!report_find_peak(report, node, &peak))
            continue;
        const double mean = usage_efficiency(report->usages[node]);
        const double rise = (peak.most + fmax(peak.load, mean)) / 2 - mean;
        if (count++ == 0 || rise > most)
            best = peak, chosen = node, most = rise;
    }
    if (count == 0)
        return;
    struct buffer *text = &prose->text;
    buffer_printf(text, "Peak load over %s on %s: ", format_time(best.period).text,
                  report_name(report, chosen));
    word_peak(text, best);
    buffer_printf(text, ", against a mean of %s%s.",
                  format_percent(usage_efficiency(report->usages[chosen])).text,
                  count > 1 ? "; --peaks lists all" : "");
    prose_flush(prose, NULL);
}

void report_print_efficiency(const struct report *report, struct prose *prose)
{
    struct buffer *text = &prose->text;
    const bool is_whole_run = report_is_whole_run(report);
    buffer_printf(text, "Efficiency %s", format_percent(report->efficiency.mean).text);
    if (!is_whole_run)
        buffer_printf(text, " from %s to %s", format_time(report->from).text,
                      format_time(report->to).text);
    buffer_printf(text, ": load balance %s, communication efficiency %s.",
                  format_percent(report->efficiency.load_balance).text,
                  format_percent(report->efficiency.communication).text);
    prose_flush(prose, NULL);
    ranks_print_efficiency(report, prose);

    const struct run_traffic traffic = report->traffic;
    if (traffic.messages != RUN_UNKNOWN) {
        buffer_printf(text, "%s message%s sent", format_count(traffic.messages).text,
                      plural((uint64_t)traffic.messages));
        if (traffic.bytes > 0)
            buffer_printf(text, ", %s in all", format_size(traffic.bytes).text);
        buffer_add_text(text, ".");
        prose_flush(prose, NULL);
    }
    const bool is_all_seen = report->diagnosis.time_use.totals[TIME_NO_DETAIL] == 0;
    const struct coverage coverage =
        is_all_seen ? (struct coverage){0}
                    : coverage_measure(report->trace, report->from, report->to);
    print_shortfall(prose, "Only the overview survives", coverage.overview,
                    is_whole_run ? whole_run_totals(report->run) : "an edge there is estimated");
    if (coverage.overview.node_count > 0)
        print_peak(report, prose);
    print_shortfall(prose, "Time is unknown", coverage.unknown, "it is left out");
    const size_t stateless = coverage_count_stateless(report->trace);
    if (stateless > 0) {
        buffer_printf(text, "The means leave out %s node%s for which the trace has no states.",
                      format_count((int64_t)stateless).text, plural(stateless));
        prose_flush(prose, NULL);
    }
}

/* Sums of shares of a node's known time, so that each node counts alike, as in the efficiency. */
struct split {
    double shares[TIME_KIND_COUNT]; /* with no detail is the idle time of nodes that have none */
    double nodes, idle, explained;
};

/* Work is known exactly, and may have detail where the reasons for idling have none. So each node's
 * idle time is divided as the part of it that has detail is. */
static void add_to_split(struct split *split, const int64_t *totals, struct usage usage)
{
    const double known = (double)usage.known;
    const double idle = (double)MAX(usage.known - usage.busy - totals[TIME_ENDED], 0) / known;
    double explained = 0;
    for (size_t kind = TIME_TRANSFER; kind <= TIME_SLEEP; kind++)
        explained += (double)totals[kind];
    for (size_t kind = TIME_TRANSFER; explained > 0 && kind <= TIME_SLEEP; kind++)
        split->shares[kind] += (double)totals[kind] / explained * idle;
    split->shares[TIME_WORK] += (double)usage.busy / known;
    split->shares[TIME_ENDED] += (double)totals[TIME_ENDED] / known;
    split->shares[TIME_NO_DETAIL] += explained > 0 ? 0 : idle;
    split->nodes++;
    split->idle += idle;
    split->explained += explained / known;
}

static void print_split(const struct report *report, struct prose *prose)
{
    static const char *const words[TIME_KIND_COUNT] = {
        [TIME_WORK] = "work",
        [TIME_TRANSFER] = "transfer",
        [TIME_WAIT] = "waiting",
        [TIME_BUS_WAIT] = "waiting for a bus",
        [TIME_SLEEP] = "sleep",
        [TIME_ENDED] = "ended",
        [TIME_NO_DETAIL] = "idle with no detail",
    };
    struct split split = {0};
    for (size_t node = 0; node < report->run->nodes.count; node++)
        if (report->usages[node].known > 0 && !report->run->nodes.items[node].only_listens)
            add_to_split(&split, report->diagnosis.time_use.graph.nodes[node].totals,
                         report->usages[node]);
    if (split.nodes == 0 || (split.explained == 0 && split.idle > LEAST_SHARE * split.nodes)) {
        prose_say(prose, "time", "cannot tell: the logs have no detail here");
        return;
    }
    for (size_t i = 0; i < TIME_KIND_COUNT; i++)
        if (i == TIME_BUS_WAIT ? report->run->buses.count > 0
                               : i < TIME_ENDED || split.shares[i] / split.nodes >= LEAST_SHARE)
            buffer_printf(&prose->text, "%s%s %s", i > 0 ? ", " : "",
                          format_percent(split.shares[i] / split.nodes).text, words[i]);
    if (split.idle - split.explained > LEAST_SHARE * split.nodes)
        buffer_printf(&prose->text, "; idle time is divided as in the %s of it that has detail",
                      format_percent(split.explained / split.idle).text);
    prose_flush(prose, "time");
}

static void add_cause(struct buffer *text, const char *name, double share)
{
    if (share >= LEAST_SHARE)
        buffer_printf(text, "%s%s %s", text->size ? ", " : "", name, format_percent(share).text);
}

static void print_blame(const struct report *report, struct prose *prose)
{
    const struct blame *blame = &report->diagnosis.time_use.blame;
    const double waiting = blame->total;
    if (waiting == 0)
        return;
    double rest = waiting - blame->buses - blame->transfers - blame->unseen - blame->unaligned;
    uint32_t node = NET_NONE;
    for (size_t i = 0; i < MIN(MOST_BLAMED, report->run->nodes.count); i++) {
        node = blame_next(blame, report->run->nodes.count, node);
        add_cause(&prose->text, report_name(report, node), blame->nodes[node] / waiting);
        rest -= blame->nodes[node];
    }
    add_cause(&prose->text, "other nodes", rest / waiting);
    add_cause(&prose->text, buses_name(report->run).text, blame->buses / waiting);
    add_cause(&prose->text, "transfers", blame->transfers / waiting);
    add_cause(&prose->text, "unknown", (blame->unseen + blame->unaligned) / waiting);
    if (blame->uses_totals)
        buffer_add_text(&prose->text, "; partly estimated from the totals");
    if (blame->unaligned / waiting >= LEAST_SHARE) {
        buffer_add_text(&prose->text, ". ");
        advice_word_unaligned(&prose->text, blame);
    }
    prose_flush(prose, "waiting for");
}

static double least_load(const struct report *report, size_t bus)
{
    return bus_measure_load(report->trace, &report->run->buses.items[bus], report->from, report->to)
        .least_load;
}

/* The busiest first. */
static void print_buses(const struct report *report, struct prose *prose)
{
    const size_t count = report->run->buses.count;
    size_t shown[MOST_BUSES];
    for (size_t rank = 0; rank < MIN(count, MOST_BUSES); rank++) {
        double most = -1;
        for (size_t bus = 0; bus < count; bus++) {
            double load = least_load(report, bus);
            for (size_t i = 0; i < rank; i++)
                load = shown[i] == bus ? -1 : load;
            if (bus == 0 || load > most)
                most = load, shown[rank] = bus;
        }
        buses_word_use(&prose->text, report->trace, &report->run->buses.items[shown[rank]],
                       report->from, report->to);
        prose_flush(prose, "bus");
    }
    if (count > MOST_BUSES) {
        buffer_printf(&prose->text, "and %s more; --buses lists them",
                      format_count((int64_t)(count - MOST_BUSES)).text);
        prose_flush(prose, "");
    }
}

static void print_problems(const struct diagnosis *diagnosis, struct prose *prose)
{
    size_t shown = 0, left_out = 0;
    for (size_t i = 0; i < diagnosis->problems.list.count; i++) {
        const struct finding *problem = &diagnosis->problems.list.items[i];
        if (!diagnosis_is_news(diagnosis, problem))
            continue;
        if (shown < (prose->line_count < ROOMY_LINES ? MOST_PROBLEMS : 1)) {
            prose_say(prose, "problem", problem->text);
            shown++;
        } else {
            left_out++;
        }
    }
    if (left_out > 0) {
        buffer_printf(&prose->text, "and %s more; --problems lists them",
                      format_count((int64_t)left_out).text);
        prose_flush(prose, "");
    }
}

void report_print_summary(const struct report *report, struct prose *prose)
{
    const struct diagnosis *diagnosis = &report->diagnosis;
    prose->label_width = LABEL_WIDTH;
    if (!verdict_has_failed(&report->verdict))
        profile_print_summary(report, prose);
    print_buses(report, prose);
    tasks_print_summary(report, prose);
    points_print_summary(report, prose);
    if (verdict_has_failed(&report->verdict)) {
        print_problems(diagnosis, prose);
    } else {
        print_split(report, prose);
        print_blame(report, prose);
        what_if_print_advice(report, prose);
        print_problems(diagnosis, prose);
        if (diagnosis_caveat(diagnosis) && report->traffic.messages != 0)
            prose_say(prose, "note", diagnosis_caveat(diagnosis));
    }
}
