#include "host/collect/output/run_description.h"

#include "base/units.h"
#include "host/collect/clocks/sampled.h"
#include "host/collect/decode/processes.h"
#include "host/collect/output/checks.h"
#include "host/collect/output/stacks.h"
#include "host/collect/output/tasks.h"
#include "host/trace/groups.h"
#include "host/trace/model/waits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* What it was reset out of is often the fault. */
static const char *reset_reason(struct run *run, const struct decoded_node *decoded)
{
    const struct summary *summary = &decoded->summary;
    const uint64_t long_wait = decoded->config.clock_hz / 4;
    if (!summary->link_lanes || !summary->last_link_change || decoded->boot_count == 0 ||
        summary->end - summary->last_link_change < long_wait)
        return names_keep(&run->texts, "it was reset");
    const unsigned lane = (unsigned)__builtin_ctzll(summary->link_lanes);
    char reason[96];
    snprintf(reason, sizeof reason, "it was reset, and had waited to %s on link %u since %s",
             lane_is_input(lane) ? "receive" : "send", lane_link(lane),
             format_time(MAX(0, decoded_time(decoded, summary->last_link_change))).text);
    return names_keep(&run->texts, reason);
}

/* Where a tick ends it, a period lasts for a whole number of them. */
static int64_t peak_period_of(const struct vpmt_config *config)
{
    const uint32_t ticks = (config->tick_hz + VPMT_PEAK_HZ - 1) / VPMT_PEAK_HZ;
    return ticks ? NS_PER_S * ticks / config->tick_hz : NS_PER_S / VPMT_PEAK_HZ;
}

static void describe_clock(struct run_node *result, const struct decoded_node *decoded)
{
    const struct vpmt_config *config = &decoded->config;
    result->tick = (int64_t)ceil(1e9 / config->clock_hz);
    result->sample_period = (int64_t)ceil(1e9 / config->clock_hz * config->sample_period);
    result->peak_period = decoded->has_peaks ? peak_period_of(config) : 0;
    bool is_aligned = decoded->boot_count > 0;
    double error = 0;
    for (uint32_t i = 0; i < decoded->boot_count; i++) {
        is_aligned &= decoded->boots[i].is_aligned;
        error = fmax(error, decoded->boots[i].error);
    }
    if (is_aligned)
        result->clock_error = (int64_t)ceil(fmin(error, 0x1p60)) + result->tick;
}

/* A wait that is in doubt gets an alternative of which nothing is known. */
static bool add_waits(struct run *run, struct run_node *result, const struct node_table *table,
                      const struct decoded_node *decoded, bool is_in_doubt)
{
    bool ok = true;
    result->first_wait = run->waits.count;
    for (size_t i = 0; ok && i < decoded->wait_count; i++) {
        struct run_wait wait = table->waits.items[decoded->first_wait + i];
        wait.source = names_keep(&run->texts, wait.source);
        if (wait.call) {
            wait.call = names_keep(&run->texts, wait.call);
            wait.call_detail = names_keep(&run->texts, wait.call_detail);
        }
        ok = (is_in_doubt && wait.kind == WAIT_FOREVER) || array_push(&run->waits, wait);
    }
    if (ok && is_in_doubt && !decoded_has_stopped(decoded) && !decoded->summary.is_running) {
        ok = array_push(&run->waits,
                        (struct run_wait){WAIT_UNKNOWN, 0, true, NET_NONE, NET_NONE, .source = ""});
        result->status = NODE_BLOCKED;
    }
    result->wait_count = run->waits.count - result->first_wait;
    return ok;
}

static void describe_times(struct run_node *result, const struct decoded_node *decoded)
{
    result->log_end = MAX(0, decoded_time(decoded, decoded->summary.end));
    if (result->status != NODE_RUNNING)
        result->since = MAX(0, decoded_time(decoded, decoded->since));
    else if (decoded->frozen == VPMT_FROZEN_BY_PROGRAM)
        result->since = result->log_end;
}

static bool describe_node(struct run *run, const struct node_table *table, uint32_t node,
                          int64_t first_freeze)
{
    const struct decoded_node *decoded = &table->nodes.items[node];
    struct run_node *result = &run->nodes.items[node];
    result->group = decoded->group;
    result->only_listens = decoded->only_listens;
    result->makes_no_calls = decoded->makes_no_calls;
    result->has_unseen_callers = decoded->has_unseen_callers;
    if (!decoded->region) {
        result->reason = node_table_is_unmonitored(table, node)
                             ? RUN_NOT_MONITORED
                             : names_keep(&run->texts, decoded->problem);
        return true;
    }
    const bool was_reset =
        decoded->status == NODE_HALTED && decoded->frozen == VPMT_FROZEN_BY_RESET;
    result->status = decoded->status;
    result->reason =
        was_reset ? reset_reason(run, decoded) : names_keep(&run->texts, decoded->reason);
    result->source = names_keep(&run->texts, decoded->place);
    result->has_lost_tick = decoded->summary.gaps.is_lost && !decoded_has_stopped(decoded);
    result->resets = decoded->reset_count;
    result->sent = decoded->traffic[VPMT_SENT];
    result->received = decoded->traffic[VPMT_RECEIVED];
    describe_clock(result, decoded);
    tasks_describe(run, node, decoded);
    if (!add_waits(run, result, table, decoded, sampled_wait_is_in_doubt(decoded, first_freeze)))
        return false;
    if (decoded->boot_count > 0)
        describe_times(result, decoded);
    return true;
}

/* Whether its log was cut off while it still had something to do. */
static bool was_cut_off(const struct run *run, uint32_t node)
{
    const struct run_node *result = &run->nodes.items[node];
    bool is_active = result->status == NODE_RUNNING || result->has_lost_tick ||
                     run_node_may_be_interrupted(run, node);
    for (size_t i = 0; !is_active && i < result->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[result->first_wait + i];
        is_active = wait->polls || wait_ends_by_itself(wait_find_end(run, node, wait));
    }
    return is_active;
}

/* The run ends with the last program event, or at the freeze if some node would have gone on. Once
 * the program has exited, what goes on elsewhere is no part of it. */
static int64_t find_duration(const struct run *run, const struct node_table *table,
                             int64_t first_freeze)
{
    int64_t duration = 0;
    for (uint32_t node = 0; node < table->nodes.count; node++) {
        const struct decoded_node *decoded = &table->nodes.items[node];
        if (decoded->boot_count == 0)
            continue;
        const bool lasts_to_freeze =
            sampled_wait_is_in_doubt(decoded, first_freeze) || was_cut_off(run, node);
        if (lasts_to_freeze && host_saw_exit(run->host_state) && node != run->host.node)
            continue;
        const uint64_t end = lasts_to_freeze ? decoded->summary.end : decoded->summary.last_event;
        duration = MAX(duration, decoded_time(decoded, end));
    }
    return duration;
}

/* Samples miss short exchanges, so a wait is sure to have lasted only since its peers came to rest.
 */
static void settle_sampled_wait(struct run *run, const struct node_table *table, uint32_t node)
{
    struct run_node *result = &run->nodes.items[node];
    if (!result->sample_period || result->status != NODE_BLOCKED ||
        result->clock_error == RUN_UNKNOWN || !processes_are_known(&table->nodes.items[node]))
        return;
    for (size_t i = 0; i < result->wait_count; i++) {
        const uint32_t peer = run->waits.items[result->first_wait + i].peer;
        if (peer >= run->nodes.count || run->nodes.items[peer].clock_error == RUN_UNKNOWN ||
            was_cut_off(run, peer))
            continue;
        const struct decoded_node *far = &table->nodes.items[peer];
        result->since = MAX(result->since, MIN(decoded_time(far, far->since), run->duration));
    }
    for (uint32_t i = 0; i < result->tasks.count; i++) {
        struct run_task *task = &run->lists.tasks.items[result->tasks.first + i];
        if (task->since != RUN_UNKNOWN)
            task->since = task->retry_since = result->since;
    }
}

static void describe_events(struct run_node *result, const struct decoded_node *decoded,
                            int64_t duration)
{
    if (decoded->boot_count == 0 || !decoded->has_events)
        return;
    const int64_t from =
        decoded->events_from == TICKS_NONE ? 0 : decoded_time(decoded, decoded->events_from);
    const int64_t to =
        decoded->events_to == TICKS_NONE ? duration : decoded_time(decoded, decoded->events_to);
    result->events_to = CLAMP(to, 0, duration);
    result->events_from = CLAMP(from, 0, result->events_to);
}

static bool describe_groups(struct run *run, const struct node_table *table)
{
    if (!array_copy(&run->groups, &table->groups))
        return false;
    for (size_t i = 0; i < run->groups.count; i++)
        run->groups.items[i].name = names_keep(&run->texts, run->groups.items[i].name);
    return true;
}

static int by_node_and_name(const void *first, const void *second)
{
    const struct run_total *a = first, *b = second;
    if (a->node != b->node)
        return ORDER(a->node, b->node);
    return a->kind != b->kind ? ORDER(a->kind, b->kind) : strcmp(a->name, b->name);
}

/* Of the state in which the node was left, as far as the run lasts. */
static int64_t open_time(const struct run *run, const struct run_total *total,
                         const struct decoded_node *decoded)
{
    const struct run_node *node = &run->nodes.items[total->node];
    if (total->kind != TOTAL_OF_STATE || !decoded->open_state ||
        strcmp(total->name, decoded->open_state) != 0)
        return 0;
    const int64_t end =
        MIN(run_node_has_stopped(node) ? node->since : node->log_end, run->duration);
    return MAX(end - decoded_time(decoded, decoded->open_since), 0);
}

static bool describe_totals(struct run *run, const struct node_table *table)
{
    if (!array_copy(&run->totals, &table->totals))
        return false;
    for (size_t i = 0; i < run->totals.count; i++) {
        struct run_total *total = &run->totals.items[i];
        const struct decoded_node *decoded = &table->nodes.items[total->node];
        const double rate = decoded->boot_count > 0 ? decoded->boots[0].rate : 0;
        total->name = names_keep(&run->texts, total->name);
        total->source = "";
        const double time = (double)total->time * rate + (double)open_time(run, total, decoded);
        total->time = llround(CLAMP(time, 0, (double)run->duration));
    }
    return true;
}

static bool describe_misuses(struct run *run, const struct node_table *table)
{
    if (!array_copy(&run->misuses, &table->misuses))
        return false;
    for (size_t i = 0; i < run->misuses.count; i++) {
        struct run_misuse *misuse = &run->misuses.items[i];
        const struct decoded_node *decoded = &table->nodes.items[misuse->node];
        misuse->text = names_keep(&run->texts, misuse->text);
        if (misuse->time == RUN_UNKNOWN || decoded->boot_count == 0) {
            misuse->time = RUN_UNKNOWN;
        } else {
            const int64_t time = decoded_time(decoded, (uint64_t)misuse->time);
            misuse->time = CLAMP(time, 0, run->duration);
        }
    }
    return true;
}

bool run_describe(struct run *run, struct node_table *table, struct error *error)
{
    if (!run_from_net(run, table->net, error))
        return false;
    run->origin = table->origin;
    run->capabilities = table->capabilities;
    run->host_state = table->host_state;
    const int64_t first_freeze = sampled_first_freeze(table);
    bool ok = task_lists_copy(&run->lists, &table->lists);
    for (size_t i = 0; ok && i < table->states.count; i++) {
        struct run_state state = table->states.items[i];
        state.name = names_keep(&run->texts, state.name);
        ok = array_push(&run->states, state);
    }
    for (uint32_t node = 0; ok && node < table->nodes.count; node++)
        ok = describe_node(run, table, node, first_freeze);
    if (!ok || run->texts.failed)
        return fail_memory(error);
    run->duration = find_duration(run, table, first_freeze);
    for (uint32_t node = 0; node < table->nodes.count; node++) {
        settle_sampled_wait(run, table, node);
        describe_events(&run->nodes.items[node], &table->nodes.items[node], run->duration);
        if (!stacks_describe(run, node, &table->nodes.items[node]))
            return fail_memory(error);
    }
    if (!describe_groups(run, table) || !describe_totals(run, table) ||
        !describe_misuses(run, table) || !checks_describe(run, table) || run->texts.failed)
        return fail_memory(error);
    array_sort(&run->totals, by_node_and_name);
    return (table->partners.table.count == 0 || partners_place(&table->partners, run, error)) &&
           (table->is_described || run->groups.count == 0 || groups_spread(run) ||
            fail_memory(error));
}
