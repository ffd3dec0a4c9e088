#include "host/collect/output/stacks.h"

#include "host/collect/decode/tasks.h"
#include "host/collect/output/profile.h"
#include "host/collect/symbols/stacks.h"

static bool has_stack(const struct run_task *task)
{
    return task->status == TASK_BLOCKED || task->status == TASK_READY ||
           task->status == TASK_RUNNING || task->status == TASK_HALTED;
}

static void give_stacks(struct run *run, uint32_t node, const struct places *places)
{
    struct run_node *own = &run->nodes.items[node];
    const uint32_t at_work = run_task_at_work(run, node);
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

bool stacks_describe(struct run *run, uint32_t node, struct decoded_node *decoded)
{
    const struct region *region = decoded->region;
    if (!region || (!region->places && !region->header.profile))
        return true;
    struct places places = {.stacks = &run->lists.stacks, .texts = &run->texts};
    bool ok = places_read(&places, region);
    if (places.entries.count == 0)
        stacks_name_profile(&places, NULL, NULL, region);
    give_stacks(run, node, &places);
    ok = ok && profile_describe(run, node, decoded, &places.entries);
    places_free(&places);
    if (region->header.profile)
        region_set_aside(region);
    return ok && !run->lists.stacks.failed;
}
