/* What the timeline, the graph and the tooltips share about tasks: an index of each node's that is
 * on the screen, their colours, and words for how they ended. */
#ifndef HOST_VIEW_TASKS_H
#define HOST_VIEW_TASKS_H

#include "host/trace/task_sums.h"
#include "host/view/draw/axis.h"
#include "host/view/job.h"

/* The tasks with most time to show get a colour each, and the rest share one. */
enum { TASK_COLOURS = 7, TASK_CACHE_SIZE = 256 };

struct task_index {
    const struct trace *trace;
    uint32_t node;
    uint64_t last_use;
    struct job job;

    bool is_built;
    struct task_sums sums;
    uint32_t coloured[TASK_COLOURS]; /* in the order of the tasks */
    size_t coloured_count;

    /* See task_index_shares(). */
    struct range range;
    size_t width;
    ARRAY(float) shares;
};

/* It starts as zeros, and forgets the node that was asked for longest ago. */
struct task_cache {
    struct task_index *items[TASK_CACHE_SIZE];
    uint64_t uses;
};

/* NULL if memory runs out. A new one is empty until task_index_build() has been run as its job. */
struct task_index *task_cache_find(struct task_cache *cache, const struct trace *trace,
                                   uint32_t node);
void task_cache_free(struct task_cache *cache);
void task_index_build(void *context);

/* The share of each of `width` columns in which a task ran or, for the index past the last task,
 * that cannot be split. It is NaN where the node has no record. All of the node's tasks are worked
 * out together, and kept for as long as the columns stay. NULL if memory runs out. */
const float *task_index_shares(struct task_index *index, uint32_t task, struct range range,
                               size_t width);

uint32_t task_colour(const struct theme *theme, const struct task_index *index, uint32_t task);

/* The look of running time that cannot be split, and its name. */
void task_draw_unsplit(struct canvas *canvas, const struct theme *theme, struct box box);
#define TASK_UNSPLIT "not split"

/* "12.5%". Beside time that cannot be split, it is "≥ 12.5%", or "?" in place of 0. */
struct phrase task_share_text(double share, bool has_unsplit);

/* "waits for mutex spi, which low holds (1.2 s)" */
struct phrase task_ending_text(const struct run *run, uint32_t node, uint32_t task);

#endif
