/* The search for findings, from top to bottom: what may go on, what is not known, what has halted
 * or keeps its processor, and then what is left blocked. */
#include "host/analysis/hangs/hangs.h"

#include "base/units.h"
#include "host/analysis/findings/place.h"
#include "host/analysis/findings/task_wording.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/hangs/blocked.h"
#include "host/analysis/hangs/connect.h"
#include "host/analysis/hangs/hogs.h"
#include "host/analysis/hangs/order.h"
#include "host/analysis/hangs/stalls.h"

#include <stdlib.h>
#include <string.h>

/* A shorter one is the ordinary cost of sharing a lock. */
#define LEAST_INVERSION NS_PER_MS

/* ---- Tasks that run ---- */

/* Whether a stuck task has waited for it since that time or earlier, if only through a group. */
static bool is_awaited(const struct wait_graph *graph, uint32_t vertex, int64_t since)
{
    uint32_t groups[NET_LINKS + 2] = {vertex};
    for (size_t next = 0, count = 1; next < count; next++) {
        for_each_edge_to (edge, graph, groups[next]) {
            const struct wait_vertex *from = &graph->vertices[edge->from];
            if (from->is_released || edge->has_ended || edge->from == wait_graph_anyone(graph))
                continue;
            if (!wait_graph_is_task(graph, edge->from) && count < COUNT_OF(groups))
                groups[count++] = edge->from;
            else if (from->since <= since)
                return true;
        }
    }
    return false;
}

/* Where no task's own record shows it, the processor's track may: it has had no break. */
static struct hog find_hog(const struct search *search, uint32_t vertex)
{
    const struct task_ref ref = search->graph.vertices[vertex].ref;
    const struct run_task *task = ref.task == NET_NONE ? NULL : run_task(search->run, ref);
    struct hog hog = task ? hog_find(search->trace, ref.node) : (struct hog){.kind = HOG_NONE};
    if (hog.kind)
        return hog.ref.task == ref.task ? hog : (struct hog){.kind = HOG_NONE};
    if ((task && (task->status != TASK_RUNNING || task->kind == TASK_INTERRUPT)) ||
        !is_awaited(&search->graph, vertex, INT64_MAX))
        return hog;
    hog = (struct hog){HOG_SPINS, ref, .stretch = history_last_stretch(search->trace, ref.node)};
    return hog_if_suspect(search->run, hog);
}

static bool starves_any(const struct wait_graph *graph, uint32_t vertex)
{
    for_each_edge_to (edge, graph, vertex)
        if (!edge->wait && wait_graph_is_task(graph, edge->from))
            return true;
    return false;
}

/* A long computation that holds nobody up is no fault. A job holds up its whole loop. */
static bool holds_others_up(const struct search *search, uint32_t vertex)
{
    const struct hog hog = find_hog(search, vertex);
    if (hog.kind != HOG_SPINS)
        return hog.kind && (search->run->nodes.items[hog.ref.node].has_lost_tick ||
                            starves_any(&search->graph, vertex));
    return (hog.ref.task != NET_NONE && run_task(search->run, hog.ref)->kind == TASK_JOB) ||
           is_awaited(&search->graph, vertex, hog.stretch.start + hog.stretch.length / 2);
}

/* The second pass drops a suspect whose waiters another running task could wake. */
static void release_running(struct search *search)
{
    struct wait_graph *graph = &search->graph;
    wait_graph_spread(graph, false);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t vertex = 0; vertex < graph->task_count; vertex++)
            if (vertex_is_running(graph, vertex) && !graph->vertices[vertex].is_released &&
                !holds_others_up(search, vertex))
                wait_graph_release(graph, vertex);
        wait_graph_spread(graph, false);
    }
    for (uint32_t vertex = 0; vertex < graph->task_count; vertex++)
        graph->vertices[vertex].is_live = graph->vertices[vertex].is_released;
}

static void add_hog(struct search *search, uint32_t vertex)
{
    const struct wait_graph *graph = &search->graph;
    const struct task_ref ref = graph->vertices[vertex].ref;
    const bool is_interrupt =
        ref.task != NET_NONE && run_task(search->run, ref)->kind == TASK_INTERRUPT;
    if (!vertex_is_running(graph, vertex) || (graph->vertices[vertex].is_released && !is_interrupt))
        return;
    const struct hog hog = find_hog(search, vertex);
    const struct last_stretch stretch = hog.stretch;
    if (hog.kind == HOG_SPINS)
        word_spinning(&search->text, search->run, ref, stretch.start, stretch.length,
                      stretch.longest_before);
    else if (hog.kind == HOG_MASKS)
        word_masking(&search->text, search->run, ref, stretch.start);
    else if (hog.kind == HOG_STORM)
        word_storm(&search->text, search->run, ref, stretch.start, stretch.length, hog.share);
    static const enum finding_id ids[] = {
        [HOG_SPINS] = FINDING_SPINNING, [HOG_MASKS] = FINDING_STALLED, [HOG_STORM] = FINDING_STORM};
    if (hog.kind)
        search_add_cause(search, ids[hog.kind], &vertex, 1, stretch.start);
    else
        wait_graph_release(&search->graph, vertex);
}

static void find_inversion(struct search *search, uint32_t node)
{
    const uint32_t number = search->run->nodes.items[node].tasks.inversion;
    const struct run_inversion *worst =
        number ? &search->run->lists.inversions.items[number - 1] : NULL;
    if (!worst || worst->kept_off < LEAST_INVERSION)
        return;
    word_inversion(&search->text, search->run, node, worst);
    const struct task_ref tasks[] = {{node, worst->waiter}, {node, worst->holder}};
    findings_add_tasks(search->findings, FINDING_INVERSION, tasks, COUNT_OF(tasks),
                       MAX(worst->time - worst->length, 0), &search->text);
}

static void add_misuse(struct search *search, uint32_t index)
{
    const struct run_misuse *misuse = &search->run->misuses.items[index];
    const bool has_other = misuse->other != NET_NONE && misuse->other != misuse->node;
    buffer_add_text(&search->text, misuse->text);
    findings_add(
        search->findings, misuse->is_unexpected_pair ? FINDING_UNEXPECTED_PAIR : FINDING_MISUSE,
        (uint32_t[]){misuse->node, misuse->other}, has_other ? 2 : 1, misuse->time, &search->text);
}

/* ---- Nodes that have stopped, or are not known to be stuck ---- */

static void find_lost_tick(struct search *search, uint32_t node)
{
    const struct run_node *ended = &search->run->nodes.items[node];
    if (!ended->has_lost_tick || (ended->tasks.count > 0 && hog_find(search->trace, node).kind))
        return;
    word_lost_tick(&search->text, ended);
    findings_add(search->findings, FINDING_UNKNOWN, &node, 1, ended->since, &search->text);
}

static void find_unknown(struct search *search, uint32_t vertex)
{
    const struct task_ref ref = search->graph.vertices[vertex].ref;
    const struct run_node *ended = &search->run->nodes.items[ref.node];
    if (search->graph.vertices[vertex].is_released || !vertex_is_unknown(&search->graph, vertex))
        return;
    const size_t first = search->graph.released_count;
    wait_graph_release(&search->graph, vertex);
    const size_t count = search_spread_from(search, first);
    const uint32_t *tasks = search->graph.released + first;
    const size_t skipped = search->graph.vertices[vertex].edge_count == 0
                               ? ended->status != NODE_BLOCKED || ended->has_lost_tick
                               : ended->has_lost_tick;
    if (count == skipped)
        return;
    word_unknown(&search->text, search->run, search_refs(search, tasks + skipped, count - skipped),
                 count - skipped, ref);
    search_add(search, FINDING_UNKNOWN, tasks, count, search_last_to_stop(search, tasks, count));
}

/* When progress stopped before a reset at `time`: then, or as a task began to hang. */
static int64_t before_reset(const struct run *run, uint32_t node, int64_t time)
{
    return time != RUN_UNKNOWN && run_node_hung_before_reset(run, node)
               ? MAX(time - run->nodes.items[node].tasks.ran_before_reset, 0)
               : time;
}

static void find_reset(struct search *search, uint32_t node)
{
    const struct run_node *ended = &search->run->nodes.items[node];
    /* A reset that froze the log is the node's halt. */
    if (ended->resets == 0 || (ended->status == NODE_HALTED && !*ended->source))
        return;
    const int64_t time =
        ended->tasks.reset_at ? ended->tasks.reset_at : history_last_reset(search->trace, node);
    word_reset(&search->text, search->run, node, time);
    findings_add_tasks(search->findings, FINDING_HALTED,
                       &(struct task_ref){node, ended->tasks.before_reset - 1}, 1,
                       before_reset(search->run, node, time), &search->text);
}

/* All its tasks stopped with it, but the finding is of the one that was running. */
static void add_halt(struct search *search, uint32_t node, int64_t time)
{
    struct wait_graph *graph = &search->graph;
    const struct run_node *ended = &search->run->nodes.items[node];
    for (uint32_t vertex = graph->first_tasks[node]; vertex < graph->first_tasks[node + 1];
         vertex++)
        wait_graph_release(graph, vertex);
    const uint32_t task = run_task_at_work(search->run, node);
    const uint32_t vertex = wait_graph_vertex(graph, (struct task_ref){node, task});
    const size_t index = search->findings->list.count;
    word_ending(&search->text, search->run, node);
    search_add_cause(search, FINDING_HALTED, &vertex, 1,
                     *ended->source ? time : before_reset(search->run, node, time));
    if (!search->findings->failed)
        search->findings->list.items[index].tasks->task = task;
}

static bool halted_with_group(const struct run_node *node)
{
    return node->status == NODE_HALTED && strcmp(node->reason, RUN_HALTED_WITH_GROUP) == 0;
}

/* The earliest comes first, since it may have brought on the others. */
static void find_halted(struct search *search)
{
    const struct run *run = search->run;
    ARRAY(struct timed) halts = {0};
    for (uint32_t i = 0; i < run->nodes.count; i++)
        if (run->nodes.items[i].status == NODE_HALTED && !halted_with_group(&run->nodes.items[i]))
            search->findings->failed |=
                !array_push(&halts, (struct timed){run->nodes.items[i].since, i});
    array_sort(&halts, compare_times);
    for (size_t i = 0; i < halts.count; i++)
        add_halt(search, (uint32_t)halts.items[i].index, halts.items[i].time);
    free(halts.items);
    for (uint32_t i = 0; i < run->nodes.count; i++)
        if (halted_with_group(&run->nodes.items[i]))
            wait_graph_release(&search->graph, search->graph.first_tasks[i]);
}

/* A process that has met STOP, on a node that goes on. */
static void find_stopped(struct search *search, uint32_t vertex)
{
    const struct wait_vertex *stopped = &search->graph.vertices[vertex];
    if (stopped->is_released || stopped->ref.task == NET_NONE ||
        run_task(search->run, stopped->ref)->status != TASK_HALTED)
        return;
    word_stopped(&search->text, search->run, stopped->ref);
    search_add_cause(search, FINDING_HALTED, &vertex, 1, stopped->since);
}

/* If no task is sending to the host, the finding is of the root. */
static void find_stuck_host(struct search *search)
{
    const struct run *run = search->run;
    const uint32_t root = run->host.node;
    if (run->host_state != HOST_IN_REPLY || root == NET_NONE ||
        run->nodes.items[root].status == NODE_HALTED)
        return;
    const struct wait_list waits = run_waits_of(run, root, NET_NONE);
    struct task_ref sender = {root, NET_NONE};
    for (const struct run_wait *wait = waits.items; wait < waits.items + waits.count; wait++)
        sender.task = wait->peer == NET_HOST ? wait->task - 1 : sender.task;
    word_stuck_host(&search->text, run, sender);
    const uint32_t vertex = wait_graph_vertex(&search->graph, sender);
    if (sender.task == NET_NONE)
        findings_add(search->findings, FINDING_STARVED, &root, 1, run->nodes.items[root].since,
                     &search->text);
    else
        search_add_cause(search, FINDING_DEADLOCK, &vertex, 1,
                         search->graph.vertices[vertex].since);
}

/* Whatever a program leaves behind when it exits is a server. */
static void release_servers_of_success(struct search *search, struct hangs *hangs)
{
    struct wait_graph *graph = &search->graph;
    if (!host_saw_exit(search->run->host_state))
        return;
    for (uint32_t vertex = 0; vertex < graph->task_count; vertex++)
        if (status_of_task(search->run, graph->vertices[vertex].ref) != TASK_HALTED)
            wait_graph_release(graph, vertex);
    hangs->is_still_running = false;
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

/* ---- All together ---- */

static void for_each(struct search *search, size_t count,
                     void (*find)(struct search *, uint32_t index))
{
    for (uint32_t index = 0; index < count; index++)
        find(search, index);
}

bool hangs_find(struct hangs *hangs, const struct trace *trace, struct error *error)
{
    const struct run *run = trace_run(trace);
    *hangs = (struct hangs){.may_go_on = calloc(run->nodes.count + 1, sizeof *hangs->may_go_on)};
    struct search search = {trace, run, .findings = &hangs->findings};
    struct wait_graph *graph = &search.graph;
    bool ok = hangs->may_go_on && wait_graph_make(graph, run) &&
              (search.refs = calloc(graph->task_count + 1, sizeof *search.refs)) &&
              connect_waits(graph, trace, hangs->may_go_on, &hangs->is_still_running);
    if (ok) {
        stalls_find_neglected(graph);
        release_servers_of_success(&search, hangs);
        release_running(&search);
        for_each(&search, run->nodes.count, find_lost_tick);
        for_each(&search, graph->task_count, find_unknown);
        for_each(&search, run->nodes.count, find_reset);
        find_halted(&search);
        for_each(&search, graph->task_count, find_stopped);
        find_stuck_host(&search);
        for_each(&search, graph->task_count, add_hog);
        for_each(&search, run->nodes.count, find_inversion);
        for_each(&search, run->misuses.count, add_misuse);
        ok = blocked_find(&search) && !hangs->findings.failed &&
             order_findings(&hangs->findings, graph);
        find_incomplete(&search);
    }
    wait_graph_free(graph);
    free(search.refs);
    return (ok && !hangs->findings.failed) || fail_memory(error);
}

void hangs_free(struct hangs *hangs)
{
    findings_free(&hangs->findings);
    free(hangs->may_go_on);
    hangs->may_go_on = NULL;
}
