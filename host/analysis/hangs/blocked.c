#include "host/analysis/hangs/blocked.h"

#include "base/units.h"
#include "host/analysis/findings/task_wording.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/hangs/cycles.h"
#include "host/analysis/hangs/history.h"
#include "host/analysis/hangs/stalls.h"

#include <stdlib.h>
#include <string.h>

static struct task_ref ref_of(const struct search *search, uint32_t vertex)
{
    return search->graph.vertices[vertex].ref;
}

static struct wait_list waits_of(const struct search *search, uint32_t vertex)
{
    const struct task_ref ref = ref_of(search, vertex);
    return run_waits_of(search->run, ref.node, ref.task);
}

/* The task that it waits for, if naming that explains anything; or else one on no node. */
static struct task_ref find_partner(const struct search *search, uint32_t vertex)
{
    const struct wait_graph *graph = &search->graph;
    const struct wait_vertex *waiter = &graph->vertices[vertex];
    for (size_t i = 0; !waiter->is_neglected && i < waiter->edge_count; i++) {
        const struct wait_edge *edge = wait_graph_edge(graph, vertex, i);
        if (!edge->wait || !wait_graph_is_task(graph, edge->to))
            continue;
        const struct task_ref partner = ref_of(search, edge->to);
        const struct run_node *node = &search->run->nodes.items[partner.node];
        if (edge->wait->kind != WAIT_RECEIVE ||
            (node->tasks.count > 1 && node->status != NODE_FINISHED))
            return partner;
    }
    return (struct task_ref){NET_NONE, NET_NONE};
}

/* ---- Unwired links ---- */

static bool is_unwired(const struct run *run, uint32_t node, const struct run_wait *wait)
{
    return wait->kind <= WAIT_RECEIVE && wait->link != NET_NONE && wait->peer == NET_NONE &&
           !run_bus_on(run, node, wait->link);
}

/* The first wait on an unwired link, unless that process also waits on something else. */
static const struct run_wait *unwired_wait(const struct search *search, uint32_t vertex,
                                           bool only_sends)
{
    const struct wait_list waits = waits_of(search, vertex);
    const struct run_wait *found = NULL;
    bool has_choice = false;
    for (size_t i = 0; i < waits.count; i++) {
        const struct run_wait *wait = &waits.items[i];
        const bool has_no_wire = is_unwired(search->run, ref_of(search, vertex).node, wait);
        if (!found && has_no_wire && (!only_sends || wait->kind == WAIT_SEND))
            found = wait;
        has_choice |= wait->is_any && !has_no_wire;
        if (i + 1 < waits.count && wait[1].process == wait->process)
            continue;
        if (found && !has_choice)
            return found;
        found = NULL;
        has_choice = false;
    }
    return NULL;
}

/* A neighbour that is ready for the same transfer shows which link was meant. */
static void add_unwired(struct search *search, uint32_t vertex, const struct run_wait *wait)
{
    const struct wait_graph *graph = &search->graph;
    const enum wait_kind wanted = wait->kind == WAIT_SEND ? WAIT_RECEIVE : WAIT_SEND;
    const struct wait_edge *ready = NULL;
    for_each_edge_to (edge, graph, vertex)
        if (!ready && edge->wait && edge->wait->kind == wanted && edge->wait->link < NET_LINKS)
            ready = edge;
    word_unwired(&search->text, search->run, ref_of(search, vertex),
                 ready ? ref_of(search, ready->from).node : NET_NONE, ready ? ready->wait : NULL);
    search_add_cause(search, FINDING_UNWIRED, &vertex, 1, graph->vertices[vertex].since);
}

/* A server may listen on every link, but a send on an unwired one is a fault whatever the node's
 * other processes do. Only a node program's links are sure to be known. */
static void find_unwired_send(struct search *search, uint32_t vertex)
{
    const struct run_wait *wait = unwired_wait(search, vertex, true);
    if (wait && !run_node_may_be_interrupted(search->run, ref_of(search, vertex).node))
        add_unwired(search, vertex, wait);
}

/* ---- Servers ---- */

/* All its processes wait on its own channels, and none needs an answer: those that they served have
 * returned. Where roles are not known, that is taken to be so if all wait at one known place. */
static bool has_only_local_servers(struct wait_list waits)
{
    for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++)
        if (wait->kind != WAIT_LOCAL || wait->role == ROLE_CLIENT ||
            (wait->role == ROLE_UNKNOWN &&
             (!*wait->source || strcmp(wait->source, waits.items->source) != 0)))
            return false;
    return waits.count > 0;
}

/* One of several processes that each listen on a link, whether or not it is wired. */
static bool listens_in_vain(const struct search *search, uint32_t vertex)
{
    const struct task_ref ref = ref_of(search, vertex);
    const struct run_wait *wait = unwired_wait(search, vertex, false);
    return wait && search->run->nodes.items[ref.node].tasks.count > 1 &&
           (wait->role == ROLE_SERVER ||
            (wait->role == ROLE_LISTENER && run_task(search->run, ref)->uses == 0));
}

/* What sleeps for ever, or is only idle local servers, counts as finished. */
static bool is_done(const struct search *search, uint32_t vertex)
{
    const struct task_ref ref = ref_of(search, vertex);
    const struct run_node *node = &search->run->nodes.items[ref.node];
    const struct wait_list waits = waits_of(search, vertex);
    return node->status == NODE_FINISHED || wait_list_has(waits, WAIT_FOREVER) ||
           (node->tasks.count <= 1 ? has_only_local_servers(waits)
                                   : run_task(search->run, ref)->status == TASK_FINISHED ||
                                         listens_in_vain(search, vertex));
}

/* It could have been declared a server, and was not. */
static bool is_undeclared(struct wait_list waits)
{
    for (size_t i = 0; i < waits.count; i++)
        if (waits.items[i].role > ROLE_SERVER)
            return true;
    return false;
}

/* Releases the tasks that only wait to serve those released from `first` on. */
static void release_servers_from(struct search *search, size_t first)
{
    struct wait_graph *graph = &search->graph;
    wait_graph_spread(graph, true);
    for (size_t i = first; i < graph->released_count; i++) {
        const uint32_t vertex = graph->released[i];
        if (!wait_graph_is_task(graph, vertex) || !is_undeclared(waits_of(search, vertex)) ||
            listens_in_vain(search, vertex))
            continue;
        const struct task_ref ref = ref_of(search, vertex);
        word_left_waiting(&search->text, search->run, ref, find_partner(search, vertex),
                          history_silent_peer(search->trace, ref));
        search_add(search, FINDING_LEFT_WAITING, &vertex, 1, graph->vertices[vertex].since);
    }
}

static void release_servers(struct search *search)
{
    const size_t first = search->graph.released_count;
    for (uint32_t vertex = 0; vertex < search->graph.task_count; vertex++)
        if (is_done(search, vertex))
            wait_graph_release(&search->graph, vertex);
    release_servers_from(search, first);
}

/* Declared servers that listen to each other are at rest. */
static bool is_at_rest(const struct search *search, struct component component)
{
    for (size_t i = 0; i < component.count; i++) {
        const struct wait_list waits = waits_of(search, component.tasks[i]);
        for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++)
            if (wait->role != ROLE_SERVER || wait->kind == WAIT_SEND || wait->gives)
                return false;
    }
    return true;
}

/* Tasks that only listen, while others go on, may be servers whose clients have ended. */
static bool may_be_idle(const struct wait_graph *graph, struct component component)
{
    bool may_idle = false;
    for (size_t i = 0; i < component.count; i++) {
        for (size_t j = 0; j < graph->vertices[component.tasks[i]].edge_count; j++) {
            const struct wait_edge *edge = wait_graph_edge(graph, component.tasks[i], j);
            if (edge->wait && edge->wait->gives)
                return false;
            may_idle |= edge->may_idle;
        }
    }
    return may_idle;
}

/* ---- Channels with no other end ---- */

/* The first of its waits for which no task is seen to be the other end, or NULL. */
static const struct run_wait *lone_wait(const struct wait_graph *graph, uint32_t vertex)
{
    for (size_t i = 0; i < graph->vertices[vertex].edge_count; i++)
        if (wait_graph_edge(graph, vertex, i)->is_guess)
            return wait_graph_edge(graph, vertex, i)->wait;
    return NULL;
}

/* Lists the tasks that have such a wait, the surest causes first: senders, then receivers. An ALT
 * may well have a guard that is out of use, so it counts only if there is no other. */
static size_t list_lone(const struct wait_graph *graph, struct component component, uint32_t *lone)
{
    enum { SENDS, RECEIVES, CHOOSES };
    size_t count = 0;
    for (int turn = SENDS; turn < CHOOSES || (turn == CHOOSES && count == 0); turn++) {
        for (size_t i = 0; i < component.count; i++) {
            const struct run_wait *wait = lone_wait(graph, component.tasks[i]);
            if (wait && turn == (wait->gives ? SENDS : wait->is_any ? CHOOSES : RECEIVES))
                lone[count++] = component.tasks[i];
        }
    }
    return count;
}

/* A cycle that only guesses close is none: those waits are the cause, and the rest starve. False
 * if the component has no such wait. */
static bool add_lone(struct search *search, struct component component)
{
    struct wait_graph *graph = &search->graph;
    uint32_t *lone = calloc(component.count, sizeof *lone);
    search->findings->failed |= !lone;
    const size_t count = lone ? list_lone(graph, component, lone) : 0;
    if (count > 0) {
        word_lone_waits(&search->text, search->run, search_refs(search, lone, count), count,
                        lone_wait(graph, lone[0]));
        wait_graph_take_back(graph, component.count);
        search_add_cause(search, FINDING_STARVED, lone, count,
                         search_last_to_stop(search, lone, count));
        for (size_t i = 0; i < component.count; i++)
            wait_graph_release(graph, component.tasks[i]);
    }
    free(lone);
    return count > 0;
}

/* ---- Cycles and dead ends ---- */

/* Bit n is set if the task has a wait of kind n for the other's node. */
static unsigned wait_kinds(const struct search *search, uint32_t vertex, uint32_t other)
{
    const struct wait_list waits = waits_of(search, vertex);
    unsigned kinds = 0;
    for (size_t i = 0; i < waits.count; i++)
        if (waits.items[i].peer == ref_of(search, other).node)
            kinds |= 1U << waits.items[i].kind;
    return kinds;
}

static enum pair_fault find_pair_fault(const struct search *search, uint32_t one, uint32_t other)
{
    enum { SENDS = 1 << WAIT_SEND, RECEIVES = 1 << WAIT_RECEIVE };
    const unsigned a = wait_kinds(search, one, other), b = wait_kinds(search, other, one);
    if ((a != SENDS && a != RECEIVES) || (b != SENDS && b != RECEIVES))
        return PAIR_NONE;
    if (a == b)
        return a == SENDS ? PAIR_BOTH_SEND : PAIR_BOTH_RECEIVE;
    return search->run->capabilities.matches_by_tag ? PAIR_WRONG_TAG : PAIR_WRONG_LINK;
}

static enum finding_id word_cycle(struct search *search, struct component component, int64_t time)
{
    const uint32_t *tasks = component.tasks;
    const enum pair_fault fault =
        component.cycle_length == 2 ? find_pair_fault(search, tasks[0], tasks[1]) : PAIR_NONE;
    word_deadlock(&search->text, search->run, search_refs(search, tasks, component.count),
                  component.count, component.cycle_length, time, fault);
    return fault == PAIR_WRONG_LINK ? FINDING_UNWIRED : FINDING_DEADLOCK;
}

static bool is_certain(const struct search *search, struct component component)
{
    for (size_t i = 0; i < component.count; i++)
        if (!search->graph.vertices[component.tasks[i]].is_stuck)
            return false;
    return true;
}

/* The tasks wait for each other, but one of them may give up, or its process has a thread that was
 * not seen. False, with no words, if that is not so. */
static bool word_way_out(struct search *search, struct component component)
{
    const struct run *run = search->run;
    for (size_t i = 0; i < component.count; i++) {
        const struct wait_list waits = waits_of(search, component.tasks[i]);
        const struct run_node *node = &run->nodes.items[ref_of(search, component.tasks[i]).node];
        if (waits.count > 0 && waits.items->polls) {
            buffer_printf(&search->text, "; %s has polled for %s, and may yet give up", node->name,
                          format_time(MAX(node->log_end, 0) - MAX(node->since, 0)).text);
            return true;
        }
        if (node->has_unseen_callers) {
            buffer_printf(&search->text, "; only a thread of %s that was not seen could end this",
                          node->name);
            return true;
        }
    }
    return false;
}

static void add_component(void *context, struct component component)
{
    struct search *search = context;
    struct wait_graph *graph = &search->graph;
    const uint32_t *tasks = component.tasks;
    if (component.cycle_length > 0 && is_at_rest(search, component)) {
        release_servers_from(search, graph->released_count);
        return;
    }
    const bool is_stuck = is_certain(search, component);
    const uint32_t witness =
        is_stuck ? NET_NONE : stalls_find_witness(graph, tasks, component.count);
    const struct run_wait *unwired = unwired_wait(search, tasks[0], false);
    if (is_stuck ? may_be_idle(graph, component) : witness == NET_NONE) {
        wait_graph_spread(graph, false);
        return;
    }
    if (component.cycle_length == 0 && unwired) {
        add_unwired(search, tasks[0], unwired);
        return;
    }
    if (is_stuck && add_lone(search, component))
        return;
    int64_t time = search_last_to_stop(search, tasks, component.count);
    const struct task_ref partner = find_partner(search, tasks[0]);
    const uint32_t other = partner.node == NET_NONE ? tasks[0] : wait_graph_vertex(graph, partner);
    if (component.cycle_length == 0 && graph->vertices[other].edge_count > 0)
        time = MAX(time, graph->vertices[other].since); /* until then, it might have been served */
    enum finding_id id = FINDING_STARVED;
    if (component.cycle_length > 0)
        id = word_cycle(search, component, time);
    else
        word_dead_end(&search->text, search->run, ref_of(search, tasks[0]), partner);
    if (!is_stuck)
        stalls_word_evidence(&search->text, graph, tasks, component.count, witness);
    const bool is_sure = is_stuck && !word_way_out(search, component);
    search_add_cause(search, is_sure ? id : FINDING_STALLED, tasks, component.count, time);
}

bool blocked_find(struct search *search)
{
    for (uint32_t vertex = 0; vertex < search->graph.task_count; vertex++)
        find_unwired_send(search, vertex);
    release_servers(search);
    return cycles_find(&search->graph, add_component, search);
}
