#include "host/collect/region/tasks.h"

#include "base/array.h"

#include <string.h>

static bool fits(const struct region_header *header, const struct vpmt_tasks *head)
{
    const struct vpmt_task_layout *layout = &head->layout;
    const uint64_t records = (uint64_t)layout->capacity * sizeof(struct vpmt_task);
    const uint64_t objects = (uint64_t)layout->object_count * layout->object_bytes;
    return layout->seal == vpmt_sum(layout, sizeof *layout / 4 - 1) &&
           layout->capacity - 1 <= VPMT_MOST_TASKS && layout->object_count <= VPMT_MOST_TASKS &&
           layout->object_bytes ==
               sizeof(struct vpmt_object) + ((layout->capacity - 1) / 32 + 1) * 8 &&
           region_holds(header, header->tasks, sizeof *head + records) &&
           region_holds(header, layout->objects, objects) && layout->start < layout->end &&
           layout->end - layout->start > VPMT_SCRATCH_BYTES &&
           region_holds(header, layout->start, layout->end - layout->start) &&
           (head->head | layout->end) % 4 == 0 && head->head >= layout->start &&
           head->head <= layout->end && head->count <= layout->capacity &&
           MAX(head->current, head->interrupt) < head->count && head->before_reset <= head->count;
}

bool region_read_tasks(const struct region *region, struct region_tasks *tasks, uint32_t *damage)
{
    const struct region_header *header = &region->header;
    const struct vpmt_tasks *head = &tasks->head;
    const struct vpmt_task_layout *layout = &head->layout;
    if (!header->tasks)
        return false;
    const bool has_head = region_holds(header, header->tasks, sizeof *head);
    if (has_head)
        memcpy(&tasks->head, region->bytes + header->tasks, sizeof *head);
    if (!has_head || !fits(header, head)) {
        *damage |= DAMAGED_TASKS;
        return false;
    }
    tasks->table = (struct part){header->tasks + (uint32_t)sizeof *head,
                                 head->count * (uint32_t)sizeof(struct vpmt_task)};
    tasks->objects = (struct part){layout->objects, layout->object_count * layout->object_bytes};
    tasks->words =
        (struct part){layout->start, (head->laps ? layout->end : head->head) - layout->start};
    tasks->records = region->named_tasks ? region->named_tasks
                                         : (const void *)(region->bytes + tasks->table.offset);
    /* Re-arming leaves the table for the next hook to clear. */
    return head->salt == header->first_logs[VPMT_PROCESSOR_LOG].salt;
}

const struct vpmt_object *region_object(const struct region *region,
                                        const struct region_tasks *tasks, uint32_t number)
{
    const struct vpmt_task_layout *layout = &tasks->head.layout;
    if (number - 1 >= layout->object_count)
        return NULL;
    return (const void *)(region->bytes + layout->objects + (number - 1) * layout->object_bytes);
}

const struct vpmt_task_wait *task_standing_wait(const struct vpmt_task *task)
{
    const bool is_blocked = task->state == VPMT_TASK_BLOCKED;
    if (task->kind == VPMT_TASK_INTERRUPT || (!is_blocked && task->state != VPMT_TASK_READY))
        return NULL;
    if (task->tries > 0 && (!is_blocked || task->wait.flags & VPMT_WAIT_TIMER))
        return &task->retried;
    return is_blocked && task->kind != VPMT_TASK_JOB ? &task->wait : NULL;
}
