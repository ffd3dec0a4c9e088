#include "host/report/what_if.h"

#include "base/file.h"
#include "base/units.h"
#include "host/analysis/predicted/predicted_run.h"
#include "host/analysis/replay/advice_text.h"
#include "host/analysis/replay/change.h"
#include "host/formats/export.h"

#define WIDEST_IDEAL_RANGE 0.02 /* of the window; beyond that, the two efficiencies are unknown */

static int64_t length_of(const struct report *report)
{
    return report->to - report->from;
}

static bool split_communication(struct report *report, struct predictor *predictor,
                                struct error *error)
{
    const double length = (double)length_of(report),
                 communication = report->efficiency.communication;
    struct speeds speeds;
    struct gain gain;
    bool ok = speeds_open(&speeds, &predictor->use->graph) || fail_memory(error);
    speeds.bytes = speeds.latency = 0;
    ok = ok && predict(predictor, &speeds, false, &gain, error);
    speeds_free(&speeds);
    if (ok && communication > 0 && !predictor->use->path.is_refused &&
        gain.most - gain.least <= WIDEST_IDEAL_RANGE * length &&
        coverage_find_unknown(report->trace, report->from, report->to, length_of(report)) ==
            NET_NONE) {
        report->transfer_efficiency = CLAMP(1 - gain.likely / length, communication, 1);
        report->serialisation_efficiency = communication / report->transfer_efficiency;
    }
    return ok;
}

static bool save(const struct report *report, const struct report_options *asked,
                 const struct predictor *predictor, const struct speeds *speeds,
                 const struct warnings *warnings, struct error *error)
{
    const struct destination destination = {
        .path = asked->save_path, .source_path = report->path, .warnings = warnings};
    const struct writer *writer = export_find_writer(&destination, error);
    struct buffer note = {0};
    buffer_printf(&note, "this run never took place: it is what a replay of %s predicts for %s",
                  path_name(report->path), buffer_text(&report->changes));
    struct trace *trace =
        writer && (!note.failed || fail_memory(error))
            ? predicted_run_make(predictor, speeds, &report->what_if.gain, note.data, error)
            : NULL;
    const bool ok = trace && export_trace(writer, trace, &destination, error);
    trace_close(trace);
    buffer_free(&note);
    return ok;
}

static bool try_changes(struct report *report, const struct report_options *asked,
                        struct predictor *predictor, const struct warnings *warnings,
                        struct error *error)
{
    const struct event_graph *graph = &predictor->use->graph;
    struct speeds speeds;
    bool ok = speeds_open(&speeds, graph) || fail_memory(error);
    for (size_t i = 0; ok && i < asked->changes.count; i++) {
        const char *change = asked->changes.items[i];
        buffer_printf(&report->changes, "%s%s", i == 0 ? "" : " and ", change);
        ok = change_apply(change, &speeds, predictor->use, error) ||
             fail(error, "--what-if %s: %s", change, error->text);
    }
    ok = ok && (!report->changes.failed || fail_memory(error)) &&
         outcome_find(&report->what_if, predictor, &speeds, true, error) &&
         (!asked->save_path || save(report, asked, predictor, &speeds, warnings, error));
    speeds_free(&speeds);
    return ok;
}

bool what_if_replay(struct report *report, const struct report_options *asked,
                    const struct warnings *warnings, struct error *error)
{
    const bool has_failed = verdict_has_failed(&report->verdict);
    struct predictor predictor = {.use = &report->diagnosis.time_use};
    report->serialisation_efficiency = report->transfer_efficiency = NAN;
    report->advice.bottleneck.node = NET_NONE;
    const bool ok =
        (asked->changes.count == 0 || try_changes(report, asked, &predictor, warnings, error)) &&
        (!asked->wants_ideal_run || has_failed || split_communication(report, &predictor, error)) &&
        (!asked->wants_advice || has_failed || advice_find(&report->advice, &predictor, error));
    predictor_free(&predictor);
    return ok;
}

void what_if_print_advice(const struct report *report, struct prose *prose)
{
    const struct time_use *use = &report->diagnosis.time_use;
    const struct advice *advice = &report->advice;
    if (report->transfer_efficiency < 1 - LEAST_SHARE) {
        buffer_printf(
            &prose->text, "would leave %s: transfer efficiency %s, serialisation efficiency %s",
            format_time(llround(report->transfer_efficiency * (double)length_of(report))).text,
            format_percent(report->transfer_efficiency).text,
            format_percent(report->serialisation_efficiency).text);
        prose_flush(prose, "ideal links");
    }
    if (advice_word_bottleneck(&prose->text, advice, use))
        prose_flush(prose, "bottleneck");
    const char *label = "advice";
    for (size_t i = 0; i < advice->changes.count; i++) {
        const struct advised *advised = &advice->changes.items[i];
        if (advice_is_told_already(advice, advised))
            continue;
        advice_word_change(&prose->text, advised->change, &advised->outcome, use);
        prose_flush(prose, label);
        label = "";
    }
}

/* Not merely missing, or with an end that is not on record. */
static bool has_unfinished_node(const struct run *run)
{
    for (size_t i = 0; i < run->nodes.count; i++) {
        const struct run_node *node = &run->nodes.items[i];
        if (node->status != NODE_FINISHED && node->status != NODE_MISSING &&
            !run_node_is_frozen(node))
            return true;
    }
    return false;
}

void what_if_print(const struct report *report, struct prose *prose)
{
    const struct time_use *use = &report->diagnosis.time_use;
    if (report->changes.size == 0)
        return;
    prose_say(prose, NULL, "");
    buffer_printf(&prose->text, "Predicted: %s instead of %s. ",
                  format_time(gain_new_length(report->what_if.gain.likely, length_of(report))).text,
                  format_time(length_of(report)).text);
    advice_word_change(&prose->text, report->changes.data, &report->what_if, use);
    buffer_add_text(&prose->text, ".");
    if (report->what_if.leaves_callees)
        buffer_add_text(&prose->text,
                        " That is the function's own code, without what it calls; see call:NAME.");
    advice_word_limits(&prose->text, use, report->what_if.gain.doubts);
    if (!report->verdict.has_finished && has_unfinished_node(use->graph.run))
        buffer_add_text(&prose->text,
                        " The run did not finish, so this is the time to get as far as it did.");
    prose_flush(prose, NULL);
}

static void write_limit(const struct report *report, const struct outcome *outcome,
                        struct json *json)
{
    static const char *const doubts[DOUBT_COUNT] = {"order",      "farm",  "timers",    "timeouts",
                                                    "last_round", "peers", "phases",    "samples",
                                                    "unrecorded", "wakes", "unaligned", "overview"};
    static const char *const limits[TIME_KIND_COUNT] = {[TIME_WORK] = "work",
                                                        [TIME_TRANSFER] = "transfer",
                                                        [TIME_BUS_WAIT] = "bus_wait",
                                                        [TIME_SLEEP] = "sleep"};
    json_string(json, "next_limit", limits[outcome->limit]);
    json_string(json, "next_node", report_name(report, outcome->node));
    json_begin_array(json, "doubts");
    for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
        if (outcome->gain.doubts >> doubt & 1)
            json_string(json, NULL, doubts[doubt]);
    json_end_array(json);
}

static void write_bottleneck(const struct report *report, struct json *json)
{
    const struct bottleneck *found = &report->advice.bottleneck;
    if (found->node == NET_NONE) {
        json_null(json, "bottleneck");
        return;
    }
    json_begin_object(json, "bottleneck");
    json_string(json, "node", report_name(report, found->node));
    json_bool(json, "clear", found->is_clear);
    json_real(json, "share", found->share);
    json_integer(json, "gain_ns", llround(found->twice.gain.likely));
    json_integer(json, "utmost_gain_ns",
                 llround(fmax(found->utmost.gain.likely, found->twice.gain.likely)));
    json_string(json, "next_node",
                found->utmost.node == found->node ? NULL : report_name(report, found->utmost.node));
    json_integer(json, "path_from_ns", report->diagnosis.time_use.path.from);
    json_integer(json, "path_to_ns", report->diagnosis.time_use.path.to);
    json_end_object(json);
}

/* What the lists of nodes leave out of the blame and the path. */
static void write_causes(const struct report *report, struct json *json)
{
    const struct time_use *use = &report->diagnosis.time_use;
    const struct critical_path *path = &use->path;
    const double waiting = use->blame.total;
    struct buffer remark = {0};
    if (use->blame.unaligned > 0)
        advice_word_unaligned(&remark, &use->blame);
    json_begin_object(json, "waiting");
    json_real(json, "transfers", use->blame.transfers / waiting);
    json_real(json, "buses", use->blame.buses / waiting);
    json_real(json, "unknown", use->blame.unseen / waiting);
    json_real(json, "unaligned", use->blame.unaligned / waiting);
    json_string(json, "remark", remark.size ? buffer_text(&remark) : NULL);
    json_end_object(json);
    buffer_free(&remark);
    json_begin_object(json, "critical_path");
    json_integer(json, "work_ns", path->totals[TIME_WORK]);
    json_integer(json, "transfer_ns", path->totals[TIME_TRANSFER]);
    json_integer(json, "bus_wait_ns", path->totals[TIME_BUS_WAIT]);
    json_integer(json, "sleep_ns", path->totals[TIME_SLEEP]);
    json_integer(json, "unknown_ns", path->totals[TIME_NO_DETAIL]);
    json_string(json, "refused", path->is_refused ? PATH_REFUSED : NULL);
    json_end_object(json);
}

void what_if_write_json(const struct report *report, struct json *json)
{
    write_bottleneck(report, json);
    write_causes(report, json);
    json_begin_array(json, "advice");
    for (size_t i = 0; i < report->advice.changes.count; i++) {
        const struct advised *advised = &report->advice.changes.items[i];
        json_begin_object(json, NULL);
        json_string(json, "change", advised->change);
        json_integer(json, "gain_ns", llround(advised->outcome.gain.likely));
        json_integer(json, "least_gain_ns", llround(advised->outcome.gain.least));
        json_integer(json, "most_gain_ns", llround(advised->outcome.gain.most));
        write_limit(report, &advised->outcome, json);
        json_end_object(json);
    }
    json_end_array(json);
    if (report->changes.size == 0)
        return;
    const struct gain *gain = &report->what_if.gain;
    json_begin_object(json, "what_if");
    json_integer(json, "duration_ns", gain_new_length(gain->likely, length_of(report)));
    json_integer(json, "least_ns", gain_new_length(gain->most, length_of(report)));
    json_integer(json, "most_ns", gain_new_length(gain->least, length_of(report)));
    write_limit(report, &report->what_if, json);
    json_end_object(json);
}
