#include "host/collect/decode/processes.h"

#include "host/collect/decode/process_waits.h"
#include "host/collect/decode/tasks.h"
#include "host/collect/region/places.h"
#include "host/collect/region/sampler.h"
#include "host/trace/model/span.h"

#include <stdlib.h>

/* A sleeper's last work can be too short for any sample, but its timer is then seen to be gone. */
static void note_last_wait(struct decoded_node *decoded)
{
    const struct region_header *header = &decoded->region->header;
    struct summary *summary = &decoded->summary;
    if (header->config.options & VPMT_HAS_SAMPLER && header->waiting_since <= summary->end &&
        header->waiting_since > summary->last_event + sampler_longest_step(header))
        summary->last_event = header->waiting_since - header->config.sample_period / 2;
}

static void end_at_stop(struct decoded_node *decoded)
{
    struct summary *summary = &decoded->summary;
    const struct postmortem_stop stop =
        decoded->postmortem ? decoded->postmortem->stop : (struct postmortem_stop){0};
    const bool was_busy = stop.was_overdue || sampler_saw_work(&decoded->region->header);
    if (was_busy)
        decoded->busy_from = summary->end;
    summary->is_running |= was_busy;
    summary->end = MAX(summary->end, stop.time);
    if (was_busy)
        decoded->since = summary->last_event = summary->end;
    if (decoded->boot_count > 0)
        decoded->boots[decoded->boot_count - 1].to = summary->end;
}

bool processes_read(struct decoded_node *decoded, struct names *texts)
{
    if (!decoded->config.sample_period && !(decoded->config.options & VPMT_OBSERVED))
        return true;
    struct input bytes = places_postmortem(decoded->region);
    if (input_left(&bytes) > 0) {
        decoded->postmortem = malloc(sizeof *decoded->postmortem);
        if (!decoded->postmortem || !postmortem_read(decoded->postmortem, &bytes, texts))
            return false;
        if (bytes.failed)
            postmortem_free(decoded->postmortem);
    }
    note_last_wait(decoded);
    end_at_stop(decoded);
    return true;
}

/* Nothing records when each process blocked, but on a node at rest none did so after its end. */
static bool is_at_rest(const struct postmortem *found)
{
    bool rests = true;
    for (size_t i = 0; i < found->processes.count; i++)
        rests &= found->processes.items[i].status >= TASK_BLOCKED;
    for (size_t i = 0; i < found->waits.count; i++)
        rests &= found->waits.items[i].kind != WAIT_TIMER;
    return rests;
}

static struct run_task task_of(const struct postmortem_process *process, int64_t since)
{
    const int64_t unknown = RUN_UNKNOWN;
    return (struct run_task){
        process->name,           .kind = TASK_PROCESS,      .status = process->status,
        .reach = process->reach, .reason = process->reason, .priority = process->is_high,
        .busy = unknown,         .switches = unknown,       .lives = 1,
        .wakes = unknown,        .uses = unknown,           .since = since,
        .retry_since = since,    .ready_since = unknown,    .progress = unknown,
        .longest_wait = unknown, .longest_sleep = unknown,  .longest_run = unknown,
        .longest_delay = unknown};
}

static bool add_tasks(struct node_table *table, struct names *texts, uint32_t node)
{
    /* One with no guard that could ever be ready is as good as stopped. */
    static const struct postmortem_wait empty_alt = {WAIT_LOCAL, NET_NONE, .name = "(none)"};
    struct decoded_node *decoded = &table->nodes.items[node];
    const struct postmortem *found = decoded->postmortem;
    const int64_t since = is_at_rest(found) ? (int64_t)decoded->since : RUN_UNKNOWN;
    bool ok = process_waits_begin(table, texts, node);
    for (uint32_t index = 0, wait = 0, use = 0; ok && index < found->processes.count; index++) {
        const struct postmortem_process *process = &found->processes.items[index];
        struct run_task task = task_of(process, since);
        task.is_server = host_saw_exit(table->host_state);
        for (uint32_t i = 0; i < process->use_count; i++)
            task.lanes |= process_waits_lane(table, node, found->uses.items[use++].channel);
        for (uint32_t i = 0; i < process->wait_count; i++, wait++) {
            task.lanes |= process_waits_lane(table, node, found->waits.items[wait].channel);
            ok = ok && (found->halt_reason ||
                        process_waits_add(table, texts, node, index, &found->waits.items[wait]));
        }
        if (process->status == TASK_BLOCKED && process->wait_count == 0 && !found->halt_reason)
            ok = process_waits_add(table, texts, node, index, &empty_alt);
        ok = ok && array_push(&table->lists.tasks, task);
    }
    /* The wakes must be of some task, which also shows that the node had processes. */
    const struct postmortem_process ended = {"(ended)", .status = TASK_FINISHED};
    return ok &&
           (found->processes.count > 0 || array_push(&table->lists.tasks, task_of(&ended, since)));
}

/* A node whose processes have all met STOP has halted as surely as one that set Error. */
static void find_status(struct decoded_node *decoded)
{
    const struct postmortem *found = decoded->postmortem;
    const struct postmortem_process *firsts[TASK_HALTED + 1] = {0};
    for (size_t i = found->processes.count; i-- > 0;)
        firsts[found->processes.items[i].status] = &found->processes.items[i];
    const bool has_work = firsts[TASK_RUNNING] || firsts[TASK_READY];
    decoded->status = found->halt_reason     ? NODE_HALTED
                      : has_work             ? NODE_RUNNING
                      : firsts[TASK_BLOCKED] ? NODE_BLOCKED
                      : firsts[TASK_HALTED]  ? NODE_HALTED
                                             : NODE_FINISHED;
    const bool has_halted = decoded->status == NODE_HALTED;
    const struct postmortem_process *at_work = firsts[has_halted ? TASK_HALTED : TASK_RUNNING];
    decoded->place = at_work ? at_work->source : "";
    decoded->reason = found->halt_reason ? found->halt_reason
                      : !has_halted      ? ""
                      : at_work->reason  ? at_work->reason
                                         : RUN_MET_STOP;
    decoded->since = found->halt_reason ? MAX(decoded->summary.last_event, found->stop.time)
                                        : decoded->summary.last_event;
    decoded->summary.last_event = decoded->since;
}

static enum host_state find_host_state(const struct node_table *table)
{
    const uint32_t root = table->net->host.node;
    const struct postmortem *found = root == NET_NONE ? NULL : table->nodes.items[root].postmortem;
    return found ? MAX(found->host, HOST_NOT_TOLD) : HOST_NOT_TOLD;
}

bool processes_decode(struct node_table *table, struct names *texts, uint32_t node)
{
    struct decoded_node *decoded = &table->nodes.items[node];
    struct task_lists *lists = &table->lists;
    table->host_state = find_host_state(table);
    decoded->first_wait = table->waits.count;
    decoded->tasks = (struct node_tasks){(uint32_t)lists->tasks.count,
                                         .first_object = (uint32_t)lists->objects.count};
    find_status(decoded);
    if (!add_tasks(table, texts, node))
        return false;
    decoded->wait_count = table->waits.count - decoded->first_wait;
    decoded->tasks.count = (uint32_t)lists->tasks.count - decoded->tasks.first;
    if (decoded->tasks.count > 0)
        tasks_number_namesakes(&lists->tasks.items[decoded->tasks.first], decoded->tasks.count);
    return true;
}
