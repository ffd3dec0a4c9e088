#include "host/trace/model/run.h"

#include "base/any_case.h"
#include "base/text.h"
#include "host/trace/model/span.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct run_node run_missing_node(const char *name)
{
    return (struct run_node){
        .name = name,
        .status = NODE_MISSING,
        .since = RUN_UNKNOWN,
        .reason = "",
        .source = "",
        .clock_error = RUN_UNKNOWN,
        .tick = RUN_UNKNOWN,
        .sent = {RUN_UNKNOWN, RUN_UNKNOWN},
        .received = {RUN_UNKNOWN, RUN_UNKNOWN},
        .log_end = RUN_UNKNOWN,
    };
}

static bool copy_buses(struct run *run, const struct net *net)
{
    bool ok = true;
    for (size_t i = 0; ok && i < net->buses.count; i++) {
        struct net_bus bus = net->buses.items[i];
        bus.name = names_keep(&run->texts, bus.name);
        ok = array_push(&run->buses, bus);
    }
    for (size_t i = 0; ok && i < net->bus_ends.count; i++)
        ok = array_push(&run->bus_ends, net->bus_ends.items[i]);
    return ok;
}

bool run_from_net(struct run *run, const struct net *net, struct error *error)
{
    *run = (struct run){.origin = "", .host = net->host};
    if (!array_reserve(&run->nodes, net->nodes.count) ||
        !array_reserve(&run->wires, net->wires.count))
        return fail_memory(error);
    for (size_t i = 0; i < net->nodes.count; i++) {
        run->nodes.items[i] = run_missing_node(names_keep(&run->texts, net->nodes.items[i].name));
        run->nodes.items[i].position = net->nodes.items[i].position;
    }
    for (size_t i = 0; i < net->wires.count; i++)
        run->wires.items[i] = net->wires.items[i];
    run->nodes.count = net->nodes.count;
    run->wires.count = net->wires.count;
    return (copy_buses(run, net) && run_index_links(run) && !run->texts.failed) ||
           fail_memory(error);
}

void run_free(struct run *run)
{
    free(run->nodes.items);
    free(run->wires.items);
    free(run->buses.items);
    free(run->bus_ends.items);
    link_index_free(&run->links);
    free(run->waits.items);
    task_lists_free(&run->lists);
    free(run->profile.nodes);
    free(run->profile.entries.items);
    free(run->profile.samples.items);
    free(run->states.items);
    free(run->groups.items);
    free(run->totals.items);
    free(run->misuses.items);
    free(run->notes.items);
    names_free(&run->texts);
    *run = (struct run){0};
}

static bool index_end(struct run *run, struct net_end end, enum link_medium medium, size_t number)
{
    return end.link >= NET_LINKS ||
           link_index_set(&run->links, end.node, end.link, medium, (uint32_t)number);
}

bool run_index_links(struct run *run)
{
    bool ok = true;
    link_index_free(&run->links);
    for (size_t i = 0; ok && i < run->wires.count; i++)
        ok = index_end(run, run->wires.items[i].a, LINK_WIRE, i) &&
             index_end(run, run->wires.items[i].b, LINK_WIRE, i);
    for (size_t i = 0; i < run->buses.count; i++)
        for (size_t j = 0; ok && j < run->buses.items[i].end_count; j++)
            ok =
                index_end(run, run->bus_ends.items[run->buses.items[i].first_end + j], LINK_BUS, i);
    return ok;
}

const struct net_wire *run_wire_on(const struct run *run, uint32_t node, uint32_t link)
{
    const uint32_t index = link_index_get(&run->links, node, link, LINK_WIRE);
    return index == NET_NONE ? NULL : &run->wires.items[index];
}

const struct net_bus *run_bus_on(const struct run *run, uint32_t node, uint32_t link)
{
    const uint32_t index = link_index_get(&run->links, node, link, LINK_BUS);
    return index == NET_NONE ? NULL : &run->buses.items[index];
}

uint32_t run_link_to_bus(const struct run *run, uint32_t node, const struct net_bus *bus)
{
    for_each_link (link, link_index_used(&run->links, node, LINK_BUS))
        if (run_bus_on(run, node, link) == bus)
            return link;
    return NET_NONE;
}

uint32_t run_links_in_use(const struct run *run, uint32_t node)
{
    const bool has_host = run->host.node == node && run->host.link < NET_LINKS;
    return link_index_used(&run->links, node, LINK_WIRE) |
           link_index_used(&run->links, node, LINK_BUS) | (has_host ? 1U << run->host.link : 0);
}

struct net_end run_far_end(const struct run *run, uint32_t node, uint32_t link)
{
    return net_far_end(run_wire_on(run, node, link), node, link);
}

uint32_t run_find_node(const struct run *run, const char *name)
{
    for (uint32_t i = 0; i < run->nodes.count; i++)
        if (strcmp(run->nodes.items[i].name, name) == 0)
            return i;
    for (uint32_t i = 0; i < run->nodes.count; i++)
        if (any_form_equal(run->nodes.items[i].name, name))
            return i;
    return NET_NONE;
}

bool run_choose_nodes(const struct run *run, const char *pattern, bool *is_chosen,
                      struct error *error)
{
    const struct run_node *nodes = run->nodes.items;
    const uint32_t named = run_find_node(run, pattern);
    bool has_match = false;
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (named == NET_NONE ? any_case_matches(pattern, nodes[node].name) : node == named)
            has_match = is_chosen[node] = true;
    if (has_match)
        return true;
    const size_t length = strlen(pattern);
    for (uint32_t node = 0; node < run->nodes.count; node++)
        if (strncasecmp(nodes[node].name, pattern, length) == 0 && nodes[node].name[length] == '[')
            return fail(error, "has no node '%s'; '%s[*]' is all of that array, and '%s' is one",
                        pattern, pattern, nodes[node].name);
    struct suggestion suggestion = {.typed = pattern};
    for (uint32_t node = 0; node < run->nodes.count; node++)
        suggestion_offer(&suggestion, nodes[node].name);
    return fail(error, "has no node '%s'; try a name like '%s'", pattern,
                suggestion.best ? suggestion.best : nodes[0].name);
}

bool run_node_is_frozen(const struct run_node *node)
{
    return node->status == NODE_RUNNING && node->since != RUN_UNKNOWN;
}

bool run_node_is_running(const struct run_node *node)
{
    return node->status == NODE_RUNNING && !run_node_is_frozen(node) && !node->has_lost_tick;
}

bool run_node_is_unknown(const struct run *run, const struct run_node *node)
{
    return node->status == NODE_MISSING || run_node_is_frozen(node) || node->has_lost_tick ||
           (node->status == NODE_BLOCKED &&
            (node->wait_count == 0 || run_waits_for(run, node, WAIT_UNKNOWN)));
}

bool run_node_is_monitored(const struct run_node *node)
{
    return node->status != NODE_MISSING || strcmp(node->reason, RUN_NOT_MONITORED) != 0;
}

bool run_node_is_unaligned(const struct run_node *node)
{
    return node->status != NODE_MISSING && node->clock_error == RUN_UNKNOWN;
}

bool wait_list_has(struct wait_list waits, enum wait_kind kind)
{
    for (size_t i = 0; i < waits.count; i++)
        if (waits.items[i].kind == kind)
            return true;
    return false;
}

bool run_waits_for(const struct run *run, const struct run_node *node, enum wait_kind kind)
{
    return wait_list_has(run_waits_of(run, (uint32_t)(node - run->nodes.items), NET_NONE), kind);
}

/* An interrupt that was running may be only the agent's, which froze the log. */
uint32_t run_task_at_work(const struct run *run, uint32_t node)
{
    uint32_t found = NET_NONE;
    for (uint32_t index = 0; index < run->nodes.items[node].tasks.count; index++) {
        const struct run_task *task = run_task_of(run, node, index);
        if ((task->status == TASK_HALTED && run->nodes.items[node].status == NODE_HALTED) ||
            (task->status == TASK_RUNNING && (task->kind != TASK_INTERRUPT || found == NET_NONE)))
            found = index;
    }
    return found;
}

uint32_t run_node_stack(const struct run *run, uint32_t node)
{
    const struct run_node *own = &run->nodes.items[node];
    for (uint32_t task = 0; own->status != NODE_HALTED && task < own->tasks.count; task++)
        if (run_task_of(run, node, task)->status == TASK_BLOCKED)
            return run_task_of(run, node, task)->stack;
    return own->stack;
}

bool run_node_hung_before_reset(const struct run *run, uint32_t node)
{
    const struct node_tasks *tasks = &run->nodes.items[node].tasks;
    return tasks->before_reset && tasks->ran_before_reset / 20 >
                                      run_task_of(run, node, tasks->before_reset - 1)->longest_run;
}

struct run_user run_object_user(const struct run *run, const struct run_object *object,
                                uint32_t task)
{
    for (size_t i = 0; object && i < object->user_count; i++)
        if (run->lists.users.items[object->first_user + i].task == task)
            return run->lists.users.items[object->first_user + i];
    return (struct run_user){task, false, false};
}

struct wait_list run_waits_of(const struct run *run, uint32_t node, uint32_t task)
{
    const struct run_node *ended = &run->nodes.items[node];
    static const struct run_wait none; /* so that `items + count` is defined */
    if (ended->wait_count == 0)
        return (struct wait_list){&none, 0};
    const struct run_wait *waits = &run->waits.items[ended->first_wait];
    size_t first = 0, end = ended->wait_count;
    if (task != NET_NONE) {
        array_bisect(first, 0, ended->wait_count, waits[first].task <= task);
        array_bisect(end, first, ended->wait_count, waits[end].task <= task + 1);
    }
    return (struct wait_list){waits + first, end - first};
}

bool run_node_runs_processes(const struct run *run, uint32_t node)
{
    return run->nodes.items[node].tasks.count > 0 &&
           run_task_of(run, node, 0)->kind == TASK_PROCESS;
}

bool run_node_may_be_interrupted(const struct run *run, uint32_t node)
{
    const struct run_node *ended = &run->nodes.items[node];
    return ended->tasks.count > 0 && !run_node_runs_processes(run, node) &&
           !run_node_has_stopped(ended) && !run_node_is_frozen(ended);
}

uint64_t run_final_lanes(const struct run *run, const struct run_node *node)
{
    uint64_t lanes = 0;
    for (size_t i = 0; i < node->wait_count; i++) {
        const struct run_wait *wait = &run->waits.items[node->first_wait + i];
        if (wait->link < NET_LINKS && wait->kind == WAIT_SEND)
            lanes |= UINT64_C(1) << LANE_OUTPUT(wait->link);
        if (wait->link < NET_LINKS && wait->kind == WAIT_RECEIVE)
            lanes |= UINT64_C(1) << LANE_INPUT(wait->link);
    }
    return lanes;
}

size_t run_count_status(const struct run *run, enum node_status status)
{
    size_t count = 0;
    for (size_t i = 0; i < run->nodes.count; i++)
        count += run->nodes.items[i].status == status;
    return count;
}

const char *node_status_name(enum node_status status)
{
    static const char *const names[] = {
        [NODE_MISSING] = "missing", [NODE_FINISHED] = "finished", [NODE_RUNNING] = "running",
        [NODE_BLOCKED] = "blocked", [NODE_HALTED] = "halted",
    };
    return names[status];
}
