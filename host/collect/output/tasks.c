#include "host/collect/output/tasks.h"

#include "host/collect/region/tasks.h"

#include <math.h>

#define WORD_WRAP (UINT64_C(1) << VPMT_LINK_CLOCK_BITS)

static void place_in_run(const struct decoded_node *decoded, int64_t *time)
{
    *time = decoded->boot_count ? MAX(0, decoded_time(decoded, (uint64_t)*time)) : RUN_UNKNOWN;
}

static void scale(const struct decoded_node *decoded, int64_t *length)
{
    const double rate = decoded->boots[MAX(decoded->boot_count, 1) - 1].rate;
    *length = decoded->boot_count && *length != RUN_UNKNOWN
                  ? llround(fmin((double)*length * rate, 0x1p52))
                  : RUN_UNKNOWN;
}

static void describe_task(struct run *run, struct run_task *task,
                          const struct decoded_node *decoded)
{
    int64_t *const times[] = {&task->since, &task->retry_since, &task->ready_since,
                              &task->progress};
    int64_t *const lengths[] = {&task->busy, &task->longest_wait, &task->longest_sleep,
                                &task->longest_run, &task->longest_delay};
    task->name = names_keep(&run->texts, task->name);
    for (size_t i = 0; i < COUNT_OF(times); i++)
        place_in_run(decoded, times[i]);
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        scale(decoded, lengths[i]);
}

void tasks_describe(struct run *run, uint32_t node, const struct decoded_node *decoded)
{
    struct node_tasks *tasks = &run->nodes.items[node].tasks;
    *tasks = decoded->tasks;
    for (uint32_t i = 0; i < tasks->count; i++)
        describe_task(run, &run->lists.tasks.items[tasks->first + i], decoded);
    for (uint32_t i = 0; i < tasks->object_count; i++) {
        struct run_object *object = &run->lists.objects.items[tasks->first_object + i];
        object->name = names_keep(&run->texts, object->name);
    }
    if (decoded->boot_count == 0) {
        tasks->inversion = 0;
        tasks->ran_before_reset = 0;
        return;
    }
    scale(decoded, &tasks->ran_before_reset);
    if (tasks->count > 0 && decoded->boot_count > 1)
        tasks->reset_at = MAX(decoded_time(decoded, decoded->boots[decoded->boot_count - 2].to), 0);
    if (tasks->inversion) {
        struct run_inversion *inversion = &run->lists.inversions.items[tasks->inversion - 1];
        place_in_run(decoded, &inversion->time);
        scale(decoded, &inversion->length);
        scale(decoded, &inversion->kept_off);
    }
}

struct word_reader {
    const uint8_t *ring;
    uint32_t at, left, size;
    uint64_t time;
    uint32_t task; /* from then on; VPMT_TASK_MARKER before the first switch */
};

/* Moves to the next switch. At the end, `time` includes any markers that came last. */
static bool next_switch(struct word_reader *reader)
{
    while (reader->left > 0) {
        const uint32_t word = *(const uint32_t *)(reader->ring + reader->at);
        const uint32_t task = word % (1U << VPMT_TASK_BITS), clock = word >> VPMT_TASK_BITS;
        reader->at = (reader->at + 4) % reader->size;
        reader->left -= 4;
        const bool is_switch = task != VPMT_TASK_MARKER;
        reader->time +=
            is_switch ? (clock - reader->time) % WORD_WRAP : (uint64_t)clock << VPMT_LINK_STEP_BITS;
        if (is_switch) {
            reader->task = task;
            return true;
        }
    }
    return false;
}

/* By how much the words' times are early, if they are to end where the monitor says that they do.
 * It may have stopped before it added the last. */
static int64_t find_shift(struct word_reader reader, const struct vpmt_tasks *head, uint64_t end)
{
    while (next_switch(&reader))
        continue;
    const int64_t logged_at = (int64_t)end - (int32_t)((uint32_t)end - head->logged_at);
    const int64_t earliest = logged_at - (int64_t)WORD_WRAP / 4;
    return (earliest - (int64_t)reader.time + (int64_t)WORD_WRAP - 1) & -(int64_t)WORD_WRAP;
}

/* Those from `from` to `to`. The last one lasts to the end of the run, if `is_open`. */
static void write_turns(struct trace_writer *writer, uint32_t node,
                        const struct decoded_node *decoded, struct word_reader reader,
                        uint64_t from, uint64_t to, bool is_open)
{
    for (bool has_more = next_switch(&reader); has_more;) {
        const uint64_t start = MAX(reader.time, from);
        const uint32_t task = reader.task ? reader.task - 1 : decoded->tasks.count - 1;
        has_more = next_switch(&reader);
        const bool is_last = !has_more && is_open;
        const uint64_t stop = is_last ? to : MIN(reader.time, to);
        if (start < stop)
            trace_write_turn(writer, node, decoded_time(decoded, start),
                             is_last ? INT64_MAX : decoded_time(decoded, stop), task);
    }
}

void tasks_write_turns(struct trace_writer *writer, uint32_t node,
                       const struct decoded_node *decoded)
{
    struct region_tasks stored;
    if (decoded->tasks.count < 2 || !region_read_tasks(decoded->region, &stored, &(uint32_t){0}))
        return;
    const struct vpmt_tasks *head = &stored.head;
    const bool is_full = head->laps && decoded->config.options & VPMT_MODE_STOP;
    const bool has_wrapped = head->laps && !is_full;
    const uint32_t size = head->layout.end - head->layout.start;
    /* The oldest word may be the one that was being replaced. */
    struct word_reader reader = {decoded->region->bytes + head->layout.start,
                                 has_wrapped ? (head->head - head->layout.start + 4) % size : 0,
                                 is_full       ? size - VPMT_SCRATCH_BYTES
                                 : has_wrapped ? size - 4
                                               : stored.words.size,
                                 size,
                                 MIN(vpmt_wide_get(&head->began), decoded->summary.end),
                                 VPMT_TASK_MARKER};
    const uint64_t end = decoded->summary.end;
    const int64_t shift = is_full ? 0 : find_shift(reader, head, end);
    const struct slips slips =
        shift != 0 || head->laps ? decoded->summary.gaps.task_slips : (struct slips){0};
    if (slips.from && !has_wrapped && !decoded->region->is_torn)
        write_turns(writer, node, decoded, reader, 0, slips.from, false);
    reader.time += (uint64_t)shift;
    if (!is_full || !slips.to)
        write_turns(writer, node, decoded, reader, slips.to, end, !is_full);
}
