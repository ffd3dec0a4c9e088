#include "host/view/tasks.h"

#include "base/units.h"
#include "host/analysis/findings/wording.h"

#include <stdlib.h>
#include <string.h>

static void free_index(struct task_index *index)
{
    if (!index)
        return;
    job_finish(&index->job);
    task_sums_free(&index->sums);
    free(index->shares.items);
    free(index);
}

struct task_index *task_cache_find(struct task_cache *cache, const struct trace *trace,
                                   uint32_t node)
{
    struct task_index **slot = cache->items;
    for (struct task_index **item = slot; item < cache->items + TASK_CACHE_SIZE; item++) {
        if (*item && (*item)->node == node) {
            (*item)->last_use = ++cache->uses;
            return *item;
        }
        if (*slot && (!*item || (*item)->last_use < (*slot)->last_use))
            slot = item;
    }
    free_index(*slot);
    *slot = malloc(sizeof **slot);
    if (*slot)
        **slot = (struct task_index){trace, node, .last_use = ++cache->uses};
    return *slot;
}

void task_cache_free(struct task_cache *cache)
{
    for (size_t i = 0; i < TASK_CACHE_SIZE; i++)
        free_index(cache->items[i]);
    *cache = (struct task_cache){0};
}

void task_index_build(void *context)
{
    struct task_index *index = context;
    index->is_built = task_sums_build(&index->sums, index->trace, index->node);
    if (!index->is_built)
        return;
    int64_t busy[RUN_MOST_TASKS + 1];
    task_sums_until(&index->sums, INT64_MAX, busy);
    const uint32_t count = task_count_shown(trace_run(index->trace), index->node);
    for (uint32_t task = 0; task < count; task++) {
        size_t ahead = 0;
        for (uint32_t other = 0; other < count; other++)
            ahead += busy[other] > busy[task] || (busy[other] == busy[task] && other < task);
        if (ahead < TASK_COLOURS)
            index->coloured[index->coloured_count++] = task;
    }
}

static void measure_columns(struct task_index *index)
{
    const struct range range = index->range;
    const struct box pixels = {.width = (double)index->width};
    const bool is_all_known =
        trace_usage(index->trace, index->node, range.from, range.to).known == range.to - range.from;
    int64_t totals[2][RUN_MOST_TASKS + 1];
    struct range column = {0, RUN_UNKNOWN};
    for (size_t x = 0; x < index->width; x++) {
        int64_t *before = totals[x % 2], *after = totals[1 - x % 2];
        /* Zoomed far in, columns overlap. */
        column.from = MIN(axis_time(range, pixels, (double)x), range.to - 1);
        if (column.from != column.to)
            task_sums_until(&index->sums, column.from, before);
        column.to = MAX(axis_time(range, pixels, (double)x + 1), column.from + 1);
        task_sums_until(&index->sums, column.to, after);
        const int64_t length = column.to - column.from;
        const int64_t known =
            is_all_known ? length
                         : trace_usage(index->trace, index->node, column.from, column.to).known;
        for (uint32_t task = 0; task <= index->sums.count; task++)
            index->shares.items[task * index->width + x] =
                known < length - known ? NAN : (float)(after[task] - before[task]) / (float)known;
    }
}

const float *task_index_shares(struct task_index *index, uint32_t task, struct range range,
                               size_t width)
{
    if (index->width != width || !range_equals(index->range, range)) {
        if (!array_reserve(&index->shares, (index->sums.count + 1) * width))
            return NULL;
        index->range = range;
        index->width = width;
        measure_columns(index);
    }
    return width > 0 ? &index->shares.items[task * width] : NULL;
}

uint32_t task_colour(const struct theme *theme, const struct task_index *index, uint32_t task)
{
    /* Those that resemble a halt or a block come last. */
    const uint32_t colours[TASK_COLOURS] = {theme->series[0],  theme->series[1], theme->series[2],
                                            theme->node_curve, theme->series[5], theme->series[3],
                                            theme->series[4]};
    for (size_t i = 0; i < index->coloured_count; i++)
        if (index->coloured[i] == task)
            return colours[i];
    return theme->mean_curve;
}

void task_draw_unsplit(struct canvas *canvas, const struct theme *theme, struct box box)
{
    canvas_fill(canvas, box, theme->finished);
    canvas_hatch(canvas, box, theme->card);
}

struct phrase task_share_text(double share, bool has_unsplit)
{
    if (has_unsplit && share == 0)
        return phrase("?");
    return phrase("%s%s", has_unsplit ? "\u2265 " : "", format_percent(share).text);
}

/* The verdict's words, as far as they fit a line. A node that halted or froze its log has none. */
static struct phrase waits_text(const struct run *run, struct task_ref ref)
{
    const struct run_node *node = &run->nodes.items[ref.node];
    if (node->status == NODE_HALTED || run_node_is_frozen(node))
        return phrase("blocked");
    struct buffer text = {0};
    word_waits_without_callers(&text, run, ref);
    const struct phrase words = phrase("%s", buffer_text(&text) + strspn(buffer_text(&text), " "));
    buffer_free(&text);
    return words;
}

static struct phrase with_length(const char *text, int64_t length)
{
    return length == RUN_UNKNOWN ? phrase("%s", text)
                                 : phrase("%s (%s)", text, format_time(length).text);
}

struct phrase task_ending_text(const struct run *run, uint32_t node, uint32_t task)
{
    if (run_waits_of(run, node, task).count > 0)
        return with_length(waits_text(run, (struct task_ref){node, task}).text,
                           task_open_wait(run, node, task));
    const enum task_status status = run_task_of(run, node, task)->status;
    return with_length(status == TASK_READY ? "ready to run" : task_status_name(status),
                       task_open_delay(run, node, task));
}
