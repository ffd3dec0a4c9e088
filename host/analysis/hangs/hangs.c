/* Each cause in turn is supposed to go on, and whoever could then go on was starved by it.
 * What remains is searched for knots, which yields causes before those behind them. */
#include "host/analysis/hangs/hangs.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/hangs/cycles.h"
#include "host/analysis/hangs/history.h"
#include "host/analysis/hangs/incomplete.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NAMES 4

struct search {
    const struct trace *trace;
    const struct run *run;
    struct findings *findings;
    struct wait_graph graph;
    struct buffer text; /* of the next finding */
};

static int64_t last_to_stop(const struct run *run, const uint32_t *nodes, size_t count)
{
    int64_t time = RUN_UNKNOWN;
    for (size_t i = 0; i < count; i++)
        time = MAX(time, run->nodes.items[nodes[i]].since);
    return time;
}

/* Spreads, and gives how many nodes are in the released list from `first` on. */
static size_t spread_from(struct wait_graph *graph, size_t first)
{
    wait_graph_spread(graph, false);
    size_t kept = first;
    for (size_t i = first; i < graph->released_count; i++)
        if (graph->released[i] != graph->anyone)
            graph->released[kept++] = graph->released[i];
    graph->released_count = graph->spread_count = kept;
    return kept - first;
}

/* Adds a cause, and then the nodes behind it. `name` is such as "the halt of". */
static void add_cause(struct search *search, enum finding_id kind, const uint32_t *nodes,
                      size_t count, int64_t time, const char *name)
{
    const struct run *run = search->run;
    struct findings *findings = search->findings;
    const size_t cause = findings->list.count;
    findings_add(findings, kind, nodes, count, time, &search->text);
    for (size_t i = 0; i < count; i++)
        wait_graph_release(&search->graph, nodes[i]);

    const size_t first = search->graph.released_count;
    const size_t starved_count = spread_from(&search->graph, first);
    if (starved_count == 0)
        return;
    const uint32_t *starved = search->graph.released + first;
    word_names(&search->text, run, starved, starved_count, MOST_NAMES);
    buffer_printf(&search->text, " wait%s behind %s %s: ", starved_count == 1 ? "s" : "", name,
                  run->nodes.items[nodes[0]].name);
    word_ending(&search->text, run, starved[0]);
    findings_add(findings, FINDING_STARVED, starved, starved_count,
                 last_to_stop(run, starved, starved_count), &search->text);
    if (!findings->failed)
        findings->list.items[cause + 1].cause = cause;
}

/* ---- Nodes that are not blocked, or not known to be stuck ---- */

/* Whether a stuck node has waited for it since that time or earlier. */
static bool is_awaited(const struct search *search, uint32_t node, int64_t since)
{
    const struct wait_graph *graph = &search->graph;
    for (size_t i = graph->vertices[node].first_to_it; i; i = graph->edges[i - 1].next_to_same) {
        const uint32_t from = graph->edges[i - 1].from;
        if (from != graph->anyone && !graph->vertices[from].is_released &&
            search->run->nodes.items[from].since <= since)
            return true;
    }
    return false;
}

static bool is_running(const struct run_node *node)
{
    return node->status == NODE_RUNNING && !run_node_is_frozen(node) && !node->has_lost_tick;
}

static bool may_be_spinning(const struct search *search, uint32_t node)
{
    if (!is_awaited(search, node, INT64_MAX))
        return false;
    const struct last_stretch stretch = history_last_stretch(search->trace, node);
    return stretch_is_suspect(stretch) &&
           is_awaited(search, node, stretch.start + stretch.length / 2);
}

/* The second pass drops a suspect whose waiters another running node could wake. */
static void release_running(struct search *search)
{
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t node = 0; node < search->run->nodes.count; node++)
            if (is_running(&search->run->nodes.items[node]) &&
                !search->graph.vertices[node].is_released && !may_be_spinning(search, node))
                wait_graph_release(&search->graph, node);
        wait_graph_spread(&search->graph, false);
    }
}

static bool is_unknown(const struct run *run, const struct run_node *node)
{
    return node->status == NODE_MISSING || run_node_is_frozen(node) || node->has_lost_tick ||
           (node->status == NODE_BLOCKED &&
            (node->wait_count == 0 || run_waits_for(run, node, WAIT_UNKNOWN)));
}

static void find_unknown(struct search *search, uint32_t node)
{
    const struct run *run = search->run;
    const struct run_node *ended = &run->nodes.items[node];
    if (ended->has_lost_tick) {
        buffer_printf(&search->text,
                      "cannot tell whether %s could go on: its tick had stopped, "
                      "so it may hang with interrupts masked",
                      ended->name);
        findings_add(search->findings, FINDING_UNKNOWN, &node, 1, ended->since, &search->text);
    }
    if (search->graph.vertices[node].is_released || !is_unknown(run, ended))
        return;
    const size_t first = search->graph.released_count;
    wait_graph_release(&search->graph, node);
    const size_t count = spread_from(&search->graph, first);
    const uint32_t *nodes = search->graph.released + first;
    const size_t skipped = ended->status != NODE_BLOCKED || ended->has_lost_tick;
    if (count == skipped)
        return;
    buffer_add_text(&search->text, "cannot tell whether ");
    word_names(&search->text, run, nodes + skipped, count - skipped, MOST_NAMES);
    buffer_add_text(&search->text, " could go on: ");
    if (skipped) {
        word_ending(&search->text, run, nodes[1]);
        buffer_add_text(&search->text, "; ");
    }
    word_ending(&search->text, run, node);
    findings_add(search->findings, FINDING_UNKNOWN, nodes, count, last_to_stop(run, nodes, count),
                 &search->text);
}

static void find_reset(struct search *search, uint32_t node)
{
    const struct run_node *ended = &search->run->nodes.items[node];
    /* A reset that froze the log is the node's halt. */
    if (ended->resets == 0 || (ended->status == NODE_HALTED && !*ended->source))
        return;
    const int64_t time = history_last_reset(search->trace, node);
    buffer_printf(&search->text, "%s was reset", ended->name);
    if (ended->resets > 1)
        buffer_printf(&search->text, " %s times", format_count(ended->resets).text);
    if (time != RUN_UNKNOWN)
        buffer_printf(&search->text, "%s after %s", ended->resets > 1 ? ", last" : "",
                      format_time(time).text);
    buffer_add_text(&search->text, ", and started again; the time spent in a reset is not known");
    findings_add(search->findings, FINDING_HALTED, &node, 1, time, &search->text);
}

static void find_spinning(struct search *search, uint32_t node)
{
    const struct run_node *ended = &search->run->nodes.items[node];
    if (!is_running(ended) || search->graph.vertices[node].is_released)
        return;
    const struct last_stretch stretch = history_last_stretch(search->trace, node);
    buffer_printf(&search->text, "%s may be in an endless loop%s%s", ended->name,
                  *ended->source ? " at " : "", ended->source);
    buffer_printf(&search->text,
                  ": from %s on it ran for %s with no break and no message, and before that for %s "
                  "at most; if this is a long computation, let it run for longer",
                  format_time(stretch.start).text, format_time(stretch.length).text,
                  format_time(stretch.longest_before).text);
    add_cause(search, FINDING_SPINNING, &node, 1, stretch.start, "the busy node");
}

struct timed {
    int64_t time;
    size_t index;
};

static int compare_times(const void *first, const void *second)
{
    const struct timed *a = first, *b = second;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->index, b->index);
}

/* The earliest comes first, since it may have brought on the others. */
static void find_halted(struct search *search)
{
    const struct run *run = search->run;
    ARRAY(struct timed) halts = {0};
    for (uint32_t i = 0; i < run->nodes.count; i++)
        if (run->nodes.items[i].status == NODE_HALTED)
            search->findings->failed |=
                !array_push(&halts, (struct timed){run->nodes.items[i].since, i});
    array_sort(&halts, compare_times);
    for (size_t i = 0; i < halts.count; i++) {
        const uint32_t node = (uint32_t)halts.items[i].index;
        word_ending(&search->text, run, node);
        add_cause(search, FINDING_HALTED, &node, 1, halts.items[i].time, "the halt of");
    }
    free(halts.items);
}

/* ---- Blocked nodes ---- */

/* All its processes wait on its own channels, and none needs an answer: those that they served have
 * returned. Where roles are not known, that is taken to be so if all wait at one known place. */
static bool has_only_local_servers(const struct run *run, const struct run_node *node)
{
    for (size_t i = 0; i < node->wait_count; i++) {
        const struct run_wait *first = &run->waits.items[node->first_wait], *wait = first + i;
        if (wait->kind != WAIT_LOCAL || wait->role == ROLE_CLIENT ||
            (wait->role == ROLE_UNKNOWN &&
             (!*wait->source || strcmp(wait->source, first->source) != 0)))
            return false;
    }
    return node->wait_count > 0;
}

/* Sleeping for ever is a way of finishing. */
static bool is_done(const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    return ended->status == NODE_FINISHED || run_waits_for(run, ended, WAIT_FOREVER) ||
           has_only_local_servers(run, ended);
}

/* It has a process that could have been declared a server, and was not. */
static bool has_undeclared_wait(const struct run *run, const struct run_node *node)
{
    for (size_t i = 0; i < node->wait_count; i++)
        if (run->waits.items[node->first_wait + i].role > ROLE_SERVER)
            return true;
    return false;
}

/* Releases the nodes that only wait to serve those released from `first` on. */
static void excuse_from(struct search *search, size_t first)
{
    struct wait_graph *graph = &search->graph;
    wait_graph_spread(graph, true);
    for (size_t i = first; i < graph->released_count; i++) {
        const uint32_t node = graph->released[i];
        if (node == graph->anyone ||
            !has_undeclared_wait(search->run, &search->run->nodes.items[node]))
            continue;
        word_ending(&search->text, search->run, node);
        buffer_add_text(
            &search->text,
            "; either a message is missing, or it is a server and should call vpmt_server()");
        findings_add(search->findings, FINDING_LEFT_WAITING, &node, 1,
                     search->run->nodes.items[node].since, &search->text);
    }
}

static void excuse_servers(struct search *search)
{
    const size_t first = search->graph.released_count;
    for (uint32_t node = 0; node < search->run->nodes.count; node++)
        if (is_done(search->run, node))
            wait_graph_release(&search->graph, node);
    excuse_from(search, first);
}

static bool is_unwired(const struct run_wait *wait)
{
    return wait->kind <= WAIT_RECEIVE && wait->link != NET_NONE && wait->peer == NET_NONE;
}

/* The node's first wait on an unwired link that has no alternative but others like it. */
static const struct run_wait *unwired_wait(const struct run *run, uint32_t node, bool only_sends)
{
    const struct run_node *ended = &run->nodes.items[node];
    const struct run_wait *found = NULL;
    bool has_choice = false;
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (!found && is_unwired(wait) && (!only_sends || wait->kind == WAIT_SEND))
            found = wait;
        has_choice |= wait->is_any && !is_unwired(wait);
        if (i + 1 < ended->wait_count && wait[1].process == wait->process)
            continue;
        if (found && !has_choice)
            return found;
        found = NULL;
        has_choice = false;
    }
    return NULL;
}

/* Names a neighbour that is ready for the transfer on another link. */
static void suggest_link(struct search *search, uint32_t node, const struct run_wait *wait)
{
    const struct wait_graph *graph = &search->graph;
    const enum wait_kind wanted = wait->kind == WAIT_SEND ? WAIT_RECEIVE : WAIT_SEND;
    for (size_t i = graph->vertices[node].first_to_it; i; i = graph->edges[i - 1].next_to_same) {
        const struct wait_edge *edge = &graph->edges[i - 1];
        if (edge->wait && edge->wait->kind == wanted && edge->wait->link < NET_LINKS) {
            buffer_printf(&search->text, "; did it mean link %u, where %s is %s?",
                          graph->vertices[edge->from].far_links[edge->wait->link],
                          search->run->nodes.items[edge->from].name,
                          wanted == WAIT_SEND ? "sending" : "receiving");
            return;
        }
    }
}

static void add_unwired(struct search *search, uint32_t node, const struct run_wait *wait)
{
    word_ending(&search->text, search->run, node);
    suggest_link(search, node, wait);
    add_cause(search, FINDING_UNWIRED, &node, 1, search->run->nodes.items[node].since,
              "the unwired link of");
}

/* A server may listen on every link, but a send on an unwired one is a fault whatever the node's
 * other processes do. */
static void find_unwired_send(struct search *search, uint32_t node)
{
    const struct run_wait *wait = unwired_wait(search->run, node, true);
    if (wait)
        add_unwired(search, node, wait);
}

static void add_dead_end(struct search *search, uint32_t node)
{
    const struct run *run = search->run;
    const struct run_node *ended = &run->nodes.items[node];
    const struct run_wait *unwired = unwired_wait(run, node, false);
    if (unwired) {
        add_unwired(search, node, unwired);
        return;
    }
    word_ending(&search->text, run, node);
    if (ended->wait_count == 1 && run_waits_for(run, ended, WAIT_LOCAL))
        buffer_add_text(&search->text, ", but it has no other");
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (wait->kind != WAIT_RECEIVE && wait->peer < run->nodes.count) {
            buffer_add_text(&search->text, ", but ");
            word_ending(&search->text, run, wait->peer);
            break;
        }
    }
    add_cause(search, FINDING_STARVED, &node, 1, ended->since, "the unanswered call of");
}

/* Bit n is set if the node has a wait of kind n for the peer. */
static unsigned wait_kinds(const struct run *run, uint32_t node, uint32_t peer)
{
    const struct run_node *ended = &run->nodes.items[node];
    unsigned kinds = 0;
    for (size_t i = 0; i < ended->wait_count; i++)
        if (run->waits.items[ended->first_wait + i].peer == peer)
            kinds |= 1U << run->waits.items[ended->first_wait + i].kind;
    return kinds;
}

/* Declared servers that listen to each other are at rest. */
static bool is_at_rest(const struct run *run, struct knot knot)
{
    for (size_t i = 0; i < knot.count; i++) {
        const struct run_node *node = &run->nodes.items[knot.nodes[i]];
        for (size_t j = 0; j < node->wait_count; j++) {
            const struct run_wait *wait = &run->waits.items[node->first_wait + j];
            if (wait->role != ROLE_SERVER || wait->kind == WAIT_SEND)
                return false;
        }
    }
    return true;
}

static void add_knot(void *context, struct knot knot)
{
    enum { SENDS = 1 << WAIT_SEND, RECEIVES = 1 << WAIT_RECEIVE };
    struct search *search = context;
    const struct run *run = search->run;
    const uint32_t *nodes = knot.nodes;
    if (knot.cycle_length == 0) {
        add_dead_end(search, nodes[0]);
        return;
    }
    if (is_at_rest(run, knot)) {
        excuse_from(search, search->graph.released_count);
        return;
    }
    const unsigned a = knot.cycle_length == 2 ? wait_kinds(run, nodes[0], nodes[1]) : 0;
    const unsigned b = knot.cycle_length == 2 ? wait_kinds(run, nodes[1], nodes[0]) : 0;
    const bool is_askew = (a == SENDS && b == RECEIVES) || (a == RECEIVES && b == SENDS);
    const bool is_wrong_link = is_askew && strcmp(run->origin, RUN_ORIGIN_MPI) != 0;
    const char *remark = is_wrong_link                    ? "one of them on the wrong link"
                         : is_askew                       ? "with tags or communicators that differ"
                         : a == SENDS && b == SENDS       ? "both sending"
                         : a == RECEIVES && b == RECEIVES ? "both receiving"
                                                          : NULL;
    const int64_t time = last_to_stop(run, nodes, knot.count);
    word_cycle(&search->text, run, nodes, knot.cycle_length, time, remark);
    if (knot.count > knot.cycle_length) {
        buffer_add_text(&search->text, "; caught in the same knot: ");
        word_names(&search->text, run, nodes + knot.cycle_length, knot.count - knot.cycle_length,
                   MOST_NAMES);
    }
    add_cause(search, is_wrong_link ? FINDING_UNWIRED : FINDING_DEADLOCK, nodes, knot.count, time,
              is_wrong_link ? "the wrong link at" : "the deadlock of");
}

/* ---- All together ---- */

static int64_t rank_of(const struct finding *cause)
{
    if (cause->id == FINDING_UNKNOWN)
        return INT64_MAX;
    if (cause->id == FINDING_LEFT_WAITING) /* it must not push a hang out of sight */
        return INT64_MAX - 1;
    return cause->time == RUN_UNKNOWN ? INT64_MAX - 2 : cause->time;
}

/* Sorts the findings from `first` on. Those behind a cause stay just after it. */
static bool sort_causes(struct findings *findings, size_t first)
{
    const size_t count = findings->list.count - first;
    struct finding *items = findings->list.items;
    struct timed *order = calloc(count + 1, sizeof *order);
    struct finding *unsorted = calloc(count + 1, sizeof *unsorted);
    const bool ok = order && unsorted;
    if (ok) {
        for (size_t i = 0; i < count; i++) {
            unsorted[i] = items[first + i];
            const size_t cause = MIN(unsorted[i].cause, first + i);
            order[i] = (struct timed){rank_of(&items[cause]), i};
        }
        qsort(order, count, sizeof *order, compare_times);
        for (size_t i = 0; i < count; i++) {
            items[first + i] = unsorted[order[i].index];
            if (items[first + i].cause != FINDING_NO_CAUSE)
                items[first + i].cause = first + i - 1;
        }
    }
    free(order);
    free(unsorted);
    return ok;
}

static void for_each_node(struct search *search, void (*find)(struct search *, uint32_t node))
{
    for (uint32_t node = 0; node < search->run->nodes.count; node++)
        find(search, node);
}

bool hangs_find(const struct trace *trace, struct findings *findings, struct error *error)
{
    struct search search = {.trace = trace, .run = trace_run(trace), .findings = findings};
    const size_t first = findings->list.count;
    bool ok = wait_graph_build(&search.graph, trace);
    if (ok) {
        findings->has_transfer = search.graph.has_transfer;
        release_running(&search);
        for_each_node(&search, find_unknown);
        for_each_node(&search, find_reset);
        find_halted(&search);
        for_each_node(&search, find_spinning);
        for_each_node(&search, find_unwired_send);
        excuse_servers(&search);
        ok = knots_find(&search.graph, search.run, add_knot, &search) && !findings->failed &&
             sort_causes(findings, first);
        incomplete_find(trace, findings);
    }
    wait_graph_free(&search.graph);
    return (ok && !findings->failed) || fail_memory(error);
}
