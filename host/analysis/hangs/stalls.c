#include "host/analysis/hangs/stalls.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"
#include "host/analysis/hangs/enders.h"
#include "host/analysis/hangs/evidence.h"
#include "host/trace/model/span.h"

static bool is_named_task(const struct wait_graph *graph, uint32_t vertex)
{
    return wait_graph_is_task(graph, vertex) && graph->vertices[vertex].ref.task != NET_NONE &&
           run_task(graph->run, graph->vertices[vertex].ref)->kind != TASK_OTHERS;
}

/* Others have waited far longer than ever before for a lock that it holds. */
static bool holds_others_up(const struct wait_graph *graph, uint32_t vertex)
{
    for_each_edge_to (edge, graph, vertex) {
        const struct task_ref ref = graph->vertices[edge->from].ref;
        const struct run_object *lock =
            edge->wait ? run_object_of(graph->run, ref.node, edge->wait->object) : NULL;
        if (lock && lock->holder && is_named_task(graph, edge->from) &&
            evidence_lateness(graph->run, ref) == VERY_LATE)
            return true;
    }
    return false;
}

/* How late the wait must be if this task, which would end it, does not. */
static enum lateness lateness_needed(const struct wait_graph *graph, const struct wait_edge *edge)
{
    const struct run *run = graph->run;
    const struct wait_vertex *waiter = &graph->vertices[edge->from];
    const enum lateness never = VERY_LATE + 1;
    if (!edge->wait || edge->has_ended)
        return never;
    /* An interrupt that has never come may yet do so, but none is awaited for long under a lock. */
    if (!is_named_task(graph, edge->to))
        return edge->wait->object && holds_others_up(graph, edge->from) ? LATE : never;
    const struct task_ref ref = graph->vertices[edge->to].ref;
    const struct run_task *ender = run_task(run, ref);
    if (ender->status == TASK_FINISHED)
        return LATE;
    if (ender_rank_of(run, waiter->ref, edge->wait, ref, false) != ENDER_KNOWN ||
        run_node_has_stopped(&run->nodes.items[ref.node]))
        return never;
    const int64_t length = evidence_end(run, waiter->ref.node) - waiter->since;
    const bool is_awake = ender->since > waiter->since + length / 2;
    if (evidence_keeps_asking(run, waiter->ref) &&
        (ender->kind == TASK_INTERRUPT || (is_awake && ender->status != TASK_RUNNING) ||
         evidence_is_routine(run, ref)))
        return LATE;
    /* A kernel's task may wait for work for as long as it likes. */
    const bool is_lock =
        edge->wait->object && run_object_of(run, ref.node, edge->wait->object)->holder;
    const bool may_rest = run_task(run, waiter->ref)->kind != TASK_PROCESS && waiter->only_serves;
    if (may_rest || edge->wait->role == ROLE_SERVER || !is_awake || !evidence_is_routine(run, ref))
        return never;
    /* One that is busy with others may well come back to it, unless its business is to answer. */
    const bool is_quiet = ender->progress <= waiter->since + length / 8;
    return is_quiet || ender->is_server || is_lock || evidence_is_forgotten(run, waiter->ref)
               ? VERY_LATE
               : never;
}

static bool has_finished(const struct wait_graph *graph, uint32_t vertex)
{
    return is_named_task(graph, vertex) &&
           run_task(graph->run, graph->vertices[vertex].ref)->status == TASK_FINISHED;
}

static bool is_neglected(const struct wait_graph *graph, uint32_t vertex)
{
    const struct wait_vertex *waiter = &graph->vertices[vertex];
    if (!is_named_task(graph, vertex) || waiter->is_stuck || waiter->is_released)
        return false;
    const enum lateness lateness = evidence_lateness(graph->run, waiter->ref);
    bool has_live_ender = false;
    for (size_t i = 0; lateness >= LATE && i < waiter->edge_count; i++) {
        const struct wait_edge *edge = wait_graph_edge(graph, vertex, i);
        if (edge->to == NET_NONE)
            continue;
        if (lateness < lateness_needed(graph, edge))
            return false;
        has_live_ender |= !has_finished(graph, edge->to);
    }
    return has_live_ender;
}

/* A task that keeps asking still wakes the one that fails to answer. */
static void wake_those_asked(struct wait_graph *graph, uint32_t vertex)
{
    const struct wait_vertex *asker = &graph->vertices[vertex];
    const int64_t length = evidence_end(graph->run, asker->ref.node) - asker->since;
    for_each_edge_to (edge, graph, vertex)
        if (edge->wait && graph->vertices[edge->from].since > asker->since + length / 2)
            wait_graph_end_wait(graph, edge);
}

void stalls_find_neglected(struct wait_graph *graph)
{
    for (uint32_t vertex = 0; vertex < graph->task_count; vertex++) {
        if (!is_neglected(graph, vertex))
            continue;
        graph->vertices[vertex].is_neglected = true;
        for (size_t i = 0; i < graph->vertices[vertex].edge_count; i++)
            wait_graph_edge(graph, vertex, i)->has_ended = true;
        if (evidence_keeps_asking(graph->run, graph->vertices[vertex].ref))
            wake_those_asked(graph, vertex);
    }
}

/* A spawned process that has only ever polled may be a heartbeat that listens for a signal. */
static bool may_be_heartbeat(const struct run *run, struct task_ref ref)
{
    const struct run_task *task = run_task(run, ref);
    return task->tries > 0 && task->uses == 0 &&
           run_waits_of(run, ref.node, ref.task).items->role != ROLE_CLIENT;
}

uint32_t stalls_find_witness(const struct wait_graph *graph, const uint32_t *vertices, size_t count)
{
    const struct run *run = graph->run;
    uint32_t witness = NET_NONE;
    enum lateness worst = ON_TIME;
    for (size_t i = 0; i < count; i++) {
        const struct task_ref ref = graph->vertices[vertices[i]].ref;
        if (!is_named_task(graph, vertices[i]))
            continue;
        if (!evidence_is_old(run, ref))
            return NET_NONE;
        const enum lateness lateness = evidence_lateness(run, ref);
        if (lateness > worst && !run_task(run, ref)->is_server &&
            (count > 1 || !may_be_heartbeat(run, ref))) {
            worst = lateness;
            witness = vertices[i];
        }
    }
    return witness;
}

static void word_lateness(struct buffer *text, const struct run *run, struct task_ref ref,
                          bool names_task)
{
    const struct run_task *task = run_task(run, ref);
    buffer_add_text(text, "; ");
    if (names_task)
        word_task(text, run, ref);
    buffer_printf(text, "%s has waited %s", names_task ? "" : "it",
                  format_time(evidence_end(run, ref.node) - task_waiting_since(task)).text);
    if (task->tries > 0)
        buffer_printf(text, ", timing out %s times%s", format_count(task->tries).text,
                      evidence_keeps_asking(run, ref) ? " and asking again" : "");
    if (task->tries > 0 && evidence_keeps_asking(run, ref))
        buffer_printf(text, " every %s",
                      format_time((task->since - task->retry_since) / task->tries).text);
    if (task->uses > 0 && task->longest_wait == 0)
        buffer_add_text(text, ", and never had to before");
    else if (task->uses > 0)
        buffer_printf(text, ", and never before over %s", format_time(task->longest_wait).text);
}

/* Those that went on by themselves on the node that could end the wait, if they have never done so.
 */
static bool word_bystanders(struct buffer *text, const struct wait_graph *graph,
                            const struct wait_edge *edge)
{
    const struct run *run = graph->run;
    const struct task_ref waiter = graph->vertices[edge->from].ref;
    const uint32_t node = edge->wait->kind == WAIT_LOCAL ? waiter.node : edge->wait->peer;
    struct task_ref live[WORD_MOST_NAMES];
    size_t count = 0;
    for (uint32_t task = 0; node < run->nodes.count && task < run->nodes.items[node].tasks.count;
         task++) {
        const struct task_ref ref = {node, task};
        if (run_task(run, ref)->kind == TASK_INTERRUPT || run_task(run, ref)->kind == TASK_OTHERS ||
            !evidence_is_routine(run, ref) ||
            !graph->vertices[wait_graph_vertex(graph, ref)].is_live)
            continue;
        if (ender_rank_of(run, waiter, edge->wait, ref, false) == ENDER_KNOWN)
            return false;
        if (count++ < COUNT_OF(live))
            live[count - 1] = ref;
    }
    if (count == 0)
        return false;
    buffer_printf(text, "; on %s, only ", run->nodes.items[node].name);
    word_tasks(text, run, live, count, COUNT_OF(live));
    buffer_add_text(text, count == 1 ? " still runs, and it has never used "
                                     : " still run, and they have never used ");
    word_far_side(text, run, waiter.node, edge->wait);
    return true;
}

/* A process that has asked nothing of the one that it waits for. */
static bool only_listens(const struct run *run, struct task_ref ref, const struct run_wait *wait)
{
    const struct run_task *task = run_task(run, ref);
    if (task->kind != TASK_PROCESS || evidence_keeps_asking(run, ref))
        return false;
    return wait->kind == WAIT_RECEIVE
               ? wait->link < NET_LINKS && !(task->lanes >> LANE_OUTPUT(wait->link) & 1)
               : wait->role == ROLE_LISTENER;
}

static void word_neglecter(struct buffer *text, const struct wait_graph *graph, uint32_t witness)
{
    for (size_t i = 0; i < graph->vertices[witness].edge_count; i++) {
        const struct wait_edge *edge = wait_graph_edge(graph, witness, i);
        const uint32_t ender = edge->to;
        if (ender == NET_NONE || has_finished(graph, ender))
            continue;
        if (!is_named_task(graph, ender)) {
            buffer_add_text(text, "; it holds a lock, and nothing has ever ended such a wait");
            return;
        }
        buffer_add_text(text, "; ");
        word_task(text, graph->run, graph->vertices[ender].ref);
        buffer_add_text(text, only_listens(graph->run, graph->vertices[witness].ref, edge->wait)
                                  ? " still runs, but has stopped sending; if that is meant, the "
                                    "waiter should call vpmt_server()"
                                  : " still runs, but has stopped answering");
        return;
    }
}

void stalls_word_evidence(struct buffer *text, const struct wait_graph *graph,
                          const uint32_t *vertices, size_t count, uint32_t witness)
{
    word_lateness(text, graph->run, graph->vertices[witness].ref, count > 1);
    if (graph->vertices[witness].is_neglected) {
        word_neglecter(text, graph, witness);
        return;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < graph->vertices[vertices[i]].edge_count; j++)
            if (wait_graph_edge(graph, vertices[i], j)->wait &&
                word_bystanders(text, graph, wait_graph_edge(graph, vertices[i], j)))
                return;
}
