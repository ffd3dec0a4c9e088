/* A region's section of tasks, checked so that all which it points to can be read. */
#ifndef HOST_COLLECT_REGION_TASKS_H
#define HOST_COLLECT_REGION_TASKS_H

#include "host/collect/region/region.h"

struct region_tasks {
    struct vpmt_tasks head;
    const struct vpmt_task *records; /* head.count of them */
    struct part table, objects, words;
};

/* False if the region has no such section, or it is of an earlier run, or it is damaged; in that
 * case only, *damage gets DAMAGED_TASKS. The region must hold its sections. */
bool region_read_tasks(const struct region *region, struct region_tasks *tasks, uint32_t *damage);

/* NULL if no record has that number. */
const struct vpmt_object *region_object(const struct region *region,
                                        const struct region_tasks *tasks, uint32_t number);

static inline bool object_has_user(const struct vpmt_object *object, uint32_t task,
                                   enum vpmt_direction direction)
{
    return ((const uint32_t *)(object + 1))[task / 32 * 2 + direction] >> task % 32 & 1;
}

/* The wait that tells what the task is after: the one that it keeps trying, unless it has since
 * blocked on something else. NULL if there is none. */
const struct vpmt_task_wait *task_standing_wait(const struct vpmt_task *task);

#endif
