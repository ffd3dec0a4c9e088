#include "host/report/gates.h"

#include "base/any_case.h"
#include "base/text.h"
#include "base/units.h"
#include "host/analysis/rules/rule.h"
#include "host/trace/bus_load.h"

#include <math.h>
#include <string.h>

#define ANY "any"
#define FAULTS "faults"
#define UNFINISHED "unfinished"

static const char *const groups[] = {FAULTS, UNFINISHED, ANY};

static enum finding_need need_of(const char *kind)
{
    return finding_kinds[finding_id_of(kind)].need;
}

/* What --fail-on takes; NULL after the last. */
static const char *known_word(const struct rules *rules, size_t index)
{
    if (index < FINDING_OF_RULE)
        return finding_kinds[index].name;
    index -= FINDING_OF_RULE;
    if (index < rules->list.count)
        return rules->list.items[index].kind;
    index -= rules->list.count;
    return index < COUNT_OF(groups) ? groups[index] : NULL;
}

static bool fail_unknown(const char *typed, const struct rules *rules, struct error *error)
{
    struct suggestion suggestion = {.typed = typed};
    struct buffer all = {0};
    const char *kind;
    for (size_t i = 0; (kind = known_word(rules, i)); i++) {
        suggestion_offer(&suggestion, kind);
        buffer_printf(&all, known_word(rules, i + 1) ? "%s, " : "or %s", kind);
    }
    if (suggestion.best)
        error_format(error, "--fail-on: there is no kind '%s'; did you mean '%s'?", typed,
                     suggestion.best);
    else
        error_format(error, "--fail-on: there is no kind '%s'; give %s", typed, buffer_text(&all));
    buffer_free(&all);
    return false;
}

static bool add_kind(struct gates *gates, const char *typed, const struct report_options *asked,
                     struct error *error)
{
    const char *kind;
    for (size_t i = 0; (kind = known_word(&asked->rules, i)); i++) {
        if (!any_case_equal(typed, kind))
            continue;
        if (need_of(kind) == NEEDS_EXPECT && !asked->expected_path)
            return fail(error, "--fail-on %s needs the pairs to expect; add --expect FILE", kind);
        return names_add(&gates->words, kind) || fail_memory(error);
    }
    return fail_unknown(typed, &asked->rules, error);
}

static bool add_kinds(struct gates *gates, const char *list, const struct report_options *asked,
                      struct error *error)
{
    struct buffer word = {0};
    bool ok = true;
    do {
        const size_t length = strcspn(list, ", ");
        buffer_clear(&word);
        buffer_add(&word, list, length);
        ok = add_kind(gates, buffer_text(&word), asked, error);
        list += length + strspn(list + length, ", ");
    } while (ok && *list);
    buffer_free(&word);
    return ok;
}

static bool parse_percent(const char *text, double *percent, struct error *error)
{
    char number[64];
    const size_t length = strlen(text) - (*text && text[strlen(text) - 1] == '%');
    snprintf(number, sizeof number, "%.*s", (int)MIN(length, sizeof number), text);
    return (parse_real(number, percent, error) && *percent >= 0 && *percent <= 100) ||
           fail(error, "--fail-under: '%s' is no percentage; give 0 to 100, such as 80", text);
}

bool gates_parse(struct gates *gates, const char *percent, const struct option_list *kinds,
                 const struct report_options *asked, struct error *error)
{
    gates->has_least_efficiency = percent;
    bool ok = !percent || parse_percent(percent, &gates->least_percent, error);
    for (size_t i = 0; ok && i < kinds->count; i++)
        ok = add_kinds(gates, kinds->items[i], asked, error);
    return ok;
}

void gates_free(struct gates *gates)
{
    names_free(&gates->words);
}

static bool covers(const char *word, const struct finding *finding)
{
    return strcmp(word, finding->kind) == 0 || strcmp(word, ANY) == 0 ||
           (strcmp(word, FAULTS) == 0 && !finding_is_advice(finding));
}

static const struct finding *first_of(const struct report *report, enum finding_id id)
{
    const struct finding *finding;
    for (size_t i = 0; (finding = report_finding(report, i)) && finding->id != id; i++)
        continue;
    return finding;
}

static bool has_unknown_bus(const struct report *report)
{
    const struct run *run = report->run;
    for (size_t i = 0; i < run->buses.count; i++)
        if (isnan(bus_measure_load(report->trace, &run->buses.items[i], report->from, report->to)
                      .load))
            return true;
    return false;
}

/* Why the run may have a finding of that word which it does not show; or NULL. */
static const char *doubt(const struct report *report, const char *word)
{
    const bool is_any = strcmp(word, ANY) == 0, is_group = is_any || strcmp(word, FAULTS) == 0;
    const bool asks_for_end = strcmp(word, UNFINISHED) == 0;
    const enum finding_id id = finding_id_of(word);
    if (is_group || asks_for_end || finding_kinds[id].is_of_ending) {
        if (first_of(report, FINDING_UNKNOWN) && id != FINDING_HALTED)
            return first_of(report, FINDING_UNKNOWN)->text;
        if (report->verdict.has_frozen_node && id != FINDING_HALTED)
            return "cannot tell how it ended, for a node froze its log and went on";
    }
    /* Boards are collected as they run, but a simulation that was stopped had more to do. */
    if ((asks_for_end || (is_any && report->run->capabilities.is_reproducible)) &&
        report->verdict.hangs.is_still_running)
        return "it was stopped before its end";
    if (asks_for_end)
        return NULL;
    if (id == FINDING_SATURATED_BUS && has_unknown_bus(report))
        return "cannot tell, for the load of a bus is not known";
    if ((is_group || id == FINDING_UNEXPECTED_PAIR) && report->run->capabilities.lacks_checks)
        return "cannot tell, for the program's own checks were not all made; see the note";
    if (id == FINDING_UNEXPECTED_PAIR && !report->asked->expected_path &&
        !report->run->capabilities.expects_peers)
        return "cannot tell which pairs to expect; add --expect FILE, or call vpmt_expect()";
    if (!is_group && need_of(word) == NEEDS_EVENTS && !report->has_events)
        return "cannot tell without events=on (vpmt-run --events)";
    if ((is_group || id == FINDING_SILENT_PAIR) && report->untold_pairs > 0)
        return "cannot tell, for part of the record is missing";
    return NULL;
}

static bool passes_word(const struct report *report, const char *word,
                        const struct command *command)
{
    const struct finding *finding;
    for (size_t i = 0; (finding = report_finding(report, i)); i++)
        if (covers(word, finding) ||
            (strcmp(word, UNFINISHED) == 0 && i < report->verdict.hangs.findings.list.count &&
             finding_is_cause(finding)))
            break;
    finding = finding ? finding : first_of(report, FINDING_INCOMPLETE);
    const char *reason = finding ? finding->text : doubt(report, word);
    const bool names_kind = finding && strcmp(word, finding->kind) != 0;
    if (reason)
        command_say(command, "%s fails --fail-on %s: %s%s%s", report->path, word,
                    names_kind ? finding->kind : "", names_kind ? ": " : "", reason);
    return !reason;
}

static bool passes_efficiency(const struct report *report, double least,
                              const struct command *command)
{
    const double rounding = 1e-9, percent = 100 * report->efficiency.mean;
    const struct finding *incomplete = first_of(report, FINDING_INCOMPLETE);
    const uint32_t unseen =
        coverage_find_unknown(report->trace, report->from, report->to, report->to - report->from);
    if (isnan(percent))
        command_say(command, "%s fails --fail-under %g: its efficiency is unknown", report->path,
                    least);
    else if (percent + rounding < least)
        command_say(command, "%s fails --fail-under %g: its efficiency is %g%%", report->path,
                    least, percent);
    else if (!incomplete && unseen != NET_NONE)
        command_say(command,
                    "%s fails --fail-under %g: cannot tell, for over half of %s's time is unknown",
                    report->path, least, report_name(report, unseen));
    else if (incomplete)
        command_say(command, "%s fails --fail-under %g: %s: %s", report->path, least,
                    incomplete->kind, incomplete->text);
    else
        return true;
    return false;
}

bool gates_pass(const struct gates *gates, const struct report *report,
                const struct command *command)
{
    bool passes =
        !gates->has_least_efficiency || passes_efficiency(report, gates->least_percent, command);
    for (uint32_t number = 1; number <= gates->words.texts.count; number++)
        passes &= passes_word(report, names_text(&gates->words, number), command);
    return passes;
}
