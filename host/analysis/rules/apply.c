/* Finds where each rule holds in a window, and words a finding for it.
 *
 * With two operations, the partners are sorted by the values that `=` joins on, and then by one
 * comparison, so each operation's candidates are adjacent. If only a second comparison is left, the
 * best candidate of each range is known beforehand. Otherwise each is tried. */
#include "base/units.h"
#include "host/analysis/rules/evaluator.h"

#include <math.h>
#include <stdlib.h>

#define MOST_KEYS 3
#define MOST_TRIES 100000000
#define NO_PARTNER SIZE_MAX

/* A condition with the partner on one side only. A comparison is turned, by `sign`, so that it
 * holds for the partners with low values. */
struct join {
    uint32_t own, partner;
    double sign;
    bool is_strict;
};

struct partner {
    double keys[MOST_KEYS + 1]; /* the last is the first comparison's */
    double second;              /* the second comparison's */
    size_t operation;
    size_t best[2]; /* of the partners up to here with these keys, the two lowest in `second` */
};

/* An operation counts once, with the partner that makes it most severe. */
struct matches {
    const struct rule *rule;
    size_t count;
    long double severity; /* so that the order of the sum does not show */
    double worst_severity;
    struct message worst;
    int64_t tries;
};

struct search {
    const struct evaluator *evaluator;
    const struct rule *rule;
    unsigned own, other; /* the rule's operations: the one that is counted, and its partner */
    struct join keys[MOST_KEYS], orders[2];
    size_t key_count, order_count;
    bool tries_every_pair;
    ARRAY(struct partner) partners;
};

static const struct term *term_at(const struct search *search, uint32_t term)
{
    return &search->evaluator->rules->terms.items[term];
}

static void plan_condition(struct search *search, const struct term *condition)
{
    const unsigned left = term_at(search, condition->left)->uses,
                   right = term_at(search, condition->right)->uses;
    const bool is_split = (left ^ right) == 3 && left && right,
               partner_is_left = left == 1U << search->other;
    const bool is_order = condition->kind == TERM_LESS || condition->kind == TERM_AT_MOST;
    const struct join join = {partner_is_left ? condition->right : condition->left,
                              partner_is_left ? condition->left : condition->right,
                              partner_is_left || !is_order ? 1 : -1, condition->kind == TERM_LESS};
    if (is_split && condition->kind == TERM_EQUAL && search->key_count < MOST_KEYS)
        search->keys[search->key_count++] = join;
    else if (is_split && is_order && search->order_count < COUNT_OF(search->orders))
        search->orders[search->order_count++] = join;
    else
        search->tries_every_pair = true;
}

static void plan(struct search *search)
{
    const unsigned severity_uses = term_at(search, search->rule->severity)->uses;
    search->own = severity_uses == 2;
    search->other = !search->own;
    search->tries_every_pair = severity_uses == 3;
    for (size_t i = 0; i < search->rule->condition_count; i++)
        if (term_at(search, search->rule->conditions[i])->uses == 3)
            plan_condition(search, term_at(search, search->rule->conditions[i]));
}

/* Whether the conditions hold that read no operation outside `uses`. */
static bool holds(const struct search *search, unsigned uses, const size_t *chosen)
{
    for (size_t i = 0; i < search->rule->condition_count; i++) {
        const uint32_t condition = search->rule->conditions[i];
        if (!(term_at(search, condition)->uses & ~uses) &&
            evaluator_value(search->evaluator, condition, chosen) == 0)
            return false;
    }
    return true;
}

static double side_value(const struct search *search, const struct join *join, bool is_partner,
                         size_t operation)
{
    const double value = evaluator_value(search->evaluator, is_partner ? join->partner : join->own,
                                         (size_t[]){operation, operation});
    return isnan(value) ? INFINITY : join->sign * value;
}

static struct partner describe(const struct search *search, bool is_partner, size_t operation)
{
    struct partner partner = {.operation = operation};
    for (size_t i = 0; i < search->key_count; i++)
        partner.keys[i] = side_value(search, &search->keys[i], is_partner, operation);
    if (search->order_count > 0)
        partner.keys[MOST_KEYS] = side_value(search, &search->orders[0], is_partner, operation);
    if (search->order_count > 1)
        partner.second = side_value(search, &search->orders[1], is_partner, operation);
    return partner;
}

static int compare_keys(const struct partner *a, const struct partner *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a->keys[i] != b->keys[i])
            return ORDER(a->keys[i], b->keys[i]);
    return 0;
}

static int by_keys(const void *a, const void *b)
{
    return compare_keys(a, b, MOST_KEYS + 1);
}

static bool list_partners(struct search *search)
{
    for (size_t i = 0; i < search->evaluator->operations.count; i++)
        if (holds(search, 1U << search->other, (size_t[]){i, i}) &&
            !array_push(&search->partners, describe(search, true, i)))
            return false;
    array_sort(&search->partners, by_keys);
    struct partner *items = search->partners.items;
    for (size_t i = 0; i < search->partners.count; i++) {
        const bool is_first = i == 0 || compare_keys(&items[i - 1], &items[i], MOST_KEYS) != 0;
        const size_t best = is_first ? NO_PARTNER : items[i - 1].best[0],
                     next = is_first ? NO_PARTNER : items[i - 1].best[1];
        const bool is_best = best == NO_PARTNER || items[i].second < items[best].second;
        items[i].best[0] = is_best ? i : best;
        items[i].best[1] = is_best                                                      ? best
                           : next == NO_PARTNER || items[i].second < items[next].second ? i
                                                                                        : next;
    }
    return true;
}

/* How many partners sort before `own` in so many keys; those that equal it too, unless strict. */
static size_t count_before(const struct search *search, const struct partner *own, size_t keys,
                           bool is_strict)
{
    size_t count;
    array_bisect(count, 0, search->partners.count,
                 compare_keys(&search->partners.items[count], own, keys) < (is_strict ? 0 : 1));
    return count;
}

struct candidates {
    size_t first, end;
};

static struct candidates find_candidates(const struct search *search, size_t operation)
{
    if (!search->partners.items ||
        !holds(search, 1U << search->own, (size_t[]){operation, operation}))
        return (struct candidates){0, 0};
    const struct partner own = describe(search, false, operation);
    return (struct candidates){
        count_before(search, &own, MOST_KEYS, true),
        count_before(search, &own, MOST_KEYS + 1, search->orders[0].is_strict)};
}

/* NaN if the rule does not hold. */
static double try_partner(const struct search *search, size_t operation, size_t partner)
{
    if (partner == NO_PARTNER || search->partners.items[partner].operation == operation)
        return NAN;
    size_t chosen[RULE_OPERATIONS];
    chosen[search->own] = operation;
    chosen[search->other] = search->partners.items[partner].operation;
    return holds(search, 3, chosen)
               ? evaluator_value(search->evaluator, search->rule->severity, chosen)
               : NAN;
}

static double severity_of(const struct search *search, size_t operation)
{
    if (search->rule->operation_count == 1)
        return holds(search, 1, &operation)
                   ? evaluator_value(search->evaluator, search->rule->severity, &operation)
                   : NAN;
    const struct candidates run = find_candidates(search, operation);
    double severity = NAN;
    if (run.first < run.end && !search->tries_every_pair) {
        const size_t *best = search->partners.items[run.end - 1].best;
        return fmax(try_partner(search, operation, best[0]),
                    try_partner(search, operation, best[1]));
    }
    for (size_t partner = run.first; partner < run.end; partner++)
        severity = fmax(severity, try_partner(search, operation, partner));
    return severity;
}

static bool check_cost(const struct search *search, struct matches *matches, struct error *error)
{
    const struct evaluator *evaluator = search->evaluator;
    for (size_t i = evaluator->first; search->tries_every_pair && i < evaluator->end; i++) {
        const struct candidates run = find_candidates(search, i);
        matches->tries += (int64_t)(run.end - run.first);
    }
    const int64_t tries = matches->tries;
    return tries <= MOST_TRIES || fail(error,
                                       "%s: the rule \"%s\" would take too long: it must try %s%s "
                                       "pairs of messages, and the limit is %s.\n"
                                       "Either let its severity read one operation only, and tie "
                                       "the two with '=' and at most two of '<' and "
                                       "'>', each with one operation on each side; or narrow the "
                                       "window with --from and --to.",
                                       search->rule->file, search->rule->name,
                                       evaluator->end < evaluator->operations.count ? "over " : "",
                                       format_count(tries).text, format_count(MOST_TRIES).text);
}

/* Of equals, it is the first of the first pair of nodes, in whatever order they come. */
static bool is_worst(const struct matches *matches, const struct message *message, double severity)
{
    const struct message *worst = &matches->worst;
    if (matches->count == 0 || severity != matches->worst_severity)
        return matches->count == 0 || severity > matches->worst_severity;
    return message->from == worst->from && message->to == worst->to
               ? message_order(message, worst) < 0
               : message_channel_order(message, worst) < 0;
}

static bool search_batch(const struct evaluator *evaluator, struct matches *matches,
                         struct error *error)
{
    struct search search = {.evaluator = evaluator, .rule = matches->rule};
    bool ok = true;
    if (search.rule->operation_count > 1) {
        plan(&search);
        ok = (list_partners(&search) || fail_memory(error)) && check_cost(&search, matches, error);
    }
    for (size_t i = evaluator->first; ok && i < evaluator->end; i++) {
        const struct message *message = &evaluator->operations.items[i].message;
        const double severity = severity_of(&search, i);
        if (!isfinite(severity))
            continue;
        if (is_worst(matches, message, severity)) {
            matches->worst_severity = severity;
            matches->worst = *message;
        }
        matches->severity += severity;
        matches->count++;
    }
    free(search.partners.items);
    return ok;
}

static int most_severe_first(const void *first, const void *second)
{
    const struct matches *a = first, *b = second;
    const int order = ORDER((double)b->severity, (double)a->severity);
    return order ? order : ORDER(a->rule, b->rule);
}

static void word_call(struct buffer *text, const struct run *run, uint32_t node,
                      const struct call *call)
{
    buffer_printf(text, "%s%s%s", run->nodes.items[node].name, call->source ? " at " : "",
                  names_text(&run->texts, call->source));
}

static void add_finding(struct findings *findings, const struct run *run,
                        const struct matches *matches)
{
    const struct message *worst = &matches->worst;
    const double severity = (double)matches->severity;
    if (matches->count == 0 || severity < matches->rule->threshold)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "%s: %s in %s message%s, the worst from ", matches->rule->name,
                  format_percent(severity).text, format_count((int64_t)matches->count).text,
                  plural(matches->count));
    word_call(&text, run, worst->from, &worst->send);
    buffer_add_text(&text, " to ");
    word_call(&text, run, worst->to, &worst->receive);
    buffer_printf(&text, " after %s%s%s", format_time(message_start(worst)).text,
                  *matches->rule->description ? ". " : "", matches->rule->description);
    findings_add(findings, FINDING_OF_RULE, (uint32_t[]){worst->from, worst->to},
                 worst->from == worst->to ? 1 : 2, message_start(worst), &text);
    if (findings->failed)
        return;
    struct finding *added = &findings->list.items[findings->list.count - 1];
    added->kind = matches->rule->kind;
    added->severity = severity;
}

bool rules_apply(const struct rules *rules, const struct trace *trace, int64_t from, int64_t to,
                 int64_t memory, struct findings *findings, struct error *error)
{
    ARRAY(struct matches) results = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < rules->list.count; i++)
        ok = array_push(&results, (struct matches){.rule = &rules->list.items[i]}) ||
             fail_memory(error);
    struct evaluator evaluator;
    evaluator_init(&evaluator, rules, trace, from, to, memory);
    while (ok && evaluator_next_batch(&evaluator))
        for (size_t i = 0; ok && i < results.count; i++)
            ok = search_batch(&evaluator, &results.items[i], error);
    ok = ok && (!evaluator.failed || fail_memory(error));
    array_sort(&results, most_severe_first);
    for (size_t i = 0; ok && i < results.count; i++)
        add_finding(findings, evaluator.run, &results.items[i]);
    free(results.items);
    evaluator_free(&evaluator);
    return ok && (!findings->failed || fail_memory(error));
}
