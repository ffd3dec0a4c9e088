#include "host/analysis/diagnosis.h"

#include "base/units.h"
#include "host/analysis/time/buses.h"

#define NEARLY_ALL 0.95

bool diagnosis_make(struct diagnosis *diagnosis, const struct verdict *verdict, int64_t from,
                    int64_t to, struct error *error)
{
    const struct trace *trace = verdict->trace;
    *diagnosis = (struct diagnosis){verdict, trace, verdict->run, .from = from, .to = to};
    return time_use_measure(&diagnosis->time_use, trace, from, to, error) &&
           checks_make(&diagnosis->checks, trace, &verdict->hangs, &diagnosis->problems, error) &&
           (buses_find_saturated(trace, from, to, &diagnosis->problems) || fail_memory(error));
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    time_use_free(&diagnosis->time_use);
    checks_free(&diagnosis->checks);
    findings_free(&diagnosis->problems);
}

bool diagnosis_apply_rules(struct diagnosis *diagnosis, const struct rules *rules, int64_t memory,
                           struct error *error)
{
    return rules_apply(rules, diagnosis->trace, diagnosis->from, diagnosis->to, memory,
                       &diagnosis->problems, error);
}

bool diagnosis_is_news(const struct diagnosis *diagnosis, const struct finding *problem)
{
    return problem->cause == FINDING_NO_CAUSE &&
           (!finding_is_advice(problem) || !verdict_has_failed(diagnosis->verdict));
}

static struct quantity percent_of(int64_t part, int64_t whole)
{
    return format_percent((double)part / (double)whole);
}

static void word_gain(struct buffer *text, const struct run *run, const struct bottleneck *found,
                      int64_t length)
{
    _Static_assert(BOTTLENECK_SPEEDUP == 2, "the text says twice");
    buffer_printf(text,
                  "%s: its work is %s of the critical path. Twice as fast, it would save %s (%s)",
                  run->nodes.items[found->node].name, format_percent(found->share).text,
                  format_time(found->gain).text, percent_of(found->gain, length).text);
    if (found->utmost_gain > found->gain)
        buffer_printf(text, "; at most %s (%s)", format_time(found->utmost_gain).text,
                      percent_of(found->utmost_gain, length).text);
    if (found->is_limited)
        buffer_printf(text, ", where %s becomes the limit",
                      run->nodes.items[found->next_node].name);
    buffer_add_text(text, ".");
}

static void word_no_gain(struct buffer *text, const struct run *run, const struct time_use *use,
                         int64_t length)
{
    const int64_t *totals = use->path.totals, path_length = use->path.to - use->path.from;
    buffer_add_text(text, "no single node");
    if (path_length > 0) {
        buffer_printf(text, ": the critical path is %s work, %s transfer",
                      percent_of(totals[TIME_WORK], path_length).text,
                      percent_of(totals[TIME_TRANSFER], path_length).text);
        if (totals[TIME_BUS_WAIT] > 0)
            buffer_printf(text, ", %s waiting for %s",
                          percent_of(totals[TIME_BUS_WAIT], path_length).text,
                          buses_name(run).text);
        buffer_printf(text, " and %s sleep", percent_of(totals[TIME_SLEEP], path_length).text);
    }
    buffer_add_text(text, ".");
    if (use->bottleneck.node != NET_NONE)
        buffer_printf(text, " %s works most on it, but tuning it alone would save %s at most.",
                      run->nodes.items[use->bottleneck.node].name,
                      percent_of(use->bottleneck.utmost_gain, length).text);
}

static bool has_unaligned_clocks(const struct run *run)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        if (run_node_is_unaligned(&run->nodes.items[i]))
            return true;
    return false;
}

bool diagnosis_word_bottleneck(struct buffer *text, const struct diagnosis *diagnosis)
{
    const struct time_use *use = &diagnosis->time_use;
    const int64_t length = diagnosis->to - diagnosis->from;
    const int64_t active = length - use->path.quiet;
    if (verdict_has_failed(diagnosis->verdict))
        return false;
    if (use->bottleneck.is_in_doubt) {
        buffer_add_text(text,
                        "not known: too much of the time has no detail, or no record at all. "
                        "A larger reserve= keeps more, and a window with detail can be judged.");
        if (diagnosis->run->buses.count > 0 &&
            coverage_of_events(diagnosis->run, diagnosis->from, diagnosis->to) == EVENTS_NONE)
            buffer_add_text(text, " On a bus, events=on tells who received each transfer.");
        return true;
    }
    if (use->path.from == use->path.to && use->bottleneck.node == NET_NONE)
        return false;
    if (use->bottleneck.is_clear)
        word_gain(text, diagnosis->run, &use->bottleneck, length);
    else
        word_no_gain(text, diagnosis->run, use, length);
    if (use->bottleneck.uses_totals && use->path.from == use->path.to)
        buffer_add_text(text, " There is no detail, so this is judged by the nodes' totals.");
    else if (use->bottleneck.uses_totals)
        buffer_printf(
            text, " The path covers only %s to %s, and the rest is judged by the nodes' totals.",
            format_time(use->path.from).text, format_time(use->path.to).text);
    if ((double)active < NEARLY_ALL * (double)length)
        buffer_printf(text, " No node did anything for %s after %s.",
                      format_time(use->path.quiet).text, format_time(use->path.last_act).text);
    if (has_unaligned_clocks(diagnosis->run))
        buffer_add_text(text, " The clocks are not aligned, so this and the blame may be wrong.");
    return true;
}

const char *diagnosis_caveat(const struct diagnosis *diagnosis)
{
    static const char *const caveats[EVENTS_WHOLE + 1] = {
        [EVENTS_NONE] = "The rules and the checks of messages need events=on (vpmt-run --events).",
        [EVENTS_PARTIAL] = "The event log is partial, so counts and shares are of the messages "
                           "that it kept. A larger reserve= keeps more.",
    };
    const enum event_coverage coverage =
        coverage_of_events(diagnosis->run, diagnosis->from, diagnosis->to);
    if (coverage == EVENTS_NONE && !diagnosis->run->capabilities.can_log_events)
        return "This kind of run has no log of messages, for the rules and the checks to use.";
    return caveats[coverage];
}
