#include "host/analysis/hangs/connect.h"

#include "host/analysis/hangs/enders.h"
#include "host/analysis/hangs/evidence.h"
#include "host/analysis/hangs/hogs.h"
#include "host/analysis/hangs/transient_waits.h"
#include "host/trace/traffic.h"

#include <stdlib.h>

struct connector {
    struct wait_graph *graph;
    const struct trace *trace;
    const struct run *run;
    bool *is_transient; /* by wait */
    bool is_narrow;     /* the second time */
    bool is_active;
};

bool vertex_is_running(const struct wait_graph *graph, uint32_t vertex)
{
    const struct task_ref ref = graph->vertices[vertex].ref;
    const struct run_node *node = &graph->run->nodes.items[ref.node];
    if (ref.task == NET_NONE)
        return run_node_is_running(node);
    return !run_node_has_stopped(node) && !run_node_is_frozen(node) &&
           run_task(graph->run, ref)->status != TASK_FINISHED &&
           run_task(graph->run, ref)->status != TASK_HALTED &&
           graph->vertices[vertex].edge_count == 0;
}

bool vertex_is_unknown(const struct wait_graph *graph, uint32_t vertex)
{
    const struct task_ref ref = graph->vertices[vertex].ref;
    const struct run_node *node = &graph->run->nodes.items[ref.node];
    if (ref.task == NET_NONE)
        return run_node_is_unknown(graph->run, node);
    return run_node_is_frozen(node) ||
           wait_list_has(run_waits_of(graph->run, ref.node, ref.task), WAIT_UNKNOWN);
}

/* ---- Groups ---- */

static void add_member(struct wait_graph *graph, uint32_t group, uint32_t member)
{
    if (graph->vertices[group].edge_count == 0)
        wait_graph_begin_process(graph);
    graph->vertices[group].only_serves = true;
    wait_graph_add_edge(graph, (struct wait_edge){group, member, .wait = NULL}, true);
}

static bool has_sent_on(const struct run *run, struct task_ref ref, uint32_t link)
{
    return ref.task != NET_NONE && run_task(run, ref)->lanes >> LANE_OUTPUT(link) & 1;
}

/* Once some task has sent on the bus, one that has ended without sending, or goes round and round
 * without, is a bystander. */
static void add_bus(const struct connector *connector, uint32_t index)
{
    struct wait_graph *graph = connector->graph;
    const struct run *run = connector->run;
    const struct net_bus *bus = &run->buses.items[index];
    const struct net_end *ends = run_bus_ends(run, bus);
    bool has_sender = false;
    for (int adds = 0; adds < 2; adds++) {
        for (const struct net_end *end = ends; end < ends + bus->end_count; end++) {
            for (uint32_t vertex = graph->first_tasks[end->node];
                 vertex < graph->first_tasks[end->node + 1]; vertex++) {
                const struct task_ref ref = graph->vertices[vertex].ref;
                const bool has_sent = has_sent_on(run, ref, end->link);
                has_sender |= has_sent;
                const bool is_bystander =
                    connector->is_narrow && !has_sent && run_node_runs_processes(run, ref.node) &&
                    (run_task(run, ref)->status == TASK_FINISHED
                         ? has_sender
                         : !graph->vertices[vertex].is_stuck && evidence_is_heartbeat(run, ref));
                if (adds && !is_bystander)
                    add_member(graph, wait_graph_bus(graph, index), vertex);
            }
        }
    }
}

enum standing { STANDS_FOR_GROUP, WAITS_WITHIN, IS_OUT };

struct member {
    uint32_t group, node;
    enum standing standing;
};

static int by_group(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    if (a->group != b->group)
        return ORDER(a->group, b->group);
    return a->standing != b->standing ? ORDER(a->standing, b->standing) : ORDER(a->node, b->node);
}

static bool waits_within_group(const struct run *run, uint32_t node)
{
    const struct wait_list waits = run_waits_of(run, node, NET_NONE);
    for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++)
        if (wait->kind != WAIT_SIGNAL || wait->peer >= run->nodes.count ||
            run->nodes.items[wait->peer].group != run->nodes.items[node].group)
            return false;
    return waits.count > 0;
}

static enum standing standing_of(const struct run *run, uint32_t node)
{
    const struct run_node *own = &run->nodes.items[node];
    return own->status == NODE_FINISHED || own->makes_no_calls ? IS_OUT
           : waits_within_group(run, node)                     ? WAITS_WITHIN
                                                               : STANDS_FOR_GROUP;
}

/* A thread that has finished, makes no calls, or waits only for others of its rank, says nothing of
 * the rank while another does. */
static void add_run_groups(struct wait_graph *graph)
{
    const struct run *run = graph->run;
    ARRAY(struct member) members = {0};
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (run->nodes.items[node].group)
            graph->failed |= !array_push(&members, (struct member){run->nodes.items[node].group,
                                                                   node, standing_of(run, node)});
    array_sort(&members, by_group);
    for (size_t i = 0; i < members.count; i++) {
        const struct member *member = &members.items[i];
        if (member->standing == STANDS_FOR_GROUP || i == 0 || member[-1].group != member->group)
            add_member(graph, wait_graph_group(graph, member->group),
                       graph->node_groups[member->node]);
    }
    free(members.items);
}

static void add_groups(const struct connector *connector)
{
    struct wait_graph *graph = connector->graph;
    const struct run *run = connector->run;
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (!run->nodes.items[node].group || standing_of(run, node) != IS_OUT)
            add_member(graph, wait_graph_anyone(graph), graph->node_groups[node]);
    add_run_groups(graph);
    for (uint32_t bus = 0; bus < run->buses.count; bus++)
        add_bus(connector, bus);
    for (uint32_t vertex = 0; vertex < graph->task_count; vertex++)
        if (graph->node_groups[graph->vertices[vertex].ref.node] != vertex)
            add_member(graph, graph->node_groups[graph->vertices[vertex].ref.node], vertex);
}

/* ---- Waits ---- */

/* Once it is known who is stuck, only those that go on are left out, so that a wait which nothing
 * will end still leads to the task that should have. */
static bool is_left_out(const struct connector *connector, const struct wait_edge *edge,
                        uint32_t candidate)
{
    const struct wait_vertex *waiter = &connector->graph->vertices[edge->from];
    const struct wait_vertex *other = &connector->graph->vertices[candidate];
    return (!connector->is_narrow || (waiter->is_stuck && !other->is_stuck)) &&
           ender_is_ruled_out(connector->run, waiter->ref.node, edge->wait, other->ref);
}

/* The first time, all that could end the wait are alike. */
static enum ender_rank rank_of(const struct connector *connector, const struct wait_edge *edge,
                               uint32_t candidate)
{
    const struct wait_vertex *vertices = connector->graph->vertices;
    if (is_left_out(connector, edge, candidate))
        return ENDER_NONE;
    return connector->is_narrow
               ? ender_rank_of(connector->run, vertices[edge->from].ref, edge->wait,
                               vertices[candidate].ref, vertices[candidate].is_stuck)
               : ENDER_POSSIBLE;
}

/* To the tasks of that node which could end the wait. Only if `may_split` can there be several. */
static void add_enders(const struct connector *connector, struct wait_edge edge, uint32_t node,
                       bool may_split)
{
    struct wait_graph *graph = connector->graph;
    const uint32_t first = graph->first_tasks[node], end = graph->first_tasks[node + 1];
    const uint32_t own_node = graph->vertices[edge.from].ref.node;
    const uint32_t only = ender_only(connector->run, own_node, edge.wait);
    bool has_bystander = false;
    for (uint32_t at = first; may_split && !has_bystander && at < end; at++)
        has_bystander = is_left_out(connector, &edge, at);
    const bool chooses = has_bystander || (connector->is_narrow && may_split && end - first > 1);
    enum ender_rank best = ENDER_NONE;
    for (uint32_t at = first; chooses && at < end; at++)
        best = MIN(best, rank_of(connector, &edge, at));
    edge.may_idle = has_bystander && best != ENDER_KNOWN;
    if (only != NET_NONE || best >= ENDER_UNLIKELY) {
        const bool is_alone = has_bystander || (edge.wait->kind == WAIT_LOCAL && end - first == 1);
        edge.to = only != NET_NONE ? first + only : is_alone ? NET_NONE : graph->node_groups[node];
        edge.is_guess = has_bystander;
        wait_graph_add_edge(graph, edge, edge.wait->is_any);
        return;
    }
    for (edge.to = first; edge.to < end; edge.to++) {
        if (rank_of(connector, &edge, edge.to) != best)
            continue;
        edge.is_guess =
            best == ENDER_POSSIBLE &&
            ender_was_searched(connector->run, own_node, edge.wait, graph->vertices[edge.to].ref);
        wait_graph_add_edge(graph, edge, true);
    }
}

/* A kernel's task may have a peer of which the collection knew nothing. */
static bool leads_outside(const struct run *run, struct task_ref ref, const struct run_wait *wait,
                          enum wait_end end)
{
    return wait->link != NET_NONE && (end == ENDED_BY_NOTHING || end == ENDED_BY_UNKNOWN) &&
           ref.task != NET_NONE && run_task(run, ref)->kind != TASK_PROCESS &&
           run_task(run, ref)->kind != TASK_OTHERS;
}

static void add_wait(struct connector *connector, uint32_t vertex, const struct run_wait *wait,
                     bool may_split)
{
    struct wait_graph *graph = connector->graph;
    const struct run *run = connector->run;
    const struct task_ref ref = graph->vertices[vertex].ref;
    const enum wait_end end = wait_find_end(run, ref.node, wait);
    const bool goes_on =
        wait_ends_by_itself(end) || connector->is_transient[wait - run->waits.items];
    struct wait_edge edge = {vertex, NET_NONE, .wait = wait};
    connector->is_active |= goes_on && !run->nodes.items[ref.node].has_lost_tick;
    /* It is ended once the graph is whole. */
    edge.has_ended = goes_on || end == ENDED_BY_HOST || leads_outside(run, ref, wait, end);
    const uint32_t group = end == ENDED_BY_PEER ? run->nodes.items[wait->peer].group : 0;
    if (group && group != run->nodes.items[ref.node].group) {
        edge.to = wait_graph_group(graph, group);
    } else if (!edge.has_ended && (end == ENDED_BY_PEER || end == ENDED_BY_LOCAL_PROCESS)) {
        add_enders(connector, edge, end == ENDED_BY_PEER ? wait->peer : ref.node, may_split);
        return;
    }
    if (end == ENDED_BY_ANY_ON_BUS)
        edge.to =
            wait_graph_bus(graph, link_index_get(&run->links, ref.node, wait->link, LINK_BUS));
    else if (end == ENDED_BY_ANY_NODE)
        edge.to = wait_graph_anyone(graph);
    wait_graph_add_edge(graph, edge, wait->is_any);
}

/* Whether a wait may be for more work, as a server's is once its clients have finished. */
static bool may_serve(const struct run *run, uint32_t node, const struct run_wait *wait)
{
    const struct run_object *object = run_object_of(run, node, wait->object);
    if (wait->kind != WAIT_LOCAL || wait->role == ROLE_SERVER)
        return wait->kind == WAIT_RECEIVE || wait->kind == WAIT_TIMER || wait->role == ROLE_SERVER;
    bool was_fed = !object;
    for (size_t i = 0; object && i < object->user_count; i++)
        was_fed |= run->lists.users.items[object->first_user + i].gives;
    return !wait->gives && !wait->awaited && !(object && object->holder) &&
           (wait->role != ROLE_CLIENT || was_fed);
}

static void add_waits(struct connector *connector, uint32_t index)
{
    struct wait_graph *graph = connector->graph;
    const struct run *run = connector->run;
    struct wait_vertex *vertex = &graph->vertices[index];
    const struct task_ref ref = vertex->ref;
    const struct wait_list waits = run_waits_of(run, ref.node, ref.task);
    const bool only_retries =
        connector->is_narrow && ref.task != NET_NONE && evidence_only_retries(run, ref);
    vertex->only_serves = !only_retries || !evidence_keeps_asking(run, ref);
    for (size_t i = 0; i < waits.count; i++) {
        const struct run_wait *wait = &waits.items[i];
        const bool is_first = i == 0 || wait->process != wait[-1].process;
        const bool is_last = i + 1 == waits.count || wait->process != wait[1].process;
        if (is_first)
            wait_graph_begin_process(graph);
        if (wait->kind != WAIT_TIMER || !only_retries)
            add_wait(connector, index, wait, wait->is_any || (is_first && is_last));
        /* While anything else runs, it is too early to say that a process has been left waiting. */
        vertex->only_serves &=
            may_serve(run, ref.node, wait) && (vertex->is_stuck || wait->role <= ROLE_SERVER);
    }
}

static void add_node(struct connector *connector, uint32_t node)
{
    struct wait_graph *graph = connector->graph;
    const struct run_node *ended = &connector->run->nodes.items[node];
    const struct hog hog = connector->is_narrow && ended->tasks.count > 0
                               ? hog_find(connector->trace, node)
                               : (struct hog){.kind = HOG_NONE};
    for (uint32_t vertex = graph->first_tasks[node]; vertex < graph->first_tasks[node + 1];
         vertex++) {
        const uint32_t task = graph->vertices[vertex].ref.task;
        if (hog.kind && hog_starves(connector->run, &hog, task)) {
            wait_graph_begin_process(graph);
            wait_graph_add_edge(
                graph, (struct wait_edge){vertex, wait_graph_vertex(graph, hog.ref), .wait = NULL},
                true);
        } else if (task == NET_NONE ? ended->status == NODE_BLOCKED
                                    : !hog.kind || task != hog.ref.task) {
            add_waits(connector, vertex);
        }
    }
}

static void connect(struct connector *connector)
{
    struct wait_graph *graph = connector->graph;
    add_groups(connector);
    for (uint32_t node = 0; node < connector->run->nodes.count; node++)
        add_node(connector, node);
    for (size_t i = 0; !graph->failed && i < graph->edges.count; i++) {
        struct wait_edge *edge = &graph->edges.items[i];
        if (edge->has_ended) {
            edge->has_ended = false;
            wait_graph_end_wait(graph, edge);
        }
    }
}

static bool find_transient_waits(struct connector *connector)
{
    const struct run *run = connector->run;
    if (!run->capabilities.freezes_in_turn || run->waits.count == 0)
        return true;
    struct link_uses uses;
    const bool ok = link_uses_read(&uses, connector->trace);
    const bool may_have_data_in_flight = !traffic_is_balanced(run);
    for (uint32_t node = 0; ok && node < run->nodes.count; node++) {
        const struct wait_list waits = run_waits_of(run, node, NET_NONE);
        const bool wakes_itself = transient_node_wakes_itself(&uses, node);
        for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++) {
            const struct run_task *task =
                wait->task ? run_task_of(run, node, wait->task - 1) : NULL;
            connector->is_transient[wait - run->waits.items] =
                (wakes_itself && (!task || task->kind == TASK_OTHERS)) ||
                (may_have_data_in_flight && !(task && task->tries > 0) &&
                 transient_wait_was_answered(&uses, node, wait));
        }
    }
    link_uses_free(&uses);
    return ok;
}

static void find_stuck(struct connector *connector, bool *may_go_on)
{
    struct wait_graph *graph = connector->graph;
    const struct run *run = connector->run;
    connect(connector);
    for (uint32_t vertex = 0; vertex < graph->task_count; vertex++) {
        const uint32_t node = graph->vertices[vertex].ref.node;
        const bool may_be_interrupted = run_node_may_be_interrupted(run, node);
        connector->is_active |= run_node_is_running(&run->nodes.items[node]) ||
                                (may_be_interrupted && !run->nodes.items[node].has_lost_tick);
        if (vertex_is_running(graph, vertex) || vertex_is_unknown(graph, vertex))
            wait_graph_release(graph, vertex);
        if (may_be_interrupted && !wait_graph_is_task(graph, graph->node_groups[node]))
            wait_graph_release(graph, graph->node_groups[node]);
    }
    wait_graph_spread(graph, false);
    for (struct wait_vertex *vertex = graph->vertices; vertex < graph->vertices + graph->task_count;
         vertex++) {
        vertex->is_stuck = !vertex->is_released;
        may_go_on[vertex->ref.node] |= vertex->is_released;
    }
}

bool connect_waits(struct wait_graph *graph, const struct trace *trace, bool *may_go_on,
                   bool *is_active)
{
    const struct run *run = trace_run(trace);
    struct connector connector = {graph, trace, run,
                                  .is_transient = calloc(run->waits.count + 1, sizeof(bool))};
    const bool ok = connector.is_transient && find_transient_waits(&connector);
    if (ok) {
        find_stuck(&connector, may_go_on);
        *is_active = connector.is_active;
        wait_graph_clear(graph);
        connector.is_narrow = true;
        connect(&connector);
    }
    free(connector.is_transient);
    return ok && !graph->failed;
}
