/* Each cause is released in the wait graph, as if it went on, and the nodes that this releases were
 * starved by it. The rest is searched for cycles, which yields causes before their effects. */
#include "host/analysis/hangs/hangs.h"

#include "host/analysis/findings/wording.h"
#include "host/analysis/hangs/cycles.h"
#include "host/analysis/hangs/history.h"

#include <stdlib.h>
#include <string.h>

struct search {
    const struct trace *trace;
    const struct run *run;
    struct findings *findings;
    bool *may_go_on;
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

/* Releases all that can now go on, and counts the nodes in the released list from `first` on. */
static size_t spread_from(struct wait_graph *graph, size_t first)
{
    wait_graph_spread(graph, false);
    size_t kept = first;
    for (size_t i = first; i < graph->released_count; i++)
        if (wait_graph_is_node(graph, graph->released[i]))
            graph->released[kept++] = graph->released[i];
    graph->released_count = graph->spread_count = kept;
    return kept - first;
}

/* Adds a cause, and then the nodes behind it. */
static void add_cause(struct search *search, enum finding_id kind, const uint32_t *nodes,
                      size_t count, int64_t time)
{
    const struct run *run = search->run;
    struct findings *findings = search->findings;
    const size_t cause = findings->list.count;
    findings_add(findings, kind, nodes, count, time, &search->text);
    for (size_t i = 0; i < count; i++)
        wait_graph_release(&search->graph, nodes[i]);

    const size_t first = search->graph.released_count;
    const size_t starved_count = spread_from(&search->graph, first);
    if (starved_count == 0 || findings->failed)
        return;
    const uint32_t *starved = search->graph.released + first;
    word_starved(&search->text, run, starved, starved_count, &findings->list.items[cause]);
    findings_add(findings, FINDING_STARVED, starved, starved_count,
                 last_to_stop(run, starved, starved_count), &search->text);
    if (!findings->failed)
        findings->list.items[cause + 1].cause = cause;
}

/* ---- Nodes that are not blocked, or not known to be stuck ---- */

/* Marks those in the released list from `first` on. */
static void mark_may_go_on(struct search *search, size_t first)
{
    for (size_t i = first; i < search->graph.released_count; i++)
        if (wait_graph_is_node(&search->graph, search->graph.released[i]))
            search->may_go_on[search->graph.released[i]] = true;
}

/* Whether a stuck node has waited for it since that time or earlier. */
static bool has_waiter(const struct search *search, uint32_t vertex, int64_t since)
{
    const struct wait_graph *graph = &search->graph;
    for (size_t i = graph->vertices[vertex].first_to_it; i; i = graph->edges[i - 1].next_to_same) {
        const uint32_t from = graph->edges[i - 1].from;
        if (wait_graph_is_node(graph, from) && !graph->vertices[from].is_released &&
            search->run->nodes.items[from].since <= since)
            return true;
    }
    return false;
}

/* The same, but a wait for any node on one of its buses counts too. */
static bool is_awaited(const struct search *search, uint32_t node, int64_t since)
{
    const struct link_index *links = &search->run->links;
    for_each_link (link, link_index_used(links, node, LINK_BUS)) {
        const uint32_t bus =
            wait_graph_bus(&search->graph, link_index_get(links, node, link, LINK_BUS));
        if (!search->graph.vertices[bus].is_released && has_waiter(search, bus, since))
            return true;
    }
    return has_waiter(search, node, since);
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
            if (run_node_is_running(&search->run->nodes.items[node]) &&
                !search->graph.vertices[node].is_released && !may_be_spinning(search, node))
                wait_graph_release(&search->graph, node);
        wait_graph_spread(&search->graph, false);
    }
}

static void find_unknown(struct search *search, uint32_t node)
{
    const struct run *run = search->run;
    const struct run_node *ended = &run->nodes.items[node];
    if (ended->has_lost_tick) {
        word_lost_tick(&search->text, ended);
        findings_add(search->findings, FINDING_UNKNOWN, &node, 1, ended->since, &search->text);
    }
    if (search->graph.vertices[node].is_released || !run_node_is_unknown(run, ended))
        return;
    const size_t first = search->graph.released_count;
    wait_graph_release(&search->graph, node);
    const size_t count = spread_from(&search->graph, first);
    const uint32_t *nodes = search->graph.released + first;
    const size_t skipped = ended->status != NODE_BLOCKED || ended->has_lost_tick;
    if (count == skipped)
        return;
    word_unknown(&search->text, run, nodes + skipped, count - skipped, node);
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
    word_reset(&search->text, ended, time);
    findings_add(search->findings, FINDING_HALTED, &node, 1, time, &search->text);
}

static void find_spinning(struct search *search, uint32_t node)
{
    const struct run_node *ended = &search->run->nodes.items[node];
    if (!run_node_is_running(ended) || search->graph.vertices[node].is_released)
        return;
    const struct last_stretch stretch = history_last_stretch(search->trace, node);
    const size_t first = search->graph.released_count;
    word_spinning(&search->text, ended, stretch.start, stretch.length, stretch.longest_before);
    add_cause(search, FINDING_SPINNING, &node, 1, stretch.start);
    mark_may_go_on(search, first);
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
        add_cause(search, FINDING_HALTED, &node, 1, halts.items[i].time);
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

/* A node that sleeps for ever, or has only idle local servers left, counts as finished. */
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
static void release_servers_from(struct search *search, size_t first)
{
    struct wait_graph *graph = &search->graph;
    wait_graph_spread(graph, true);
    for (size_t i = first; i < graph->released_count; i++) {
        const uint32_t node = graph->released[i];
        if (!wait_graph_is_node(graph, node) ||
            !has_undeclared_wait(search->run, &search->run->nodes.items[node]))
            continue;
        word_left_waiting(&search->text, search->run, node,
                          history_silent_peer(search->trace, node));
        findings_add(search->findings, FINDING_LEFT_WAITING, &node, 1,
                     search->run->nodes.items[node].since, &search->text);
    }
}

static void release_servers(struct search *search)
{
    const size_t first = search->graph.released_count;
    for (uint32_t node = 0; node < search->run->nodes.count; node++)
        if (is_done(search->run, node))
            wait_graph_release(&search->graph, node);
    release_servers_from(search, first);
}

static bool is_unwired(const struct run *run, uint32_t node, const struct run_wait *wait)
{
    return wait->kind <= WAIT_RECEIVE && wait->link != NET_NONE && wait->peer == NET_NONE &&
           !run_bus_on(run, node, wait->link);
}

/* The node's first wait on an unwired link, unless that process also waits on something else. */
static const struct run_wait *unwired_wait(const struct run *run, uint32_t node, bool only_sends)
{
    const struct run_node *ended = &run->nodes.items[node];
    const struct run_wait *found = NULL;
    bool has_choice = false;
    for (size_t i = 0; i < ended->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[ended->first_wait + i];
        if (!found && is_unwired(run, node, wait) && (!only_sends || wait->kind == WAIT_SEND))
            found = wait;
        has_choice |= wait->is_any && !is_unwired(run, node, wait);
        if (i + 1 < ended->wait_count && wait[1].process == wait->process)
            continue;
        if (found && !has_choice)
            return found;
        found = NULL;
        has_choice = false;
    }
    return NULL;
}

/* A neighbour that is ready for the same transfer shows which link was meant. */
static void add_unwired(struct search *search, uint32_t node, const struct run_wait *wait)
{
    const struct wait_graph *graph = &search->graph;
    const enum wait_kind wanted = wait->kind == WAIT_SEND ? WAIT_RECEIVE : WAIT_SEND;
    struct wait_edge ready = {0};
    for (size_t i = graph->vertices[node].first_to_it; i && !ready.wait;
         i = graph->edges[i - 1].next_to_same) {
        const struct wait_edge *edge = &graph->edges[i - 1];
        if (edge->wait && edge->wait->kind == wanted && edge->wait->link < NET_LINKS)
            ready = *edge;
    }
    word_unwired(&search->text, search->run, node, ready.from, ready.wait);
    add_cause(search, FINDING_UNWIRED, &node, 1, search->run->nodes.items[node].since);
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
    const struct run_wait *unwired = unwired_wait(search->run, node, false);
    if (unwired) {
        add_unwired(search, node, unwired);
        return;
    }
    word_dead_end(&search->text, search->run, node);
    add_cause(search, FINDING_STARVED, &node, 1, search->run->nodes.items[node].since);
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
static bool is_at_rest(const struct run *run, struct component component)
{
    for (size_t i = 0; i < component.count; i++) {
        const struct run_node *node = &run->nodes.items[component.nodes[i]];
        for (size_t j = 0; j < node->wait_count; j++) {
            const struct run_wait *wait = &run->waits.items[node->first_wait + j];
            if (wait->role != ROLE_SERVER || wait->kind == WAIT_SEND)
                return false;
        }
    }
    return true;
}

static enum pair_fault find_pair_fault(const struct run *run, uint32_t one, uint32_t other)
{
    enum { SENDS = 1 << WAIT_SEND, RECEIVES = 1 << WAIT_RECEIVE };
    const unsigned a = wait_kinds(run, one, other), b = wait_kinds(run, other, one);
    if ((a != SENDS && a != RECEIVES) || (b != SENDS && b != RECEIVES))
        return PAIR_NONE;
    if (a == b)
        return a == SENDS ? PAIR_BOTH_SEND : PAIR_BOTH_RECEIVE;
    return run->capabilities.matches_by_tag ? PAIR_WRONG_TAG : PAIR_WRONG_LINK;
}

static void add_component(void *context, struct component component)
{
    struct search *search = context;
    const struct run *run = search->run;
    const uint32_t *nodes = component.nodes;
    if (component.cycle_length == 0) {
        add_dead_end(search, nodes[0]);
        return;
    }
    if (is_at_rest(run, component)) {
        release_servers_from(search, search->graph.released_count);
        return;
    }
    const enum pair_fault fault =
        component.cycle_length == 2 ? find_pair_fault(run, nodes[0], nodes[1]) : PAIR_NONE;
    const int64_t time = last_to_stop(run, nodes, component.count);
    word_deadlock(&search->text, run, nodes, component.count, component.cycle_length, time, fault);
    add_cause(search, fault == PAIR_WRONG_LINK ? FINDING_UNWIRED : FINDING_DEADLOCK, nodes,
              component.count, time);
}

/* ---- All together ---- */

/* A client waits to send to the node, which itself waits for no blocked one. */
static bool holds_up_a_sender(const struct search *search, uint32_t node)
{
    const struct wait_graph *graph = &search->graph;
    for (size_t i = 0; i < graph->vertices[node].edge_count; i++) {
        const uint32_t peer = graph->edges[graph->vertices[node].first_edge + i].to;
        if (wait_graph_is_node(graph, peer) &&
            search->run->nodes.items[peer].status == NODE_BLOCKED)
            return false;
    }
    for (size_t i = graph->vertices[node].first_to_it; i; i = graph->edges[i - 1].next_to_same) {
        const struct run_wait *wait = graph->edges[i - 1].wait;
        if (wait && wait->kind == WAIT_SEND && wait->role != ROLE_SERVER)
            return true;
    }
    return false;
}

/* A node that was left waiting must not push a hang out of sight, unless it may have caused it. */
static int64_t rank_of(const struct search *search, const struct finding *cause)
{
    if (cause->id == FINDING_UNKNOWN)
        return INT64_MAX;
    if (cause->id == FINDING_LEFT_WAITING && !holds_up_a_sender(search, cause->nodes[0]))
        return INT64_MAX - 1;
    return cause->time == RUN_UNKNOWN ? INT64_MAX - 2 : cause->time;
}

/* Those behind a cause stay just after it. */
static bool sort_causes(const struct search *search)
{
    const struct findings *findings = search->findings;
    const size_t count = findings->list.count;
    struct finding *items = findings->list.items;
    struct timed *order = calloc(count + 1, sizeof *order);
    struct finding *unsorted = calloc(count + 1, sizeof *unsorted);
    const bool ok = order && unsorted;
    if (ok) {
        for (size_t i = 0; i < count; i++) {
            unsorted[i] = items[i];
            order[i] = (struct timed){rank_of(search, &items[MIN(items[i].cause, i)]), i};
        }
        qsort(order, count, sizeof *order, compare_times);
        for (size_t i = 0; i < count; i++) {
            items[i] = unsorted[order[i].index];
            if (items[i].cause != FINDING_NO_CAUSE)
                items[i].cause = i - 1;
        }
    }
    free(order);
    free(unsorted);
    return ok;
}

/* The finding's nodes are the missing ones, and may be none. */
static void find_incomplete(struct search *search)
{
    const struct run *run = search->run;
    ARRAY(uint32_t) missing = {0};
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (run->nodes.items[node].status == NODE_MISSING &&
            run_node_is_monitored(&run->nodes.items[node]))
            search->findings->failed |= !array_push(&missing, node);
    if (missing.count > 0 || run->is_partial || trace_is_damaged(search->trace)) {
        word_incomplete(&search->text, run, missing.items, missing.count,
                        trace_is_damaged(search->trace));
        findings_add(search->findings, FINDING_INCOMPLETE, missing.items, missing.count,
                     RUN_UNKNOWN, &search->text);
    }
    free(missing.items);
}

static void for_each_node(struct search *search, void (*find)(struct search *, uint32_t node))
{
    for (uint32_t node = 0; node < search->run->nodes.count; node++)
        find(search, node);
}

bool hangs_find(struct hangs *hangs, const struct trace *trace, struct error *error)
{
    const struct run *run = trace_run(trace);
    *hangs = (struct hangs){.may_go_on = calloc(run->nodes.count + 1, sizeof *hangs->may_go_on)};
    struct search search = {trace, run, &hangs->findings, .may_go_on = hangs->may_go_on};
    bool ok = hangs->may_go_on && wait_graph_build(&search.graph, trace);
    if (ok) {
        hangs->is_still_running = search.graph.is_active;
        release_running(&search);
        for_each_node(&search, find_unknown);
        mark_may_go_on(&search, 0);
        for_each_node(&search, find_reset);
        find_halted(&search);
        for_each_node(&search, find_spinning);
        for_each_node(&search, find_unwired_send);
        release_servers(&search);
        ok = cycles_find(&search.graph, run, add_component, &search) && !hangs->findings.failed &&
             sort_causes(&search);
        find_incomplete(&search);
    }
    wait_graph_free(&search.graph);
    return (ok && !hangs->findings.failed) || fail_memory(error);
}

void hangs_free(struct hangs *hangs)
{
    findings_free(&hangs->findings);
    free(hangs->may_go_on);
    hangs->may_go_on = NULL;
}
