#include "host/collect/decode/process_waits.h"

#include "base/text.h"
#include "host/collect/decode/virtual_links.h"
#include "host/trace/model/span.h"

#include <inttypes.h>
#include <vpmt/transputer.h>

/* A node's first objects are its virtual links, so that its peers know their numbers. */
#define MOST_FAR_OBJECTS (RUN_MOST_TASKS / 2)

static bool is_relayed_to_host(const struct node_table *table, uint32_t node, uint32_t channel)
{
    return node == table->net->host.node &&
           postmortem_is_relayed(&table->nodes.items[node].postmortem->routing, channel);
}

uint64_t process_waits_lane(const struct node_table *table, uint32_t node, uint32_t channel)
{
    const uint32_t lane = (channel - VPMT_T_LINK_WORDS) / 4, host = table->net->host.link;
    if (!is_relayed_to_host(table, node, channel) || host >= VPMT_T_LINKS)
        return lane < 2 * VPMT_T_LINKS ? UINT64_C(1) << lane : 0;
    const bool is_request = channel == table->nodes.items[node].postmortem->routing.host_requests;
    return UINT64_C(1) << (is_request ? LANE_OUTPUT(host) : LANE_INPUT(host));
}

static bool add_users(struct task_lists *lists, const struct postmortem *found, uint32_t input,
                      uint32_t output)
{
    size_t next = 0;
    for (uint32_t task = 0; task < found->processes.count; task++) {
        struct run_user user = {task, false, false};
        for (uint32_t i = 0; i < found->processes.items[task].use_count; i++) {
            const struct postmortem_use *use = &found->uses.items[next++];
            user.gives |= use->channel == output && use->gives;
            user.takes |= use->channel == input && !use->gives;
        }
        if ((user.gives || user.takes) && !array_push(&lists->users, user))
            return false;
    }
    return true;
}

/* Its users are those that take from `input` or give to `output`; with 0 for those, it has none. */
static bool add_object(struct node_table *table, uint32_t node, struct run_object object,
                       uint32_t input, uint32_t output)
{
    struct decoded_node *decoded = &table->nodes.items[node];
    struct task_lists *lists = &table->lists;
    object.first_user = lists->users.count;
    if (!add_users(lists, decoded->postmortem, input, output))
        return false;
    object.user_count = lists->users.count - object.first_user;
    decoded->tasks.object_count++;
    return array_push(&lists->objects, object);
}

static const char *address_name(struct names *texts, uint32_t address)
{
    return names_keep(texts, phrase("0x%" PRIx32, address).text);
}

bool process_waits_begin(struct node_table *table, struct names *texts, uint32_t node)
{
    const struct postmortem *found = table->nodes.items[node].postmortem;
    bool ok = true;
    for (size_t i = 0; ok && i < MIN(found->routing.links.count, MOST_FAR_OBJECTS); i++) {
        const struct virtual_link *link = &found->routing.links.items[i];
        ok = add_object(
            table, node,
            (struct run_object){address_name(texts, link->input), .kind = OBJECT_CHANNEL},
            link->input, link->output);
    }
    return ok;
}

/* A channel that leaves the node needs an object only to carry its name. */
static bool name_wait(struct node_table *table, struct names *texts, uint32_t node,
                      const struct postmortem_wait *found, struct run_wait *wait)
{
    const uint32_t count = table->nodes.items[node].tasks.object_count;
    const bool is_local = wait->kind == WAIT_LOCAL;
    if (wait->kind > WAIT_LOCAL || (!is_local && !*found->name) || count == RUN_MOST_TASKS)
        return true;
    const struct run_object object = {
        *found->name ? found->name : address_name(texts, found->channel),
        .kind = found->is_semaphore ? OBJECT_SEMAPHORE : OBJECT_CHANNEL};
    const uint32_t channel = is_local ? found->channel : 0;
    wait->object = count + 1;
    return add_object(table, node, object, channel, channel);
}

/* Only a program's exit says that the processes which are left are servers. */
static enum wait_role role_of(const struct node_table *table, uint32_t node,
                              const struct run_wait *wait)
{
    if (host_saw_exit(table->host_state))
        return ROLE_SERVER;
    const bool is_alone = table->nodes.items[node].postmortem->processes.count == 1;
    return wait->gives || (wait->kind == WAIT_LOCAL && is_alone) ? ROLE_CLIENT : ROLE_LISTENER;
}

static bool add_wait(struct node_table *table, struct names *texts, uint32_t node,
                     const struct postmortem_wait *found, struct run_wait wait)
{
    wait.role = role_of(table, node, &wait);
    return name_wait(table, texts, node, found, &wait) && array_push(&table->waits, wait);
}

static struct run_wait lead_to(const struct node_table *table, struct run_wait wait,
                               struct virtual_end far, bool is_alt)
{
    const struct virtual_link *link = virtual_link_at(table, far);
    if (virtual_link_is_in_flight(table, far, wait.gives, is_alt)) {
        wait.kind = WAIT_ARRIVAL;
        return wait;
    }
    wait.kind = wait.gives ? WAIT_SEND : WAIT_RECEIVE;
    if (is_relayed_to_host(table, far.node, wait.gives ? link->input : link->output)) {
        wait.peer = NET_HOST;
        return wait;
    }
    wait.peer = far.node;
    wait.far_object = far.index < MOST_FAR_OBJECTS ? far.index + 1 : 0;
    return wait;
}

/* If several nodes may have the far end, it waits for any of them. */
static bool add_virtual_waits(struct node_table *table, struct names *texts,
                              struct virtual_end near, const struct postmortem_wait *found,
                              struct run_wait wait)
{
    const bool is_alt = wait.is_any;
    struct virtual_end far = virtual_link_find_far(table, near, 0);
    if (far.node == NET_NONE) {
        wait.kind = WAIT_UNKNOWN;
        return add_wait(table, texts, near.node, found, wait);
    }
    bool ok = true;
    for (struct virtual_end next; ok && far.node != NET_NONE; far = next) {
        next = virtual_link_find_far(table, near, far.node + 1);
        wait.is_any |= next.node != NET_NONE;
        ok = add_wait(table, texts, near.node, found, lead_to(table, wait, far, is_alt));
    }
    return ok;
}

bool process_waits_add(struct node_table *table, struct names *texts, uint32_t node, uint32_t task,
                       const struct postmortem_wait *found)
{
    const struct postmortem *postmortem = table->nodes.items[node].postmortem;
    const struct postmortem_process *process = &postmortem->processes.items[task];
    const uint32_t index = postmortem_find_virtual(&postmortem->routing, found->channel);
    struct run_wait wait = {found->kind,      task,
                            process->is_alt,  found->link,
                            NET_NONE,         process->source,
                            .task = task + 1, .gives = found->gives};
    if (!postmortem->has_map && wait.kind != WAIT_TIMER && virtual_links_are_used(table)) {
        /* Routers always wait on their links, and would seem to be in a deadlock. */
        wait.kind = WAIT_UNKNOWN;
        wait.link = NET_NONE;
    } else if (index != NET_NONE) {
        return add_virtual_waits(table, texts, (struct virtual_end){node, index}, found, wait);
    } else if (is_relayed_to_host(table, node, found->channel)) {
        wait.kind = wait.gives ? WAIT_SEND : WAIT_RECEIVE;
        wait.link = table->net->host.link;
    }
    if (wait.link != NET_NONE)
        wait.peer = node_table_link_peer(table, node, wait.link);
    return add_wait(table, texts, node, found, wait);
}
