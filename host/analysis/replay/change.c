#include "host/analysis/replay/change.h"

#include "base/any_case.h"
#include "base/text.h"
#include "base/units.h"
#include "host/analysis/time/functions.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_SPEED_UP 1e6
#define NOTABLE 0.05 /* a part of some running time */
#define BLANKS " \t\r\n"
#define SEVERAL "a change has one =, and each change is an argument of its own"
#define EXAMPLES                                                                                   \
    "write it like node:NAME=2x, task:NAME=2x, function:NAME=2x, phase:NAME=2x, links=2x or "      \
    "links=ideal"

struct change {
    const struct change_kind *kind;
    char *name; /* free it */
    double factor;
};

struct change_kind {
    const char *word;
    bool is_named;
    bool (*apply)(const struct change *change, struct speeds *speeds, const struct time_use *use,
                  struct error *error);
};

/* The caller frees it. NULL if memory runs out. */
static char *copy_trimmed(const char *start, const char *end)
{
    start += strspn(start, BLANKS);
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    return strndup(start, (size_t)MAX(end - start, 0));
}

/* A name, a pattern, or several with commas between. */
static bool choose_listed(const struct run *run, char *names, bool *is_chosen, struct error *error)
{
    bool ok = run_choose_nodes(run, names, is_chosen, error);
    char *comma = ok ? NULL : strchr(names, ',');
    for (char *name = names; comma; name = comma + 1) {
        comma = strchr(name, ',');
        char *own = copy_trimmed(name, comma ? comma : name + strlen(name));
        ok = own ? run_choose_nodes(run, own, is_chosen, error) : fail_memory(error);
        free(own);
        if (!ok || !comma)
            break;
    }
    return ok || fail(error, "the run %s", error->text);
}

/* Where a node has no record, the range comes from the totals, which need no common clock. */
static bool needs_clocks(const struct time_use *use)
{
    return !use->overview.has_unrecorded;
}

static bool check_record(const struct time_use *use, const bool *is_chosen, const char *name,
                         struct error *error)
{
    const struct event_graph *graph = &use->graph;
    const char *reason = "";
    bool is_unaligned = false;
    for (uint32_t node = 0; node < graph->run->nodes.count; node++) {
        if (!is_chosen[node])
            continue;
        const bool is_left_out = graph->nodes[node].is_unaligned && needs_clocks(use);
        is_unaligned |= is_left_out;
        if (!is_left_out &&
            trace_usage(graph->trace, node, graph->window.start, graph->window.end).known > 0)
            return true;
        reason = graph->run->nodes.items[node].reason;
    }
    if (is_unaligned)
        return fail(error, "cannot tell, as the clock of '%s' is not aligned", name);
    return fail(error, "cannot tell, as there is no record of the work of '%s'%s%s", name,
                *reason ? ": " : "", reason);
}

static bool change_nodes(const struct change *change, struct speeds *speeds,
                         const struct time_use *use, struct error *error)
{
    const struct event_graph *graph = &use->graph;
    bool *is_chosen = calloc(graph->run->nodes.count, sizeof *is_chosen);
    const bool ok = (is_chosen || fail_memory(error)) &&
                    choose_listed(graph->run, change->name, is_chosen, error) &&
                    check_record(use, is_chosen, change->name, error);
    for (uint32_t node = 0; ok && node < graph->run->nodes.count; node++)
        if (is_chosen[node])
            speeds_scale_node(speeds, graph, node, change->factor);
    free(is_chosen);
    return ok;
}

/* In NODE/NAME, the part before the first slash chooses nodes, if it can. Gives the rest. */
static const char *choose_nodes(const struct run *run, char *name, bool *is_chosen)
{
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const bool names_nodes = choose_listed(run, name, is_chosen, &(struct error){0});
        *slash = '/';
        if (names_nodes)
            return slash + 1;
    }
    memset(is_chosen, true, run->nodes.count);
    return name;
}

static bool fail_to_find(const char *what, const struct change *change,
                         const struct suggestion *suggestion, const char *advice,
                         struct error *error)
{
    const char *slash = strrchr(change->name, '/');
    if (slash && suggestion->typed == change->name)
        return fail(
            error,
            "the run has no %s '%s', and no node '%.*s'; for all of an array, write NAME[*]/%s",
            what, change->name, (int)(slash - change->name), change->name, slash + 1);
    return fail(error, "the run has no %s '%s'%s", what, change->name,
                text_hint(suggestion->best, advice).text);
}

static bool change_tasks(const struct change *change, struct speeds *speeds,
                         const struct time_use *use, struct error *error)
{
    const struct event_graph *graph = &use->graph;
    const struct run *run = graph->run;
    bool *is_chosen = calloc(run->nodes.count, sizeof *is_chosen), has_match = false;
    if (!is_chosen)
        return fail_memory(error);
    struct suggestion suggestion = {.typed = choose_nodes(run, change->name, is_chosen)};
    uint32_t pooled = NET_NONE;
    for (uint32_t i = 0; i < graph->task_count; i++) {
        const struct run_task *task = graph_run_task(graph, i);
        const uint32_t node = graph->tasks[i].node, count = run->nodes.items[node].tasks.count;
        const char *name = task ? task->name : run->nodes.items[node].name;
        if (!is_chosen[node] || (!task && count > 0))
            continue;
        if (any_case_matches(suggestion.typed, name) ||
            (task && task->instance && any_case_matches(suggestion.typed, task_label(task).text))) {
            speeds->tasks[i] *= change->factor;
            speeds->tasks[node] *= count == 1 ? change->factor : 1; /* which has no turns */
            has_match = true;
            pooled = task && graph->nodes[node].is_pooled ? node : pooled;
        } else if (!has_match) {
            suggestion_offer(&suggestion, name);
        }
    }
    free(is_chosen);
    if (pooled != NET_NONE)
        return fail(error, "cannot tell, as the run does not show when each task of %s ran",
                    run->nodes.items[pooled].name);
    return has_match || fail_to_find("task", change, &suggestion, "--tasks lists them", error);
}

static bool change_phases(const struct change *change, struct speeds *speeds,
                          const struct time_use *use, struct error *error)
{
    const struct event_graph *graph = &use->graph;
    const struct run *run = graph->run;
    const size_t count = run->texts.texts.count + 1;
    if (!array_push(&speeds->phases, (struct phase_speed){.factor = change->factor}))
        return fail_memory(error);
    struct phase_speed *phase = &speeds->phases.items[speeds->phases.count - 1];
    phase->nodes = calloc(run->nodes.count, sizeof(bool));
    phase->names = calloc(count, sizeof(bool));
    if (!phase->nodes || !phase->names)
        return fail_memory(error);
    struct suggestion suggestion = {.typed = choose_nodes(run, change->name, phase->nodes)};
    bool has_match = false;
    for (size_t i = 0; i < graph->phases.entries.count; i++) {
        const uint64_t id = graph->phases.entries.items[i].id;
        const char *name = names_text(&run->texts, (uint32_t)id);
        if (phase->nodes[id >> 32] && any_case_matches(suggestion.typed, name))
            has_match = phase->names[(uint32_t)id] = true;
        else if (!has_match)
            suggestion_offer(&suggestion, name);
    }
    if (has_match)
        return speeds_weigh_phase(phase, graph) || fail_memory(error);
    return fail_to_find("phase", change, &suggestion,
                        graph->phases.entries.count > 0
                            ? "--states lists them"
                            : "phases need vpmt_phase() and events=on (vpmt-run --events)",
                        error);
}

enum frame_match { MATCHES_NONE, MATCHES_CALLER, MATCHES_INNERMOST };

/* By stack, with "other" for stack 0. C tells names apart by their case, so one that is spelt as
 * typed is the only one meant. The caller frees it. */
static uint8_t *match_frames(const struct run *run, struct suggestion *suggestion)
{
    const struct stack_table *stacks = &run->lists.stacks;
    uint8_t *matches = calloc(stacks->frames.count + 1, sizeof *matches);
    bool is_exact = false;
    for (size_t i = 0; i < stacks->frames.count; i++)
        is_exact |= strcmp(stacks->frames.items[i].function, suggestion->typed) == 0;
    for (uint32_t stack = 0; matches && stack <= stacks->frames.count; stack++) {
        const struct stack_frame *frame = stack_top(stacks, stack);
        if (stack > 0 && !frame)
            continue;
        const char *name = frame ? frame->function : FUNCTION_OTHER;
        if (is_exact ? frame && strcmp(name, suggestion->typed) == 0
                     : any_case_matches(suggestion->typed, name))
            matches[stack] = MATCHES_INNERMOST;
        else if (frame && frame->caller && matches[frame->caller])
            matches[stack] = MATCHES_CALLER;
        else if (frame)
            suggestion_offer(suggestion, name);
    }
    return matches;
}

/* The entries whose stacks match at least so well. */
static bool change_entries(const struct change *change, struct speeds *speeds,
                           const struct time_use *use, enum frame_match least, struct error *error)
{
    const struct run *run = use->graph.run;
    if (!run->profile.nodes)
        return fail(error, "the run has no profile; " PROFILE_REMEDY);
    bool *is_chosen = calloc(run->nodes.count, sizeof *is_chosen), has_match = false;
    struct suggestion suggestion = {.typed = is_chosen ? choose_nodes(run, change->name, is_chosen)
                                                       : ""};
    uint8_t *matches = match_frames(run, &suggestion);
    const bool ok =
        is_chosen && matches && function_speeds_open(&speeds->functions, run, &use->attribution);
    double times[MATCHES_INNERMOST + 1] = {0}, unsure = 0;
    for (uint32_t node = 0; ok && node < run->nodes.count; node++) {
        const struct node_profile *own = &run->profile.nodes[node];
        for (size_t i = own->first_entry;
             is_chosen[node] && i < own->first_entry + own->entry_count; i++) {
            const uint32_t stack = run->profile.entries.items[i].stack;
            const enum frame_match match = matches[stack];
            speeds->functions.entries[i] *= match >= least ? change->factor : 1;
            times[match] += (double)use->attribution.self[i];
            has_match |= match != MATCHES_NONE;
            if (match == MATCHES_NONE && stack_gap(&run->lists.stacks, stack))
                unsure += (double)use->attribution.self[i];
        }
    }
    free(is_chosen);
    free(matches);
    if (!ok)
        return fail_memory(error);
    const bool lacks_callers =
        unsure > NOTABLE * (times[MATCHES_NONE] + times[MATCHES_CALLER] + times[MATCHES_INNERMOST]);
    if (least == MATCHES_CALLER && lacks_callers)
        return fail(error, "cannot tell what it calls, as this profile lacks callers; give each "
                           "function its own function:NAME");
    speeds->functions.leaves_callees |=
        least > MATCHES_CALLER && times[MATCHES_CALLER] > NOTABLE * times[MATCHES_INNERMOST];
    function_speeds_weigh(&speeds->functions, run);
    return has_match ||
           fail_to_find("sampled function", change, &suggestion, "--profile lists them", error);
}

static bool change_functions(const struct change *change, struct speeds *speeds,
                             const struct time_use *use, struct error *error)
{
    return change_entries(change, speeds, use, MATCHES_INNERMOST, error);
}

static bool change_calls(const struct change *change, struct speeds *speeds,
                         const struct time_use *use, struct error *error)
{
    return change_entries(change, speeds, use, MATCHES_CALLER, error);
}

static bool change_links(const struct change *change, struct speeds *speeds,
                         const struct time_use *use, struct error *error)
{
    (void)use, (void)error;
    speeds->bytes *= change->factor;
    speeds->latency *= change->factor > 0;
    return true;
}

static const struct change_kind kinds[] = {
    {"node", true, change_nodes},         {"task", true, change_tasks},
    {"function", true, change_functions}, {"call", true, change_calls},
    {"phase", true, change_phases},       {"links", false, change_links},
};

static bool parse_factor(const char *text, double *factor, struct error *error)
{
    char *end;
    text += strspn(text, BLANKS);
    const double speed_up = strtod(text, &end);
    const bool is_ideal = strncasecmp(text, "ideal", strlen("ideal")) == 0;
    const char *rest = is_ideal ? text + strlen("ideal") : end + strspn(end, BLANKS);
    const size_t times = is_ideal                           ? 0
                         : text_starts_with(rest, "\u00D7") ? strlen("\u00D7")
                                                            : *rest == 'x' || *rest == 'X';
    rest += times;
    *factor = is_ideal ? 0 : 1 / speed_up;
    if (rest[strspn(rest, BLANKS)] || (!is_ideal && (end == text || times == 0)))
        return fail(error, "'%s' is no speed; write 2x for twice as fast, or 0.5x for half", text);
    return is_ideal || (speed_up >= 1 / MOST_SPEED_UP && speed_up <= MOST_SPEED_UP) ||
           fail(error, "a speed must lie between 0.000001x and 1000000x; ideal takes no time");
}

static bool find_kind(const char *word, struct change *change, struct error *error)
{
    struct suggestion suggestion = {.typed = word};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        suggestion_offer(&suggestion, kinds[i].word);
        if (strcasecmp(word, kinds[i].word) == 0)
            change->kind = &kinds[i];
    }
    return change->kind ||
           fail(error, "cannot change '%s'%s", word, text_hint(suggestion.best, EXAMPLES).text);
}

static bool parse(const char *text, struct change *change, struct error *error)
{
    const char *equals = strrchr(text, '='), *colon = text + strcspn(text, ":=");
    *change = (struct change){0};
    if (!equals)
        return fail(error, "it gives no speed; " EXAMPLES);
    char *word = copy_trimmed(text, colon);
    change->name = copy_trimmed(MIN(colon + 1, equals), equals);
    const bool ok =
        ((word && change->name) || fail_memory(error)) && find_kind(word, change, error);
    free(word);
    if (ok && change->kind->is_named != (*change->name != '\0'))
        return fail(error, "%s; " EXAMPLES,
                    strchr(text, '=') != equals ? SEVERAL
                    : *change->name             ? "links take no name"
                                                : "it names nothing");
    return ok && parse_factor(equals + 1, &change->factor, error);
}

bool change_check(const char *text, struct error *error)
{
    struct change change;
    const bool ok = parse(text, &change, error);
    free(change.name);
    return ok;
}

bool change_apply(const char *text, struct speeds *speeds, const struct time_use *use,
                  struct error *error)
{
    struct change change;
    const bool ok = parse(text, &change, error) &&
                    change.kind->apply(&change, speeds, use, error) &&
                    (!use->path.is_refused || !needs_clocks(use) ||
                     fail(error, "cannot tell, as " PATH_REFUSED));
    if (!ok && change.name && strchr(change.name, '='))
        error_format(error, SEVERAL);
    free(change.name);
    return ok;
}
