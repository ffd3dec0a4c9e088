#include "host/analysis/findings/findings.h"

#include "base/id_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const struct finding_kind finding_kinds[FINDING_OF_RULE + 1] = {
    [FINDING_DEADLOCK] = {"deadlock", NEEDS_NOTHING, true},
    [FINDING_HALTED] = {"halted", NEEDS_NOTHING, true},
    [FINDING_STARVED] = {"starved", NEEDS_NOTHING, true},
    [FINDING_UNWIRED] = {"unwired", NEEDS_NOTHING, true},
    [FINDING_SPINNING] = {"spinning", NEEDS_NOTHING, true},
    [FINDING_STALLED] = {"stalled", NEEDS_NOTHING, true},
    [FINDING_STORM] = {"storm", NEEDS_NOTHING, true},
    [FINDING_INVERSION] = {"inversion", NEEDS_NOTHING, false},
    [FINDING_MISUSE] = {"misuse", NEEDS_NOTHING, false},
    [FINDING_LEFT_WAITING] = {"left_waiting", NEEDS_NOTHING, true},
    [FINDING_UNKNOWN] = {"unknown", NEEDS_NOTHING, true},
    [FINDING_INCOMPLETE] = {"incomplete", NEEDS_NOTHING, false},
    [FINDING_UNMATCHED] = {"unmatched", NEEDS_EVENTS, false},
    [FINDING_UNEXPECTED_PAIR] = {"unexpected_pair", NEEDS_NOTHING, false},
    [FINDING_SILENT_PAIR] = {"silent_pair", NEEDS_EXPECT, false},
    [FINDING_SATURATED_BUS] = {"saturated_bus", NEEDS_NOTHING, false},
    [FINDING_OF_RULE] = {"rule", NEEDS_EVENTS, false},
};

enum finding_id finding_id_of(const char *kind)
{
    enum finding_id id = 0;
    while (id < FINDING_OF_RULE && strcmp(kind, finding_kinds[id].name) != 0)
        id++;
    return id;
}

void findings_add(struct findings *findings, enum finding_id id, const uint32_t *nodes,
                  size_t node_count, int64_t time, struct buffer *text)
{
    const struct finding finding = {id,
                                    finding_kinds[id].name,
                                    calloc(MAX(node_count, 1), sizeof *nodes),
                                    node_count,
                                    time,
                                    text->data,
                                    NAN,
                                    .cause = FINDING_NO_CAUSE};
    if (finding.nodes && !text->failed && array_push(&findings->list, finding)) {
        for (size_t i = 0; i < node_count; i++)
            finding.nodes[i] = nodes[i];
    } else {
        free(finding.nodes);
        free(finding.text);
        findings->failed = true;
    }
    *text = (struct buffer){0};
}

void findings_add_tasks(struct findings *findings, enum finding_id id, const struct task_ref *tasks,
                        size_t count, int64_t time, struct buffer *text)
{
    struct task_ref *copy = malloc(count * sizeof *tasks);
    uint32_t *nodes = calloc(count, sizeof *nodes);
    struct id_map seen = {0};
    size_t node_count = 0;
    text->failed |= !copy || !nodes;
    for (size_t i = 0; !text->failed && i < count; i++) {
        if (id_map_get(&seen, tasks[i].node) == ID_ABSENT) {
            nodes[node_count++] = tasks[i].node;
            text->failed |= i + 1 < count && !id_map_set(&seen, tasks[i].node, 0);
        }
    }
    const size_t index = findings->list.count;
    findings_add(findings, id, nodes, node_count, time, text);
    if (copy && findings->list.count > index) {
        findings->list.items[index].tasks = memcpy(copy, tasks, count * sizeof *tasks);
        findings->list.items[index].task_count = count;
    } else {
        free(copy);
    }
    id_map_free(&seen);
    free(nodes);
}

bool finding_is_cause(const struct finding *finding)
{
    return finding->cause == FINDING_NO_CAUSE && finding->id != FINDING_LEFT_WAITING &&
           !finding_is_incident(finding) && finding->id != FINDING_UNKNOWN &&
           finding->id != FINDING_INCOMPLETE;
}

bool findings_have(const struct findings *findings, enum finding_id id)
{
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].id == id)
            return true;
    return false;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++) {
        free(findings->list.items[i].nodes);
        free(findings->list.items[i].tasks);
        free(findings->list.items[i].text);
    }
    free(findings->list.items);
    *findings = (struct findings){0};
}
