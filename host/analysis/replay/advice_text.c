#include "host/analysis/replay/advice_text.h"

#include "base/units.h"
#include "host/analysis/time/buses.h"
#include "host/trace/coverage.h"

#define NEARLY_ALL 0.95

static struct quantity percent_of(double part, int64_t whole)
{
    return format_percent(part / (double)whole);
}

static void word_gain(struct buffer *text, const struct event_graph *graph,
                      const struct bottleneck *found, int64_t length)
{
    const struct run *run = graph->run;
    const struct outcome *utmost = &found->utmost;
    const char *name = run->nodes.items[found->node].name,
               *limit = outcome_limit_name(utmost, graph);
    if (found->job_share > 0)
        buffer_printf(text, "%s: it does %s of a farm's jobs.", name,
                      format_percent(found->job_share).text);
    else
        buffer_printf(text, "%s: its work is %s of the critical path.", name,
                      format_percent(found->share).text);
    buffer_add_text(text, " Twice as fast, it would save ");
    outcome_word_gain(text, &found->twice.gain, length);
    const bool is_limit = utmost->gain.likely + 1 > found->twice.gain.most;
    if (is_limit && utmost->gain.likely > found->twice.gain.likely + 1)
        buffer_printf(text, "; at most %s (%s)", format_time(llround(utmost->gain.likely)).text,
                      percent_of(utmost->gain.likely, length).text);
    if (is_limit && utmost->node != found->node && limit && found->job_share == 0)
        buffer_printf(text, ", and then %s is the limit", limit);
    buffer_add_text(text, ".");
}

static void word_no_gain(struct buffer *text, const struct bottleneck *found,
                         const struct time_use *use, int64_t length)
{
    const struct run *run = use->graph.run;
    const int64_t *totals = use->path.totals, path_length = use->path.to - use->path.from;
    buffer_add_text(text, "no single node");
    if (path_length > 0) {
        buffer_printf(text, ": the critical path is %s work, %s transfer",
                      percent_of((double)totals[TIME_WORK], path_length).text,
                      percent_of((double)totals[TIME_TRANSFER], path_length).text);
        if (totals[TIME_BUS_WAIT] > 0)
            buffer_printf(text, ", %s waiting for %s",
                          percent_of((double)totals[TIME_BUS_WAIT], path_length).text,
                          buses_name(run).text);
        const bool has_unknown = !gain_is_nothing((double)totals[TIME_NO_DETAIL], path_length);
        buffer_printf(text, has_unknown ? ", %s sleep" : " and %s sleep",
                      percent_of((double)totals[TIME_SLEEP], path_length).text);
        if (has_unknown)
            buffer_printf(text, " and %s unknown",
                          percent_of((double)totals[TIME_NO_DETAIL], path_length).text);
    }
    buffer_add_text(text, ".");
    if (found->node == NET_NONE)
        return;
    const struct gain *gain = &found->twice.gain;
    if (gain_is_nothing(fmax(gain->most, 0), length)) {
        buffer_add_text(text, " None would save anything by being twice as fast on its own.");
        return;
    }
    buffer_printf(text, " The best is %s, which twice as fast would %s ",
                  run->nodes.items[found->node].name, gain->likely < 0 ? "cost" : "save only");
    outcome_word_gain(text, &found->twice.gain, length);
    buffer_add_text(text, ".");
}

void advice_word_limits(struct buffer *text, const struct time_use *use, unsigned doubts)
{
    const int64_t length = use->graph.window.end - use->graph.window.start;
    prediction_word_doubts(text, use, doubts | (unsigned)use->overview.is_needed << DOUBT_OVERVIEW);
    if ((double)(length - use->path.quiet) < NEARLY_ALL * (double)length)
        buffer_printf(text, " No node did anything for %s after %s.",
                      format_time(use->path.quiet).text, format_time(use->path.last_act).text);
    if (use->graph.unaligned_count > 0)
        buffer_add_text(text, " Nodes whose clocks are not aligned are left out.");
}

static void word_obstacle(struct buffer *text, enum obstacle obstacle, const struct time_use *use)
{
    static const char *const reasons[] = {
        [OBSTACLE_NO_DETAIL] = "too much of the time has no detail, or no record at all. A larger "
                               "reserve= keeps more, and a window with detail can be judged",
        [OBSTACLE_UNALIGNED] = PATH_REFUSED,
        [OBSTACLE_SAMPLING] = "the samples do not show what ended most waits on the critical "
                              "path. A shorter period sees more",
        [OBSTACLE_UNSEEN_FARM] =
            "several nodes are equally busy for one neighbour, and the samples miss their "
            "messages. With fixed shares, none would save much on its own; in a farm, the one that "
            "does most jobs would. An observed run tells which",
    };
    const struct run *run = use->graph.run;
    const struct interval window = use->graph.window;
    if (obstacle == OBSTACLE_LOADING) {
        const int64_t loaded = coverage_end_of_loading(use->graph.trace);
        buffer_printf(
            text,
            "not known: nodes were still being loaded until %s, and have no record before "
            "they start. A window from then on can be judged, with --from.",
            format_time(loaded).text);
        return;
    }
    buffer_printf(text, "not known: %s.", reasons[obstacle]);
    if (obstacle == OBSTACLE_NO_DETAIL && run->buses.count > 0 &&
        coverage_of_events(run, window.start, window.end) == EVENTS_NONE)
        buffer_add_text(text, " On a bus, events=on tells who received each transfer.");
}

bool advice_word_bottleneck(struct buffer *text, const struct advice *advice,
                            const struct time_use *use)
{
    const struct bottleneck *found = &advice->bottleneck;
    const struct interval window = use->graph.window;
    if (found->obstacle) {
        word_obstacle(text, found->obstacle, use);
        return true;
    }
    if (use->path.from == use->path.to && found->node == NET_NONE)
        return false;
    if (found->is_clear)
        word_gain(text, &use->graph, found, window.end - window.start);
    else
        word_no_gain(text, found, use, window.end - window.start);
    unsigned doubts = 0;
    for (size_t i = 0; i < advice->changes.count; i++)
        doubts |= advice->changes.items[i].outcome.gain.doubts;
    advice_word_limits(text, use, doubts);
    return true;
}

void advice_word_unaligned(struct buffer *text, const struct blame *blame)
{
    buffer_printf(text,
                  "%s of the waiting is for or by nodes whose clocks are not aligned, so its cause "
                  "cannot be told.",
                  format_percent(blame->unaligned / blame->total).text);
}

void advice_word_change(struct buffer *text, const char *change, const struct outcome *outcome,
                        const struct time_use *use)
{
    const char *limit = outcome_limit_name(outcome, &use->graph);
    buffer_printf(text, "%s would %s ", change, outcome->gain.likely < 0 ? "cost" : "save");
    outcome_word_gain(text, &outcome->gain, use->graph.window.end - use->graph.window.start);
    if (limit)
        buffer_printf(
            text, "; %s %s",
            outcome_keeps_limit(outcome, use) ? "the limit is still" : "then the limit is", limit);
}
