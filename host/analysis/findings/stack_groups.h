/* Tasks, gathered by their stacks, so that the odd one out of a large network stands out. */
#ifndef HOST_ANALYSIS_FINDINGS_STACK_GROUPS_H
#define HOST_ANALYSIS_FINDINGS_STACK_GROUPS_H

#include "base/buffer.h"
#include "base/id_map.h"
#include "host/trace/model/run.h"

struct stack_group {
    uint32_t stack; /* of the task that was added first */
    enum task_status status;
    ARRAY(struct task_ref) tasks;
    size_t order; /* of its first task among those that were added */
};

/* It starts as zeros, but for the first field. */
struct stack_groups {
    bool ignores_depth; /* stacks that differ only in how deep a recursion is go together */
    ARRAY(struct stack_group) list;
    struct id_map index; /* by status and stack */
    struct names keys;   /* group n has the key n + 1 */
    bool failed;         /* memory ran out; it sticks */
};

/* A task with no stack is left out. */
void stack_groups_add(struct stack_groups *groups, const struct run *run, struct task_ref ref,
                      uint32_t stack);

/* Puts the halts first, and then the smallest. Nothing can be added afterwards. */
void stack_groups_sort(struct stack_groups *groups);
void stack_groups_free(struct stack_groups *groups);

/* "root, w[0] to w[6], w[9] and 20 more", with at most so many names or ranges. */
void word_group_tasks(struct buffer *text, const struct run *run, const struct stack_group *group,
                      size_t most);

#endif
