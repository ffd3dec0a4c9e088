#include "host/collect/output/tasks.h"

#include "host/collect/region/tasks.h"

#include <math.h>

#define WORD_WRAP (UINT64_C(1) << VPMT_LINK_CLOCK_BITS)

static void place_in_run(const struct decoded_node *decoded, int64_t *time)
{
    *time = decoded->boot_count && *time != RUN_UNKNOWN
                ? MAX(0, decoded_time(decoded, (uint64_t)*time))
                : RUN_UNKNOWN;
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
    task->reason = task->reason ? names_keep(&run->texts, task->reason) : NULL;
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
    const struct region_tasks *stored;
    const uint8_t *ring;
    uint32_t at, left, size;
    uint64_t time; /* that the switches and markers add up to */
    uint32_t task; /* from then on; VPMT_TASK_MARKER before the first switch */
};

static uint32_t number_in(uint32_t word)
{
    return word % (1U << VPMT_TASK_BITS);
}

static bool is_switch(uint32_t word)
{
    return number_in(word) < VPMT_TASK_MORE_TICKS;
}

/* There must be one left. */
static uint32_t next_word(struct word_reader *reader)
{
    const uint32_t word = *(const uint32_t *)(reader->ring + reader->at);
    const uint32_t clock = word >> VPMT_TASK_BITS;
    reader->at = reader->at + 4 < reader->size ? reader->at + 4 : 0;
    reader->left -= 4;
    if (is_switch(word)) {
        reader->time += (clock - reader->time) % WORD_WRAP;
        reader->task = number_in(word);
    } else if (number_in(word) == VPMT_TASK_MARKER) {
        reader->time += (uint64_t)clock << VPMT_LINK_STEP_BITS;
    }
    return word;
}

/* Moves to the next switch to another task. At the end, `time` includes the words that came last.
 */
static bool next_switch(struct word_reader *reader)
{
    const uint32_t before = reader->task;
    while (reader->left > 0 && reader->task == before)
        next_word(reader);
    return reader->task != before;
}

/* Its index in the node. */
static uint32_t task_of(const struct decoded_node *decoded, uint32_t number)
{
    return number ? number - 1 : decoded->tasks.count - 1;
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
        const uint32_t task = task_of(decoded, reader.task);
        has_more = next_switch(&reader);
        const bool is_last = !has_more && is_open;
        const uint64_t stop = is_last ? to : MIN(reader.time, to);
        if (start < stop)
            trace_write_turn(writer, node, decoded_time(decoded, start),
                             is_last ? INT64_MAX : decoded_time(decoded, stop), task);
    }
}

static uint32_t kind_in(uint32_t event_word)
{
    return (event_word % (1U << VPMT_TASK_SUBJECT_SHIFT)) >> VPMT_TASK_BITS;
}

static uint32_t ticks_in(uint32_t event_word)
{
    return event_word >> (32 - VPMT_TASK_EVENT_CLOCK_BITS);
}

/* `late` is in ticks. */
static struct task_event decode_event(const struct decoded_node *decoded, uint32_t word,
                                      uint32_t current, uint64_t ticks, uint32_t late)
{
    _Static_assert((int)TASK_TIMED_OUT == VPMT_TASK_EVENT_TIMED_OUT &&
                       TASK_CHOSE_LOCAL == VPMT_MOST_LINKS,
                   "the monitor's kinds are the run's, up to there");
    const uint32_t kind = kind_in(word);
    struct task_event event = {decoded_time(decoded, ticks), kind, task_of(decoded, current),
                               .subject = (uint8_t)(word >> VPMT_TASK_SUBJECT_SHIFT)};
    if (kind <= VPMT_TASK_EVENT_SUPPLIED) {
        event.subject = task_of(decoded, event.subject);
    } else if (kind == VPMT_TASK_EVENT_DUE) {
        event.task = task_of(decoded, event.subject);
        event.subject = 0;
        event.value = late;
        scale(decoded, &event.value);
    } else if (kind == VPMT_TASK_EVENT_GAVE_UP) {
        event.kind = TASK_GAVE_UP;
    } else if (kind == VPMT_TASK_EVENT_CALLED) {
        event.kind = TASK_CALLED;
    } else if (kind == VPMT_TASK_EVENT_READ_CLOCK) {
        event.kind = TASK_READ_CLOCK;
    } else if (kind >= VPMT_TASK_EVENT_CHOSE) {
        event.kind = TASK_CHOSE;
        event.value = (kind - VPMT_TASK_EVENT_CHOSE) % VPMT_TASK_AT_ONCE |
                      (kind - VPMT_TASK_EVENT_CHOSE >= VPMT_TASK_AT_ONCE ? TASK_CHOSE_AT_ONCE : 0);
    }
    return event;
}

/* A turn of under a tick is not in the trace, so a process's turn is an event too, unless it begins
 * with one. The reader has just read the switch. */
static bool needs_event(struct word_reader reader)
{
    if (reader.task >= reader.stored->head.count ||
        reader.stored->records[reader.task].kind != VPMT_TASK_PROCESS)
        return false;
    const uint32_t word = reader.left > 0 ? next_word(&reader) : 0;
    return number_in(word) != VPMT_TASK_LATE &&
           (number_in(word) != VPMT_TASK_EVENT ||
            (kind_in(word) != VPMT_TASK_EVENT_DUE && ticks_in(word) > 0));
}

/* The reader is at a switch. A node that was not frozen may have events after its other logs end.
 */
static void write_events(struct trace_writer *writer, uint32_t node,
                         const struct decoded_node *decoded, struct word_reader reader, uint64_t to)
{
    uint64_t more_ticks = 0;
    uint32_t late = 0;
    while (reader.left > 0) {
        const uint32_t before = reader.task, word = next_word(&reader), number = number_in(word);
        if (reader.task != before && decoded->tasks.count > 1 && reader.time <= to &&
            needs_event(reader))
            trace_write_task_event(writer, node,
                                   &(struct task_event){decoded_time(decoded, reader.time),
                                                        TASK_RAN,
                                                        .task = task_of(decoded, reader.task)});
        if (number == VPMT_TASK_EVENT) {
            const uint64_t ticks = reader.time + more_ticks + ticks_in(word);
            if (ticks > to)
                return;
            const struct task_event event = decode_event(decoded, word, reader.task, ticks, late);
            trace_write_task_event(writer, node, &event);
        }
        late = number == VPMT_TASK_LATE ? vpmt_unpack_late(word >> VPMT_TASK_BITS) : 0;
        if (number == VPMT_TASK_MORE_TICKS)
            more_ticks = (uint64_t)(word >> VPMT_TASK_BITS) << VPMT_TASK_EVENT_CLOCK_BITS;
        else if (number != VPMT_TASK_LATE)
            more_ticks = 0;
    }
}

/* Those from `from` to `to`. Where words are lost, so may be some events of the tick at that end.
 */
static void write_known_events(struct trace_writer *writer, uint32_t node,
                               const struct decoded_node *decoded, struct word_reader reader,
                               bool has_wrapped, uint64_t from, uint64_t to, bool is_open)
{
    const uint32_t size = reader.left;
    if (!next_switch(&reader))
        return;
    const bool has_first = !has_wrapped && reader.left + 4 == size && from == 0;
    /* No task did anything before its program began. */
    const bool has_all =
        has_first && decoded->reset_count == 0 &&
        (reader.time < decoded->started || decoded->config.options & VPMT_SIMULATED);
    const int64_t start = has_all ? 0 : decoded_time(decoded, MAX(reader.time, from)) + !has_first;
    struct word_reader last = reader;
    while (!is_open && next_switch(&last))
        continue;
    const bool has_ended = decoded_has_stopped(decoded) && !decoded->halted_late;
    const int64_t end = !is_open    ? decoded_time(decoded, MIN(last.time, to)) - 1
                        : has_ended ? INT64_MAX
                                    : decoded_time(decoded, to);
    trace_write_task_events_known(writer, node, start, end);
    write_events(writer, node, decoded, reader, to);
}

void tasks_write_ring(struct trace_writer *writer, uint32_t node,
                      const struct decoded_node *decoded)
{
    struct region_tasks stored;
    if (decoded->tasks.count == 0 || !region_read_tasks(decoded->region, &stored, &(uint32_t){0}))
        return;
    const struct vpmt_tasks *head = &stored.head;
    const bool is_full = head->laps && decoded->config.options & VPMT_MODE_STOP;
    const bool has_wrapped = head->laps && !is_full;
    const uint32_t size = head->layout.end - head->layout.start;
    /* The oldest word may be the one that was being replaced. */
    struct word_reader reader = {&stored,
                                 decoded->region->bytes + head->layout.start,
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
    const bool has_turns = decoded->tasks.count > 1;
    const bool has_events = stored.records[VPMT_OTHER_TASKS].flags & VPMT_TASK_HAS_EVENTS;
    const bool has_early_part = slips.from && !has_wrapped && !decoded->region->is_torn;
    const bool has_late_part = !is_full || !slips.to;
    if (has_turns && has_early_part)
        write_turns(writer, node, decoded, reader, 0, slips.from, false);
    if (has_events && has_early_part && (!has_late_part || slips.to >= end))
        write_known_events(writer, node, decoded, reader, false, 0, slips.from, false);
    reader.time += (uint64_t)shift;
    if (has_turns && has_late_part)
        write_turns(writer, node, decoded, reader, slips.to, end, !is_full);
    if (has_events && has_late_part && slips.to < MAX(end, 1))
        write_known_events(writer, node, decoded, reader, has_wrapped, slips.to, end, !is_full);
}
