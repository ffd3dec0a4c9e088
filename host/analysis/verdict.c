#include "host/analysis/verdict.h"

static bool has_only_servers_waiting(const struct run *run)
{
    for (size_t i = 0; i < run->waits.count; i++)
        if (run->waits.items[i].role != ROLE_SERVER)
            return false;
    return true;
}

/* A node that was reset and logs on has not failed, nor has one that copes with a storm. */
static bool is_failure(const struct verdict *verdict, size_t index)
{
    const struct findings *findings = &verdict->hangs.findings;
    const struct finding *finding = &findings->list.items[index];
    if (!finding_is_cause(finding))
        return false;
    const struct run_node *node = &verdict->run->nodes.items[finding->nodes[0]];
    if (finding->id == FINDING_STORM)
        return node->has_lost_tick ||
               (index + 1 < findings->list.count && finding[1].cause == index);
    return finding->id != FINDING_HALTED || node->status == NODE_HALTED || node->resets == 0;
}

const struct finding *verdict_first_failure(const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->hangs.findings.list.count; i++)
        if (is_failure(verdict, i))
            return &verdict->hangs.findings.list.items[i];
    return NULL;
}

static bool has_fatal_storm(const struct verdict *verdict)
{
    const struct findings *findings = &verdict->hangs.findings;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].id == FINDING_STORM && is_failure(verdict, i))
            return true;
    return false;
}

/* A process can stop on an error while its node goes on. */
static bool has_halted(const struct run *run)
{
    for (size_t i = 0; i < run->lists.tasks.count; i++)
        if (run->lists.tasks.items[i].status == TASK_HALTED)
            return true;
    return run_count_status(run, NODE_HALTED) > 0;
}

static enum ending find_ending(const struct verdict *verdict)
{
    const struct findings *findings = &verdict->hangs.findings;
    if (has_halted(verdict->run))
        return ENDING_HALTED;
    if (findings_have(findings, FINDING_DEADLOCK))
        return ENDING_DEADLOCK;
    if (findings_have(findings, FINDING_SPINNING))
        return ENDING_SPINNING;
    if (findings_have(findings, FINDING_STALLED) || has_fatal_storm(verdict))
        return ENDING_STALLED;
    if (findings_have(findings, FINDING_STARVED) || findings_have(findings, FINDING_UNWIRED))
        return ENDING_STUCK;
    if (verdict->hangs.is_still_running)
        return ENDING_RUNNING;
    if (verdict->has_frozen_node)
        return ENDING_FROZEN;
    if (findings_have(findings, FINDING_UNKNOWN))
        return ENDING_UNKNOWN;
    if (!has_only_servers_waiting(verdict->run))
        return ENDING_LEFT_WAITING;
    if (run_count_status(verdict->run, NODE_MISSING) > 0 ||
        findings_have(findings, FINDING_INCOMPLETE))
        return ENDING_INCOMPLETE;
    return ENDING_FINISHED;
}

static bool has_finished(const struct verdict *verdict)
{
    const struct findings *findings = &verdict->hangs.findings;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].id != FINDING_LEFT_WAITING &&
            !finding_is_incident(&findings->list.items[i]))
            return false;
    return verdict->ending >= ENDING_LEFT_WAITING &&
           run_count_status(verdict->run, NODE_MISSING) == 0;
}

bool verdict_make(struct verdict *verdict, const struct trace *trace, struct error *error)
{
    *verdict = (struct verdict){.trace = trace, .run = trace_run(trace)};
    if (!hangs_find(&verdict->hangs, trace, error))
        return false;
    for (size_t i = 0; i < verdict->run->nodes.count; i++)
        verdict->has_frozen_node |= run_node_is_frozen(&verdict->run->nodes.items[i]);
    verdict->ending = find_ending(verdict);
    verdict->has_finished = has_finished(verdict);
    return true;
}

void verdict_free(struct verdict *verdict)
{
    hangs_free(&verdict->hangs);
}

bool verdict_needs_tracks(const struct run *run)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        if (run->nodes.items[i].status != NODE_FINISHED || run->nodes.items[i].resets > 0)
            return true;
    return false;
}
