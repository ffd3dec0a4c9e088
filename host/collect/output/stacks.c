#include "host/collect/output/stacks.h"

#include "base/text.h"
#include "host/collect/decode/tasks.h"
#include "host/collect/output/postmortem.h"
#include "host/collect/output/profile.h"
#include "host/collect/symbols/stacks.h"

static bool has_stack(const struct run_task *task)
{
    return task->status == TASK_BLOCKED || task->status == TASK_READY ||
           task->status == TASK_RUNNING || task->status == TASK_HALTED;
}

/* The handler in which the agent froze the node is not in the node's stack. */
static uint32_t find_task_of_node_stack(const struct run *run, uint32_t node,
                                        const struct region_header *header)
{
    const uint32_t task = run_task_at_work(run, node);
    const bool is_agent = task != NET_NONE && header->frozen == VPMT_FROZEN_BY_HOST &&
                          run_task_of(run, node, task)->kind == TASK_INTERRUPT;
    return is_agent ? NET_NONE : task;
}

static void give_stacks(struct run *run, uint32_t node, uint32_t at_work,
                        const struct places *places)
{
    struct run_node *own = &run->nodes.items[node];
    own->stack = own->status == NODE_FINISHED ? 0 : places->node;
    for (uint32_t index = 0; index < own->tasks.count; index++) {
        struct run_task *task = &run->lists.tasks.items[own->tasks.first + index];
        if (has_stack(task))
            task->stack = stack_list_get(&places->tasks, tasks_number_of(task, index));
        if (index == at_work && !task->stack)
            task->stack = own->stack;
        if (index == at_work && !own->stack)
            own->stack = task->stack;
    }
}

/* A probe may find the processor in VPMT's own code, which the stack leaves out. */
static void place_at_stack(struct run *run, struct run_node *node)
{
    const struct stack_frame *top = stack_top(&run->lists.stacks, node->stack);
    if (node->status == NODE_RUNNING && *node->source && top && *top->file && top->line)
        node->source = names_keep(&run->texts, phrase("%s:%u", top->file, top->line).text);
}

bool stacks_describe(struct run *run, uint32_t node, struct decoded_node *decoded)
{
    const struct region *region = decoded->region;
    if (!region || (!region->places && !region->header.profile))
        return true;
    struct places places = {.stacks = &run->lists.stacks, .texts = &run->texts};
    bool ok = places_read(&places, region);
    if (places.entries.count == 0)
        stacks_name_profile(&places, NULL, NULL, region);
    give_stacks(run, node, find_task_of_node_stack(run, node, &region->header), &places);
    place_at_stack(run, &run->nodes.items[node]);
    ok = ok && (decoded->postmortem ? postmortem_describe_profile
                                    : profile_describe)(run, node, decoded, &places.entries);
    places_free(&places);
    if (region->header.profile)
        region_set_aside(region);
    return ok && !run->lists.stacks.failed;
}
