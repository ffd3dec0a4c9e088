#include "host/collect/decode/endings.h"

#include "host/collect/decode/processes.h"
#include "host/collect/decode/tasks.h"
#include "host/collect/decode/waits.h"

/* The waits of an idle node that no listed task accounts for. */
static bool add_other_waits(struct node_table *table, struct names *texts, uint32_t node,
                            uint64_t claimed_lanes)
{
    struct decoded_node *decoded = &table->nodes.items[node];
    const struct region_header *header = &decoded->region->header;
    const uint32_t count = decoded->tasks.count;
    struct run_task *last =
        count ? &table->lists.tasks.items[decoded->tasks.first + count - 1] : NULL;
    if (last && last->kind != TASK_OTHERS)
        return true;
    /* Firmware that declares no waits has only its link bits, and any of them may be enough. */
    const uint64_t lanes = decoded->summary.link_lanes & ~claimed_lanes;
    const bool has_more = (decoded->has_unlogged && claimed_lanes != UINT64_MAX) ||
                          decoded->summary.damage & (DAMAGED_TASKS | (last ? 0 : DAMAGED_LINKS));
    const struct vpmt_wait links = {{(uint32_t)lanes, (uint32_t)(lanes >> 32)},
                                    VPMT_WAIT_ANY | (has_more ? WAIT_OF_UNKNOWN_KIND : 0),
                                    .peer = VPMT_NO_PEER};
    const size_t before = table->waits.count;
    const struct local_waits none = {0};
    struct run_wait model = {.process = count - !!count, .task = count};
    bool ok = (header->wait_count > 0 && !(decoded->summary.damage & DAMAGED_TASKS)) ||
              waits_add(table, texts, node, model, &links, &none);
    for (uint32_t i = 0; i < header->wait_count; i++, model.process++)
        ok = ok && waits_add(table, texts, node, model, &header->waits[i], &none);
    if (ok && header->wait_count > 0 && table->waits.count == before) {
        model.process -= header->wait_count;
        ok = waits_add_endless(table, texts, model, &header->waits[0]);
    }
    if (last && table->waits.count > before)
        last->status = TASK_BLOCKED;
    else if (last && table->lists.tasks.items[decoded->tasks.first].kind == TASK_PROCESS)
        last->status = TASK_FINISHED;
    return ok;
}

static bool has_work(const struct node_table *table, const struct decoded_node *decoded)
{
    for (uint32_t i = 0; i < decoded->tasks.count; i++) {
        const struct run_task *task = &table->lists.tasks.items[decoded->tasks.first + i];
        if (task->status == TASK_READY || (task->status == TASK_RUNNING && task->kind == TASK_JOB))
            return true;
    }
    return decoded->summary.is_running;
}

static bool add_waits(struct node_table *table, struct names *texts, uint32_t node)
{
    struct decoded_node *decoded = &table->nodes.items[node];
    const bool goes_on = decoded->status == NODE_RUNNING, is_idle = !decoded->summary.is_running;
    uint64_t claimed_lanes;
    decoded->first_wait = table->waits.count;
    const bool ok = tasks_decode(table, texts, node,
                                 goes_on && (is_idle || decoded->frozen != VPMT_FROZEN_BY_PROGRAM),
                                 &claimed_lanes) &&
                    (!goes_on || !is_idle || add_other_waits(table, texts, node, claimed_lanes));
    decoded->wait_count = table->waits.count - decoded->first_wait;
    if (decoded->wait_count > 0 && !has_work(table, decoded))
        decoded->status = NODE_BLOCKED;
    if (goes_on && decoded->tasks.count > 0)
        decoded->since = decoded->summary.last_event;
    return ok;
}

static bool decode_from_region(struct node_table *table, struct names *texts, uint32_t node)
{
    struct decoded_node *decoded = &table->nodes.items[node];
    const struct region_header *header = &decoded->region->header;
    if (!add_waits(table, texts, node))
        return false;
    decoded->reason = decoded->place = "";
    if (decoded->frozen || decoded->status == NODE_HALTED) /* the runtime cuts it a byte short */
        decoded->reason =
            names_keep(texts, region_text_of(header->reason, sizeof header->reason - 1).text);
    if (decoded->status == NODE_RUNNING || decoded->status == NODE_HALTED ||
        decoded->summary.gaps.is_lost)
        decoded->place = place_text(texts, &header->halt);
    return true;
}

bool endings_decode(struct node_table *table, struct names *texts)
{
    bool ok = true;
    for (uint32_t node = 0; ok && node < table->nodes.count; node++)
        ok = !table->nodes.items[node].region || processes_read(&table->nodes.items[node], texts);
    for (uint32_t node = 0; ok && node < table->nodes.count; node++) {
        const struct decoded_node *decoded = &table->nodes.items[node];
        if (decoded->region)
            ok = (processes_are_known(decoded) ? processes_decode
                                               : decode_from_region)(table, texts, node);
    }
    return ok && !texts->failed;
}
