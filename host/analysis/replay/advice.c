/* A change that halves some work cannot gain more than half of that work on the critical path. So
 * only a few of any number of nodes need a replay. */
#include "host/analysis/replay/advice.h"

#include "base/text.h"
#include "host/analysis/replay/change.h"
#include "host/analysis/replay/hub.h"
#include "host/analysis/replay/unseen_farm.h"
#include "host/analysis/time/functions.h"
#include "host/trace/coverage.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_GAIN 0.01 /* of the window, for a change to be listed */
#define TOLERANCE 0.002 /* of the window; no node is tried that could win by less */

/* Of the path, if a bottleneck is to be named. Bursts that are shorter than the sampling period
 * show as bursts of about two periods, which follow each other by chance. */
#define MOST_UNSURE 0.4

#define ENOUGH_DETAIL 0.75 /* of the time after loading, for a window on it to be worth trying */

enum { MOST_CHANGES = 4, MOST_NODES = 3, MOST_FUNCTIONS = 3, MOST_TRIED = 64 };

/* Past so many steps in all, few nodes are tried: fewer if each replay needs a queue. */
enum { STEP_BUDGET = 1 << 22, FEWEST_TRIED = 24, FEWEST_TRIED_WITH_QUEUE = 4 };

struct candidate {
    uint32_t node;
    double work, job_share;
    double bound, gain; /* the first is about the most that it can gain */
    struct outcome outcome;
};

struct adviser {
    struct advice *advice;
    struct predictor *predictor;
    const struct time_use *use;
    const struct event_graph *graph;
    const struct run *run;
    double length;
    bool gives_ranges; /* for every change, and not only for the best node */
    struct error *error;
};

/* On the path, and wherever the totals show that it held the run up. */
static double critical_work(const struct time_use *use, uint32_t node)
{
    const struct critical_path *path = &use->path;
    const int64_t start = MAX(path->from, use->graph.detail.start);
    const double work = (double)path->nodes[node].work, length = (double)(path->to - path->from);
    const double stands_for = (double)MAX(path->to - start, 0) + use->overview.like_time;
    return (length > 0 ? work * stands_for / length : 0) + use->overview.nodes[node].holding;
}

/* A farm's worker would take jobs from the others, wherever the path lies. */
static size_t list_candidates(const struct adviser *adviser, struct candidate *list)
{
    size_t count = 0;
    double jobs = 0;
    for (uint32_t node = 0; node < adviser->run->nodes.count; node++)
        jobs += (double)graph_farm_jobs(adviser->graph, node);
    for (uint32_t node = 0; node < adviser->run->nodes.count; node++) {
        if (adviser->graph->nodes[node].is_unaligned)
            continue;
        const double work = critical_work(adviser->use, node),
                     share = (double)graph_farm_jobs(adviser->graph, node) / fmax(jobs, 1);
        const struct candidate own = {node, work, share,
                                      .bound = share > 0 ? share * adviser->length : work / 2};
        size_t at = count;
        for (; at > 0 && list[at - 1].bound < own.bound; at--)
            if (at < MOST_TRIED)
                list[at] = list[at - 1];
        if (at < MOST_TRIED && own.bound > 0) {
            list[at] = own;
            count = MIN(count + 1, MOST_TRIED);
        }
    }
    return count;
}

static bool try_node(const struct adviser *adviser, uint32_t node, double factor, bool has_range,
                     struct outcome *outcome)
{
    struct speeds speeds;
    bool ok = speeds_open(&speeds, adviser->graph) || fail_memory(adviser->error);
    if (ok)
        speeds_scale_node(&speeds, adviser->graph, node, factor);
    ok = ok && outcome_find(outcome, adviser->predictor, &speeds, has_range, adviser->error);
    speeds_free(&speeds);
    return ok;
}

static int by_gain_then_work(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return a->gain != b->gain   ? ORDER(b->gain, a->gain)
           : a->work != b->work ? ORDER(b->work, a->work)
                                : ORDER(a->node, b->node);
}

/* Keeps those that were tried, the best first. */
static bool rank_nodes(const struct adviser *adviser, struct candidate *list, size_t *count)
{
    const size_t fewest =
        replay_needs_queue(adviser->graph, REPLAY_LIKELY) ? FEWEST_TRIED_WITH_QUEUE : FEWEST_TRIED;
    const size_t most = MAX(fewest, STEP_BUDGET / adviser->graph->step_count);
    const uint32_t hub = hub_find(adviser->graph);
    double best = 0;
    size_t tried = 0;
    for (; tried < MIN(*count, most); tried++) {
        const double bound = list[tried].bound;
        const bool may_be_listed = tried < MOST_NODES && bound >= LEAST_GAIN * adviser->length;
        if (tried > 0 && !may_be_listed && bound <= best + TOLERANCE * adviser->length)
            break;
        if (!try_node(adviser, list[tried].node, 0.5, false, &list[tried].outcome))
            return false;
        const struct gain *gain = &list[tried].outcome.gain;
        list[tried].gain = list[tried].node == hub ? gain->most : gain->likely;
        best = fmax(best, list[tried].gain);
    }
    array_qsort(list, *count = tried, sizeof *list, by_gain_then_work);
    return true;
}

static bool lacks_detail(const struct adviser *adviser, struct candidate best)
{
    const struct time_use *use = adviser->use;
    const struct interval window = use->graph.window;
    const double least = ADVICE_LEAST_CLEAR * adviser->length;
    for (uint32_t node = 0; node < adviser->run->nodes.count; node++) {
        const double possible = use->overview.nodes[node].unexplained / 2;
        const bool may_be_better = possible > least / 2 &&
                                   critical_work(use, node) / 2 + possible > fmax(best.gain, least);
        if (may_be_better && (node != best.node || best.gain < least))
            return true;
    }
    return coverage_find_unknown(use->graph.trace, window.start, window.end,
                                 window.end - window.start - use->path.quiet) != NET_NONE;
}

/* No reserve would help if the rest of the window has its detail. */
static bool lacks_only_loading(const struct time_use *use)
{
    const struct event_graph *graph = &use->graph;
    const int64_t loaded = coverage_end_of_loading(graph->trace);
    const struct interval rest = {loaded, graph->window.end - use->path.quiet},
                          seen = interval_meet(graph->detail, rest);
    return loaded > graph->window.start &&
           (loaded >= graph->window.end ||
            ((double)(seen.end - seen.start) >= ENOUGH_DETAIL * (double)(rest.end - rest.start) &&
             coverage_find_unknown(graph->trace, loaded, graph->window.end,
                                   rest.end - rest.start) == NET_NONE));
}

static enum obstacle find_obstacle(const struct adviser *adviser, struct candidate best)
{
    const struct time_use *use = adviser->use;
    const struct critical_path *path = &use->path;
    const double to_beat = fmax(best.gain, ADVICE_LEAST_CLEAR * adviser->length);
    bool is_held_by_unaligned = path->is_refused;
    for (uint32_t node = 0; node < adviser->run->nodes.count; node++)
        is_held_by_unaligned |=
            use->graph.nodes[node].is_unaligned && critical_work(use, node) / 2 > to_beat;
    if (is_held_by_unaligned)
        return OBSTACLE_UNALIGNED;
    if (lacks_detail(adviser, best))
        return lacks_only_loading(use) ? OBSTACLE_LOADING : OBSTACLE_NO_DETAIL;
    if ((double)path->totals[TIME_NO_DETAIL] + (double)path->blurred >
        MOST_UNSURE * (double)(path->to - path->from))
        return OBSTACLE_SAMPLING;
    return OBSTACLE_NONE;
}

/* It takes over the text. */
static bool add_change(const struct adviser *adviser, struct advised advised)
{
    if (advised.change && array_push(&adviser->advice->changes, advised))
        return true;
    free(advised.change);
    return fail_memory(adviser->error);
}

static bool add_if_better(const struct adviser *adviser, char *change, double to_beat)
{
    struct advised advised = {change, .node = NET_NONE};
    struct speeds speeds;
    const bool ok =
        ((speeds_open(&speeds, adviser->graph) && change) || fail_memory(adviser->error)) &&
        change_apply(change, &speeds, adviser->use, adviser->error) &&
        outcome_find(&advised.outcome, adviser->predictor, &speeds, adviser->gives_ranges,
                     adviser->error);
    speeds_free(&speeds);
    if (ok && advised.outcome.gain.likely - to_beat >= LEAST_GAIN * adviser->length)
        return add_change(adviser, advised);
    free(change);
    return ok;
}

/* On that node, or on any with NET_NONE: the named task with most work on the path, or NET_NONE. */
static uint32_t find_critical_task(const struct adviser *adviser, uint32_t node)
{
    const struct event_graph *graph = adviser->graph;
    const int64_t *work = adviser->use->path.task_work;
    uint32_t best = NET_NONE;
    for (uint32_t i = (uint32_t)adviser->run->nodes.count; i < graph->task_count; i++)
        if ((node == NET_NONE || graph->tasks[i].node == node) && work[i] > 0 &&
            graph_run_task(graph, i)->kind != TASK_OTHERS &&
            (best == NET_NONE || work[i] > work[best]))
            best = i;
    return best;
}

static const struct path_phase *find_critical_phase(const struct adviser *adviser, uint32_t node)
{
    const struct path_phase *phases = adviser->use->path.phases.items, *best = NULL;
    for (size_t i = 0; i < adviser->use->path.phases.count; i++)
        if ((node == NET_NONE || phases[i].node == node) && (!best || phases[i].work > best->work))
            best = &phases[i];
    return best;
}

static bool is_task_elsewhere(const struct event_graph *graph, uint32_t task)
{
    for (uint32_t i = (uint32_t)graph->run->nodes.count; i < graph->task_count; i++)
        if (graph->tasks[i].node != graph->tasks[task].node &&
            strcmp(graph_run_task(graph, i)->name, graph_run_task(graph, task)->name) == 0)
            return true;
    return false;
}

static bool is_phase_elsewhere(const struct event_graph *graph, const struct path_phase *phase)
{
    for (size_t i = 0; i < graph->phases.entries.count; i++) {
        const uint64_t id = graph->phases.entries.items[i].id;
        if ((uint32_t)id == phase->name && id >> 32 != phase->node)
            return true;
    }
    return false;
}

/* `node` is NULL if the name is enough. */
static char *word_change(const char *kind, const char *node, const char *name)
{
    return string_printf("%s:%s%s%s=2x", kind, node ? node : "", node ? "/" : "", name);
}

static bool add_parts_of_node(const struct adviser *adviser, uint32_t node)
{
    const struct event_graph *graph = adviser->graph;
    const char *name = adviser->run->nodes.items[node].name;
    const uint32_t task = find_critical_task(adviser, node);
    const struct path_phase *phase = find_critical_phase(adviser, node);
    return (task == NET_NONE ||
            add_if_better(adviser,
                          word_change("task", is_task_elsewhere(graph, task) ? name : NULL,
                                      graph_run_task(graph, task)->name),
                          0)) &&
           (!phase ||
            add_if_better(adviser,
                          word_change("phase", is_phase_elsewhere(graph, phase) ? name : NULL,
                                      names_text(&adviser->run->texts, phase->name)),
                          0));
}

/* A run does not say which program a node ran, but those of one are named alike, as in w[3]. */
static char *word_family(const struct run *run, uint32_t node)
{
    const char *name = run->nodes.items[node].name;
    const size_t length = strcspn(name, "[0123456789"), stem = length + (name[length] == '[');
    size_t count = 0;
    for (size_t i = 0; name[length] && i < run->nodes.count; i++)
        count += strncmp(run->nodes.items[i].name, name, stem) == 0;
    return count > 1 ? string_printf("node:%.*s*%s=2x", (int)stem, name, stem > length ? "]" : "")
                     : strdup("node:*=2x");
}

/* A group of nodes is worth naming only if it gains more than its best member. */
static bool add_groups(const struct adviser *adviser, uint32_t node)
{
    const double alone = fmax(adviser->advice->bottleneck.twice.gain.likely, 0);
    const struct event_graph *graph = adviser->graph;
    const int64_t *totals = adviser->use->path.totals;
    const uint32_t task = find_critical_task(adviser, NET_NONE);
    const struct path_phase *phase = find_critical_phase(adviser, NET_NONE);
    return (node == NET_NONE || adviser->run->nodes.count == 1 ||
            add_if_better(adviser, word_family(adviser->run, node), alone)) &&
           (task == NET_NONE || !is_task_elsewhere(graph, task) ||
            add_if_better(adviser, word_change("task", NULL, graph_run_task(graph, task)->name),
                          alone)) &&
           (!phase || !is_phase_elsewhere(graph, phase) ||
            add_if_better(adviser,
                          word_change("phase", NULL, names_text(&adviser->run->texts, phase->name)),
                          alone)) &&
           (totals[TIME_TRANSFER] + totals[TIME_BUS_WAIT] == 0 ||
            add_if_better(adviser, strdup("links=2x"), 0));
}

static bool is_of_function(const struct advised *advised)
{
    return text_starts_with(advised->change, "function:");
}

/* A function's code is the same wherever it runs, so it is changed on every node, unless
 * another has its name. A second may take its place on the path, so a few are tried. */
static bool add_functions(const struct adviser *adviser)
{
    struct functions functions;
    bool ok = functions_sum(
                  &functions, adviser->run, &adviser->use->attribution,
                  (struct function_filter){.node_count = (uint32_t)adviser->run->nodes.count}) ||
              fail_memory(adviser->error);
    const struct function_time *list = functions.list.items;
    for (size_t i = 0; ok && i < MIN(functions.list.count, MOST_FUNCTIONS); i++) {
        if (list[i].is_other || (double)list[i].critical / 2 < LEAST_GAIN * adviser->length)
            continue;
        const char *node = NULL;
        bool is_new = true;
        for (size_t other = 0; other < functions.list.count; other++) {
            if (other == i || list[other].name != list[i].name)
                continue;
            node = adviser->run->nodes.items[list[i].node].name;
            is_new &= other > i || list[other].node != list[i].node;
        }
        ok = !is_new || add_if_better(adviser, word_change("function", node, list[i].name), 0);
    }
    functions_free(&functions);
    return ok;
}

static bool add_nodes(const struct adviser *adviser, struct candidate *list, size_t count)
{
    for (size_t i = 0;
         i < MIN(count, MOST_NODES) && (i == 0 || list[i].gain >= LEAST_GAIN * adviser->length);
         i++) {
        const bool has_range =
            (i == 0 || adviser->gives_ranges) && predictor_has_readings(adviser->predictor);
        if (has_range && !try_node(adviser, list[i].node, 0.5, true, &list[i].outcome))
            return false;
        char *change = word_change("node", NULL, adviser->run->nodes.items[list[i].node].name);
        if (!add_change(adviser, (struct advised){change, list[i].outcome, list[i].node}))
            return false;
    }
    return true;
}

/* Of two that gain the same, the smaller change comes first. */
static int best_first(const void *first, const void *second)
{
    const struct advised *a = first, *b = second;
    const int order = ORDER(llround(b->outcome.gain.likely), llround(a->outcome.gain.likely));
    return order                                    ? order
           : is_of_function(a) != is_of_function(b) ? ORDER(is_of_function(b), is_of_function(a))
           : a->node != b->node                     ? ORDER(b->node, a->node)
                                                    : strcmp(b->change, a->change);
}

/* The bottleneck and the best function stay, whatever else gains more. */
static void keep_best(struct advice *advice)
{
    size_t kept = 0;
    bool has_bottleneck = advice->bottleneck.node == NET_NONE;
    bool lacks_function = false;
    for (size_t i = 0; i < advice->changes.count; i++)
        lacks_function |= is_of_function(&advice->changes.items[i]);
    array_sort(&advice->changes, best_first);
    for (size_t i = 0; i < advice->changes.count; i++) {
        const struct advised advised = advice->changes.items[i];
        const bool is_bottleneck = !has_bottleneck && advised.node == advice->bottleneck.node;
        has_bottleneck |= is_bottleneck;
        lacks_function &= !is_of_function(&advised);
        if (kept + !has_bottleneck + lacks_function < MOST_CHANGES)
            advice->changes.items[kept++] = advised;
        else
            free(advised.change);
    }
    advice->changes.count = kept;
}

bool advice_find(struct advice *advice, struct predictor *predictor, struct error *error)
{
    const struct time_use *use = predictor->use;
    const struct event_graph *graph = &use->graph;
    const struct adviser adviser = {advice,
                                    predictor,
                                    use,
                                    graph,
                                    graph->run,
                                    (double)(graph->window.end - graph->window.start),
                                    !replay_needs_queue(graph, REPLAY_LIKELY) ||
                                        graph->step_count < STEP_BUDGET / FEWEST_TRIED,
                                    error};
    struct bottleneck *found = &advice->bottleneck;
    struct candidate list[MOST_TRIED] = {{.node = NET_NONE}};
    size_t count = list_candidates(&adviser, list);
    *advice = (struct advice){.bottleneck.node = NET_NONE};
    if (!rank_nodes(&adviser, list, &count))
        return false;
    found->obstacle = find_obstacle(&adviser, list[0]);
    if (found->obstacle)
        return true;
    if (count > 0) {
        if (!add_nodes(&adviser, list, count) ||
            !try_node(&adviser, list->node, 0, false, &found->utmost) ||
            !add_parts_of_node(&adviser, list->node))
            return false;
        found->node = list->node;
        found->share = list->work / (adviser.length - (double)use->path.quiet);
        found->job_share = list->job_share;
        found->twice = advice->changes.items->outcome;
        found->is_clear = list->gain >= ADVICE_LEAST_CLEAR * adviser.length;
    }
    if (!add_functions(&adviser) || (!found->is_clear && !add_groups(&adviser, found->node)))
        return false;
    if (!found->is_clear && unseen_farm_exists(graph))
        *found = (struct bottleneck){NET_NONE, .obstacle = OBSTACLE_UNSEEN_FARM};
    keep_best(advice);
    return true;
}

void advice_free(struct advice *advice)
{
    for (size_t i = 0; i < advice->changes.count; i++)
        free(advice->changes.items[i].change);
    free(advice->changes.items);
    *advice = (struct advice){0};
}
