/* Applies the rules to a window, and words a finding for each that holds. */
#include "base/units.h"
#include "host/analysis/rules/search.h"

#include <stdlib.h>

struct result {
    const struct rule *rule;
    struct matches matches;
};

static int most_severe_first(const void *first, const void *second)
{
    const struct result *a = first, *b = second;
    return a->matches.severity != b->matches.severity
               ? ORDER(b->matches.severity, a->matches.severity)
               : ORDER(a->rule, b->rule);
}

static void word_call(struct buffer *text, const struct run *run, uint32_t node,
                      const struct call *call)
{
    buffer_printf(text, "%s%s%s", run->nodes.items[node].name, call->source ? " at " : "",
                  names_text(&run->texts, call->source));
}

static void add_finding(struct findings *findings, const struct run *run,
                        const struct result *result)
{
    const struct matches *matches = &result->matches;
    const struct message *worst = matches->worst;
    struct buffer text = {0};
    buffer_printf(&text, "%s: %s in %s message%s, the worst from ", result->rule->name,
                  format_percent(matches->severity).text,
                  format_count((int64_t)matches->count).text, plural(matches->count));
    word_call(&text, run, worst->from, &worst->send);
    buffer_add_text(&text, " to ");
    word_call(&text, run, worst->to, &worst->receive);
    buffer_printf(&text, " after %s%s%s", format_time(message_start(worst)).text,
                  *result->rule->description ? ". " : "", result->rule->description);
    findings_add(findings, FINDING_OF_RULE, (uint32_t[]){worst->from, worst->to},
                 worst->from == worst->to ? 1 : 2, message_start(worst), &text);
    if (findings->failed)
        return;
    struct finding *added = &findings->list.items[findings->list.count - 1];
    added->kind = result->rule->kind;
    added->severity = matches->severity;
}

bool rules_apply(const struct rules *rules, const struct trace *trace,
                 const struct messages *messages, int64_t from, int64_t to,
                 struct findings *findings, struct error *error)
{
    struct evaluator evaluator;
    ARRAY(struct result) results = {0};
    bool ok = evaluator_init(&evaluator, rules, trace, messages, from, to) || fail_memory(error);
    for (size_t i = 0; ok && i < rules->list.count; i++) {
        struct result result = {.rule = &rules->list.items[i]};
        ok = search_rule(&evaluator, result.rule, &result.matches, error);
        if (ok && result.matches.count > 0 && result.matches.severity >= result.rule->threshold)
            ok = array_push(&results, result) || fail_memory(error);
    }
    array_sort(&results, most_severe_first);
    for (size_t i = 0; ok && i < results.count; i++)
        add_finding(findings, evaluator.run, &results.items[i]);
    free(results.items);
    evaluator_free(&evaluator);
    return ok && (!findings->failed || fail_memory(error));
}
