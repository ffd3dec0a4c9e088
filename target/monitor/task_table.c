/* The table of tasks: its room in the region, its records, and its part of the periodic call. */
#include "stacks_internal.h"
#include "tasks_internal.h"

#define LEAST_RING_BYTES (2 * VPMT_SCRATCH_BYTES)

/* A quarter of a wrap. The tick visits each record sooner than in another quarter. */
#define OLD_STAMP 0x40000000U
#define LONGEST_STEP 0x20000000U

static uint32_t usual_count(uint32_t size)
{
    const uint32_t few = size / 1024, many = 8 + size / 2048;
    return few < many ? few : many;
}

/* About an eighth of the region. */
static uint32_t ring_share(uint32_t size)
{
    return (size - 2048) / 32 * 4;
}

/* A single task has nothing to switch with, and nobody to share an object with. */
static void plan(struct vpmt_task_layout *layout, uint32_t section, uint32_t count, uint32_t size)
{
    layout->capacity = count + 1;
    layout->objects = section + (uint32_t)(sizeof(struct vpmt_tasks) +
                                           layout->capacity * sizeof(struct vpmt_task));
    layout->object_count = count > 1 ? count : 0;
    layout->object_bytes = (uint32_t)sizeof(struct vpmt_object) + (count / 32 + 1) * 8;
    layout->start = layout->objects + layout->object_count * layout->object_bytes;
    layout->end = layout->start + LEAST_RING_BYTES + (count > 1 ? ring_share(size) : 0);
}

/* Records come first. The ring then grows into what room is left, by up to `more` bytes. */
static void grow_ring(struct vpmt_task_layout *layout, uint32_t limit, uint32_t more)
{
    layout->end += (more < limit - layout->end ? more : limit - layout->end) & ~3U;
    layout->seal = vpmt_sum_of(layout, sizeof *layout / 4 - 1);
}

static void lay_out(vpmt_monitor *monitor, uint32_t count)
{
    const struct vpmt_config *config = &vpmt_header(monitor)->config;
    const uint32_t size = config->options & VPMT_EVENTS ? config->size / 4 * 3 : config->size;
    const struct vpmt_room all = vpmt_find_room(monitor);
    const uint32_t section = all.offset, spare = all.size;
    const uint32_t room = spare < size / 2 ? spare : size / 2, wants_ring = count & VPMT_WITH_RING;
    count &= ~VPMT_WITH_RING;
    count = count ? count : usual_count(size);
    count = count < VPMT_MOST_TASKS ? count : VPMT_MOST_TASKS;
    struct vpmt_task_layout layout;
    for (; count > 0; count--) {
        plan(&layout, section, count, size);
        if (spare > 0 && layout.end - section <= room)
            break;
    }
    if (count == 0)
        return;
    grow_ring(&layout, section + room, count > 1 || wants_ring ? ring_share(size) : 0);
    vpmt_take_room(monitor, all, layout.end);
    struct vpmt_tasks *tasks = vpmt_draft(monitor, section);
    vpmt_clear(monitor, section, section + (uint32_t)(sizeof *tasks + sizeof(struct vpmt_task)));
    vpmt_clear(monitor, layout.objects, layout.start);
    vpmt_copy_words(&tasks->layout, &layout, sizeof layout / 4);
    tasks->count = 1;
    tasks->salt = ~monitor->run;
    vpmt_record(tasks, VPMT_OTHER_TASKS)->flags = VPMT_TASK_IN_USE | VPMT_TASK_HAS_EVENTS;
    vpmt_fence();
    monitor->directory[VPMT_SECTION_TASKS] = section;
    vpmt_prepare_tasks(monitor);
}

/* The table stays as the reset left it, for the collector or for vpmt_monitor_continue(). */
static void outlive_reset(vpmt_monitor *monitor, struct vpmt_tasks *tasks)
{
    const struct vpmt_task_layout *layout = &tasks->layout;
    if (layout->seal != vpmt_sum_of(layout, sizeof *layout / 4 - 1) ||
        tasks->count > layout->capacity || tasks->current >= tasks->count ||
        tasks->interrupt >= tasks->count) {
        monitor->directory[VPMT_SECTION_TASKS] = 0;
        return;
    }
    if (monitor->frozen == VPMT_FROZEN_BY_RESET && tasks->reset_count + 1 == monitor->reset_count) {
        const uint32_t last = vpmt_caller(tasks);
        const uint64_t end = vpmt_wide_get(&monitor->frozen_at),
                       since = vpmt_wide_read(&vpmt_record(tasks, last)->since);
        const int was_running = tasks->interrupt || monitor->processor.log.head & VPMT_HEAD_RUNNING;
        tasks->before_reset = was_running ? 1 + last : 0;
        tasks->ran_before_reset =
            since < end && !tasks->interrupt ? vpmt_pack_length(end - since) : 0;
    }
    for (uint32_t task = 1; task < tasks->count; task++)
        vpmt_record(tasks, task)->flags &= (uint8_t)~VPMT_TASK_IN_USE;
    tasks->next_current = 1 + VPMT_OTHER_TASKS;
}

void vpmt_tasks_open(vpmt_monitor *monitor, uint32_t count)
{
    if (!monitor)
        return;
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    if (tasks && monitor->frozen)
        outlive_reset(monitor, tasks);
    else if (!tasks && !monitor->reset_count)
        lay_out(monitor, count);
    vpmt_port_unlock(saved);
}

/* ---- Records ---- */

static int has_name(const struct vpmt_task *task, const char *name)
{
    for (uint32_t i = 0; name && i < sizeof task->name; i++) {
        if (task->name[i] != name[i])
            return 0;
        if (!name[i])
            break;
    }
    return 1;
}

/* Takes the record, unless an interrupt has done so since it was found free. */
static int claim(struct vpmt_tasks *tasks, uint32_t number)
{
    struct vpmt_task *task = vpmt_record(tasks, number);
    const uint32_t saved = vpmt_port_lock();
    const int is_free = !(task->flags & VPMT_TASK_IN_USE);
    task->flags |= VPMT_TASK_IN_USE;
    vpmt_port_unlock(saved);
    return is_free;
}

static uint32_t find_ended(struct vpmt_tasks *tasks, enum vpmt_task_kind kind, const char *name,
                           uint32_t entry)
{
    for (uint32_t number = 1; number < tasks->count; number++) {
        const struct vpmt_task *task = vpmt_record(tasks, number);
        if (!(task->flags & VPMT_TASK_IN_USE) && task->entry == entry && task->kind == kind &&
            has_name(task, name) && claim(tasks, number))
            return number;
    }
    return VPMT_OTHER_TASKS;
}

/* The next free record is cleared a word at a time, which an interrupt may take meanwhile. */
static uint32_t add_record(struct vpmt_tasks *tasks)
{
    uint32_t number = 0;
    for (uint32_t word = 0;; word++) {
        const uint32_t saved = vpmt_port_lock();
        if (number != tasks->count) {
            number = tasks->count;
            word = 0;
        }
        const int is_full = number >= tasks->layout.capacity;
        const int is_clear = word == sizeof(struct vpmt_task) / 4;
        if (is_full) {
            tasks->unlisted++;
        } else if (is_clear) {
            vpmt_record(tasks, number)->flags = VPMT_TASK_IN_USE;
            vpmt_record(tasks, number)->wait_check = VPMT_SUM_START;
            vpmt_fence();
            tasks->count++;
        } else {
            ((volatile uint32_t *)vpmt_record(tasks, number))[word] = 0;
        }
        vpmt_port_unlock(saved);
        if (is_full || is_clear)
            return is_full ? VPMT_OTHER_TASKS : number;
    }
}

static void begin_life(vpmt_monitor *monitor, struct vpmt_task *task, uint32_t priority)
{
    const uint32_t saved = vpmt_port_lock();
    if (vpmt_live_tasks(monitor)) {
        task->stamp = vpmt_port_clock(monitor);
        task->since = task->progress = vpmt_wide_of(vpmt_time_at(monitor, task->stamp));
        task->flags = VPMT_TASK_IN_USE;
        task->tries = task->last_wait = task->owed[1] = 0;
        task->lanes_open = vpmt_wide_of(0);
        task->lives++;
        task->state = task->kind == VPMT_TASK_JOB ? VPMT_TASK_UNKNOWN : VPMT_TASK_READY;
    }
    task->priority = priority;
    vpmt_port_unlock(saved);
}

/* It works in a frozen log too, so that the task has its number once the log is re-armed. */
uint32_t vpmt_task_make(vpmt_monitor *monitor, enum vpmt_task_kind kind, const char *name,
                        uint32_t entry, uint32_t priority)
{
    struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    if (!tasks)
        return VPMT_OTHER_TASKS;
    const uint32_t saved = vpmt_port_lock();
    vpmt_live_tasks(monitor); /* or a ring that begins later would count this life too */
    vpmt_port_unlock(saved);
    uint32_t number = find_ended(tasks, kind, name, entry);
    if (!number && (number = add_record(tasks))) {
        vpmt_record(tasks, number)->kind = (uint8_t)kind;
        vpmt_record(tasks, number)->entry = entry;
        vpmt_task_name(monitor, number, name);
    }
    if (number)
        begin_life(monitor, vpmt_record(tasks, number), priority);
    return number;
}

/* NULL for a task with no record of its own. Needs no lock. */
static struct vpmt_task *find_record(vpmt_monitor *monitor, uint32_t task)
{
    struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    const uint32_t number = tasks ? vpmt_task_number(tasks, task) : VPMT_OTHER_TASKS;
    return number ? vpmt_record(tasks, number) : 0;
}

void vpmt_task_name(vpmt_monitor *monitor, uint32_t task, const char *name)
{
    struct vpmt_task *record = find_record(monitor, task);
    if (record && name)
        vpmt_copy_text(record->name, sizeof record->name, name);
}

void vpmt_task_set_priority(vpmt_monitor *monitor, uint32_t task, uint32_t priority)
{
    struct vpmt_task *record = find_record(monitor, task);
    if (record)
        record->priority = priority;
}

void vpmt_task_server(vpmt_monitor *monitor, uint32_t task)
{
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_task *record = find_record(monitor, task);
    if (record)
        record->flags |= VPMT_TASK_SERVER;
    vpmt_port_unlock(saved);
}

void vpmt_task_end(vpmt_monitor *monitor, uint32_t task)
{
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_task *record = find_record(monitor, task);
    if (record && vpmt_live_tasks(monitor)) {
        record->since = vpmt_wide_of(vpmt_time_at(monitor, vpmt_port_clock(monitor)));
        record->state = VPMT_TASK_ENDED;
    }
    if (record)
        record->flags &= (uint8_t)~VPMT_TASK_IN_USE;
    if (record && vpmt_find_stacks(monitor))
        vpmt_forget_stack(vpmt_find_stacks(monitor),
                          vpmt_task_number(vpmt_tasks_of(monitor), task));
    vpmt_port_unlock(saved);
}

/* ---- The periodic call ---- */

static void mark_quiet_time(vpmt_monitor *monitor, struct vpmt_tasks *tasks, uint32_t clock)
{
    const uint32_t steps = (clock - tasks->logged_at) >> VPMT_LINK_STEP_BITS;
    const uint32_t reached = tasks->logged_at + (steps << VPMT_LINK_STEP_BITS);
    uint32_t *last = (uint32_t *)vpmt_draft(monitor, tasks->head) - 1;
    if (steps == 0)
        return;
    if (tasks->marker == tasks->head && *last + (steps << VPMT_TASK_BITS) > *last) {
        *last += steps << VPMT_TASK_BITS;
    } else {
        if (tasks->head >= tasks->layout.end)
            vpmt_wrap_tasks(monitor, tasks);
        *vpmt_word(monitor, tasks->head) = steps << VPMT_TASK_BITS | VPMT_TASK_MARKER;
        vpmt_fence();
        tasks->marker = tasks->head += 4;
    }
    vpmt_fence();
    tasks->logged_at = reached;
}

/* Keeps the high words of a record's total and of its stamp. */
static void extend(vpmt_monitor *monitor, struct vpmt_tasks *tasks, uint32_t number, uint32_t clock)
{
    struct vpmt_task *task = vpmt_record(tasks, number);
    const uint32_t age = clock - task->stamp;
    const uint32_t busy = tasks->interrupt ? tasks->interrupt_busy : vpmt_busy_at(monitor, clock);
    task->high += vpmt_task_excess(task, number == tasks->current ? busy : 0) >> VPMT_HIGH_SHIFT;
    if (task->wide_stamp.low != task->stamp)
        task->wide_stamp = vpmt_wide_of(vpmt_time_at(monitor, clock) - age);
    if (age >= OLD_STAMP && task->state == VPMT_TASK_READY && number != tasks->current &&
        monitor->task_limit)
        task->longest_delay = UINT32_MAX;
}

/* With a `given` clock, which may have leapt, it visits every record. */
static void advance(vpmt_monitor *monitor, const uint32_t *given)
{
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    /* A finished node's clock runs on, and a reader dates the ring and the stamps back from it. */
    if (!tasks && !monitor->frozen)
        tasks = vpmt_find_tasks(monitor);
    if (tasks) {
        const uint32_t clock = given ? *given : vpmt_port_clock(monitor);
        mark_quiet_time(monitor, tasks, clock);
        for (uint32_t left = given ? tasks->count : 1; left > 0; left--) {
            tasks->turn = tasks->turn + 1 < tasks->count ? tasks->turn + 1 : 0;
            extend(monitor, tasks, tasks->turn, clock);
        }
    }
    vpmt_port_unlock(saved);
}

void vpmt_tasks_tick(vpmt_monitor *monitor)
{
    if (!monitor)
        return;
    vpmt_monitor_tick(monitor);
    advance(monitor, 0);
}

uint64_t vpmt_tasks_catch_up(vpmt_monitor *monitor, uint64_t now)
{
    uint64_t at = vpmt_wide_get(&monitor->now), due;
    do {
        at = at + LONGEST_STEP < now ? at + LONGEST_STEP : now;
        const uint32_t clock = (uint32_t)at;
        due = vpmt_monitor_catch_up(monitor, at);
        advance(monitor, &clock);
    } while (at < now);
    return due;
}
