#include "host/collect/decode/tasks.h"

#include "host/collect/decode/waits.h"
#include "host/collect/region/tasks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct decoder {
    struct node_table *table;
    struct names *texts;
    uint32_t node;
    struct decoded_node *decoded;
    struct region_tasks stored;
    uint32_t count;                 /* of records with a task, the first included */
    uint8_t objects[UINT8_MAX + 1]; /* by number: 1 + its index among the node's, or 0 */
    bool has_totals;
};

/* 1 + the index of the task with that number, or 0 if it has none. */
static uint32_t task_of(const struct decoder *decoder, uint32_t number)
{
    const uint32_t count = decoder->decoded->tasks.count;
    if (number == VPMT_OTHER_TASKS)
        return count == decoder->count ? count : 0;
    return number < decoder->count ? number : 0;
}

static int64_t time_of(const struct decoder *decoder, const struct vpmt_wide *time)
{
    const uint64_t ticks = vpmt_wide_get(time);
    return (int64_t)CLAMP(ticks, decoder->decoded->opened, decoder->decoded->summary.end);
}

static int64_t length_of(uint32_t packed)
{
    return (int64_t)vpmt_unpack_length(packed);
}

static int64_t stamp_of(const struct decoder *decoder, const struct vpmt_task *task)
{
    const uint64_t end = decoder->decoded->summary.end;
    const int32_t age = (int32_t)((uint32_t)end - task->stamp);
    if (task->wide_stamp.low == task->stamp)
        return time_of(decoder, &task->wide_stamp);
    return (int64_t)(end - MIN((uint64_t)MAX(age, 0), end));
}

/* The totals of all tasks add up to the processor's, but for what interrupts still owe it. */
static bool totals_add_up(const struct region_tasks *stored)
{
    uint32_t sum = 0;
    for (const struct vpmt_task *task = stored->records;
         task < stored->records + stored->head.count; task++)
        sum += task->sum - (task->kind == VPMT_TASK_INTERRUPT ? task->owed[0] : 0);
    return sum == 0;
}

/* Until when the totals count a processor that is still running. */
static uint32_t end_of_totals(const struct decoded_node *decoded)
{
    if (decoded_has_stopped(decoded) && !decoded->halted_late)
        return (uint32_t)decoded->since;
    return (uint32_t)(decoded->frozen == VPMT_FROZEN_BY_PROGRAM ? decoded->frozen_at
                                                                : decoded->summary.end);
}

int64_t tasks_node_busy(const struct decoded_node *decoded)
{
    const struct region_log *log = &decoded->summary.processor.log;
    const struct vpmt_processor *stored =
        (const void *)(decoded->region->bytes + log->totals.offset);
    const uint64_t ticks =
        vpmt_lane_total(&stored->lane, log->lanes_on ? end_of_totals(decoded) : 0);
    return llround(fmin((double)MIN(ticks, decoded->summary.end - decoded->opened) *
                            decoded->boots[decoded->boot_count - 1].rate,
                        0x1p52));
}

static int64_t total_of(const struct decoder *decoder, uint32_t number)
{
    const struct decoded_node *decoded = decoder->decoded;
    const struct vpmt_tasks *head = &decoder->stored.head;
    const struct region_log *log = &decoded->summary.processor.log;
    const uint32_t end = end_of_totals(decoded);
    const uint32_t busy =
        head->interrupt ? head->interrupt_busy : log->sum + (log->lanes_on ? end : 0);
    uint64_t total =
        vpmt_task_total(&decoder->stored.records[number], number == head->current ? busy : 0);
    if (number && number == head->interrupt)
        total += (uint32_t)MAX((int32_t)(end - head->interrupt_since), 0);
    /* An interrupt's total lies in its own record, so it holds whenever the others were read. */
    const bool is_whole =
        decoded->region->is_torn && decoder->stored.records[number].kind == VPMT_TASK_INTERRUPT;
    const bool is_sound =
        is_whole || (decoder->has_totals && (log->has_sum || number != head->current));
    return is_sound && total <= decoded->summary.end - decoded->opened + VPMT_TICK_LIMIT
               ? (int64_t)total
               : RUN_UNKNOWN;
}

static bool has_processor(const struct decoder *decoder, uint32_t number)
{
    const struct vpmt_tasks *head = &decoder->stored.head;
    const bool has_halted = decoder->decoded->status == NODE_HALTED;
    /* A task that is only interrupted still counts as running. */
    return (number && number == head->interrupt) ||
           (number == head->current && decoder->decoded->summary.is_running &&
            !(has_halted && head->interrupt));
}

static enum task_status status_of(const struct decoder *decoder, uint32_t number)
{
    const struct vpmt_task *task = &decoder->stored.records[number];
    const struct vpmt_tasks *head = &decoder->stored.head;
    const enum node_status node = decoder->decoded->status;
    if (node == NODE_FINISHED || task->state == VPMT_TASK_ENDED)
        return TASK_FINISHED;
    if (node == NODE_HALTED && has_processor(decoder, number))
        return TASK_HALTED;
    if (task->kind == VPMT_TASK_JOB && number == head->current && task->state == VPMT_TASK_READY)
        return node == NODE_HALTED ? TASK_HALTED : TASK_RUNNING;
    if (task->state == VPMT_TASK_BLOCKED && task->kind != VPMT_TASK_JOB)
        return TASK_BLOCKED;
    if (has_processor(decoder, number))
        return TASK_RUNNING;
    if (number == VPMT_OTHER_TASKS)
        return head->unlisted ? TASK_UNKNOWN : TASK_IDLE;
    if (task->kind == VPMT_TASK_INTERRUPT || task->kind == VPMT_TASK_JOB)
        return TASK_IDLE;
    return task->state == VPMT_TASK_READY ? TASK_READY : TASK_UNKNOWN;
}

static const char *name_of(const struct decoder *decoder, uint32_t number)
{
    const struct vpmt_task *task = &decoder->stored.records[number];
    struct region_text name = region_text(task->name);
    if (number == VPMT_OTHER_TASKS)
        return names_keep(decoder->texts, "other");
    if (!name.text[0])
        snprintf(name.text, sizeof name.text, task->entry ? "0x%" PRIx32 : "task %" PRIu32,
                 task->entry ? task->entry : number);
    return names_keep(decoder->texts, name.text);
}

static struct run_task decode_task(const struct decoder *decoder, uint32_t number)
{
    const struct vpmt_task *task = &decoder->stored.records[number];
    const bool is_retrying = task_standing_wait(task) == &task->retried;
    const bool has_delays = task->kind != VPMT_TASK_INTERRUPT && task->kind != VPMT_TASK_JOB &&
                            number != VPMT_OTHER_TASKS && task->longest_delay != UINT32_MAX;
    _Static_assert((int)TASK_PROCESS == VPMT_TASK_PROCESS && (int)OBJECT_POOL == VPMT_OBJECT_POOL,
                   "the monitor's kinds are the run's");
    return (struct run_task){
        .name = name_of(decoder, number),
        .kind = number ? MIN(task->kind, TASK_PROCESS) : TASK_OTHERS,
        .status = status_of(decoder, number),
        .is_server = task->flags & VPMT_TASK_SERVER,
        .polls = task->flags & VPMT_TASK_POLLS,
        .has_asked = is_retrying && task->flags & VPMT_TASK_HAS_ASKED,
        .priority = task->priority,
        .waker = task->waker ? task_of(decoder, task->waker) : 0,
        .lanes = vpmt_wide_get(&task->lanes_used),
        .busy = total_of(decoder, number),
        .switches = task->switches,
        .lives = number ? task->lives : decoder->stored.head.unlisted,
        .wakes = task->wakes,
        .uses = task->uses,
        .tries = is_retrying ? task->tries : 0,
        .since = time_of(decoder, &task->since),
        .retry_since = time_of(decoder, is_retrying ? &task->retried_since : &task->since),
        .ready_since = stamp_of(decoder, task),
        .progress = time_of(decoder, &task->progress),
        .longest_wait = length_of(task->longest_wait),
        .longest_sleep = length_of(task->longest_sleep),
        .longest_run = length_of(task->longest_run),
        .longest_delay = has_delays ? (int64_t)task->longest_delay : RUN_UNKNOWN,
    };
}

void tasks_number_namesakes(struct run_task *tasks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t before = i; before-- > 0 && !tasks[i].instance;) {
            if (tasks[before].name == tasks[i].name) {
                tasks[before].instance = MAX(tasks[before].instance, 1);
                tasks[i].instance = tasks[before].instance + 1;
            }
        }
    }
}

static bool add_tasks(struct decoder *decoder)
{
    struct task_lists *lists = &decoder->table->lists;
    struct node_tasks *tasks = &decoder->decoded->tasks;
    const struct vpmt_task *others = &decoder->stored.records[VPMT_OTHER_TASKS];
    const bool has_others = decoder->stored.head.unlisted || others->switches ||
                            vpmt_wide_get(&others->lanes_used) || decoder->count == 1 ||
                            decoder->stored.records[1].kind != VPMT_TASK_PROCESS;
    tasks->first = (uint32_t)lists->tasks.count;
    tasks->first_object = (uint32_t)lists->objects.count;
    tasks->count = decoder->count - !has_others;
    for (uint32_t i = 1; i <= tasks->count; i++)
        if (!array_push(&lists->tasks,
                        decode_task(decoder, i < decoder->count ? i : VPMT_OTHER_TASKS)))
            return false;
    tasks_number_namesakes(&lists->tasks.items[tasks->first], tasks->count);
    return true;
}

static const char *object_name(const struct decoder *decoder, const struct vpmt_object *object)
{
    struct region_text name = region_text(object->name);
    if (!name.text[0])
        snprintf(name.text, sizeof name.text,
                 object->kind == VPMT_OBJECT_CHANNEL ? "%" PRIu32 : "0x%" PRIx32, object->key);
    return names_keep(decoder->texts, name.text);
}

/* 1 + its index among the node's, or 0 if nothing is known of it. */
static uint32_t add_object(struct decoder *decoder, uint32_t number)
{
    const struct vpmt_object *stored =
        region_object(decoder->decoded->region, &decoder->stored, number);
    if (!stored || !stored->key || decoder->objects[number])
        return decoder->objects[number];
    struct task_lists *lists = &decoder->table->lists;
    const bool is_lock = stored->kind == VPMT_OBJECT_MUTEX || stored->flags == VPMT_OBJECT_RETURNED;
    struct run_object object = {
        object_name(decoder, stored), MIN(stored->kind, OBJECT_OTHER),
        is_lock && stored->holder ? task_of(decoder, stored->holder - 1U) : 0,
        .first_user = lists->users.count,
        .is_one_off = stored->kind != VPMT_OBJECT_MUTEX && stored->kind != VPMT_OBJECT_SEMAPHORE &&
                      !(stored->flags & VPMT_OBJECT_REPEATED)};
    bool ok = true;
    for (uint32_t task = 0; task < decoder->decoded->tasks.count; task++) {
        const uint32_t own = (task + 1) % decoder->count;
        const struct run_user user = {task, object_has_user(stored, own, VPMT_SENT),
                                      object_has_user(stored, own, VPMT_RECEIVED)};
        ok &= !(user.gives || user.takes) || array_push(&lists->users, user);
    }
    object.user_count = lists->users.count - object.first_user;
    if (ok && array_push(&lists->objects, object))
        decoder->objects[number] = (uint8_t)++decoder->decoded->tasks.object_count;
    else
        decoder->texts->failed = true;
    return decoder->objects[number];
}

/* A job that sleeps within a transfer has not said so, but waits for the link all the same. */
static bool waits_in_job(const struct decoder *decoder, uint32_t number)
{
    const struct vpmt_task *task = &decoder->stored.records[number];
    return task->kind == VPMT_TASK_JOB && status_of(decoder, number) == TASK_RUNNING &&
           !decoder->decoded->summary.is_running && vpmt_wide_get(&task->lanes_open);
}

static bool add_waits(struct decoder *decoder, uint32_t number)
{
    const struct vpmt_task *task = &decoder->stored.records[number];
    const struct vpmt_task_wait in_job = {task->lanes_open, .peer = VPMT_NO_PEER};
    const struct vpmt_task_wait *wait = task_standing_wait(task);
    if (waits_in_job(decoder, number)) {
        wait = &in_job;
        decoder->table->lists.tasks.items[decoder->decoded->tasks.first + number - 1].status =
            TASK_BLOCKED;
    }
    if (!wait)
        return true;
    struct vpmt_wait stored = {wait->lanes, wait->flags & ~(uint32_t)VPMT_WAIT_ANY, wait->peer,
                               .place.address = wait->address};
    memcpy(stored.place.text, task->place, sizeof task->place);
    struct local_waits locals = {0};
    for (uint32_t objects = wait->objects; objects; objects >>= 8)
        locals.objects[locals.count++] = add_object(decoder, objects & 0xFF);
    if (wait->flags & VPMT_WAIT_TASK) {
        locals.awaited = task_of(decoder, wait->peer);
        stored.flags |= VPMT_WAIT_LOCAL;
    }
    const uint64_t lanes = vpmt_wide_get(&wait->lanes);
    if (wait->flags & (VPMT_WAIT_ANY | VPMT_WAIT_TIMER) && (lanes || locals.count))
        stored.flags |= VPMT_WAIT_ANY;
    if (lanes & (lanes - 1) || locals.count + !!lanes > 1)
        stored.flags |= VPMT_WAIT_ANY;
    if (wait == &task->retried)
        stored.flags |= VPMT_WAIT_TIMER | VPMT_WAIT_ANY;
    if (wait == &task->wait && task->wait_check != vpmt_task_wait_check(wait)) {
        stored = (struct vpmt_wait){.flags = WAIT_OF_UNKNOWN_KIND};
        locals = (struct local_waits){0};
        decoder->decoded->summary.damage |= DAMAGED_WAITS;
    }
    const struct run_wait model = {.process = number - 1, .task = number};
    const size_t before = decoder->table->waits.count;
    return waits_add(decoder->table, decoder->texts, decoder->node, model, &stored, &locals) &&
           (decoder->table->waits.count > before ||
            waits_add_endless(decoder->table, decoder->texts, model, &stored));
}

static bool add_inversion(struct decoder *decoder)
{
    const struct vpmt_inversion *worst = &decoder->stored.head.inversion;
    const uint32_t tasks[] = {task_of(decoder, worst->waiter), task_of(decoder, worst->holder),
                              task_of(decoder, worst->culprit)};
    if (!worst->count || !tasks[0] || !tasks[1] || !tasks[2])
        return true;
    const struct run_inversion inversion = {worst->count,
                                            time_of(decoder, &worst->time),
                                            length_of(worst->length),
                                            worst->kept_off,
                                            tasks[0] - 1,
                                            tasks[1] - 1,
                                            tasks[2] - 1,
                                            add_object(decoder, worst->object)};
    struct task_lists *lists = &decoder->table->lists;
    if (!array_push(&lists->inversions, inversion))
        return false;
    decoder->decoded->tasks.inversion = (uint32_t)lists->inversions.count;
    return true;
}

/* Records that were made in a frozen log are of no task in it. */
static uint32_t count_records(const struct region_tasks *stored)
{
    uint32_t count = stored->head.count;
    for (const struct vpmt_task *last = &stored->records[count - 1];
         count > 1 && count - 1 > MAX(stored->head.current, stored->head.interrupt) &&
         !last->lives && !last->switches && !last->wakes && last->state == VPMT_TASK_UNKNOWN;
         last--)
        count--;
    return count;
}

bool tasks_decode(struct node_table *table, struct names *texts, uint32_t node, bool has_waits,
                  uint64_t *claimed)
{
    struct decoded_node *decoded = &table->nodes.items[node];
    struct decoder decoder = {table, texts, node, .decoded = decoded};
    *claimed = 0;
    if (!region_read_tasks(decoded->region, &decoder.stored, &decoded->summary.damage))
        return true;
    const struct vpmt_tasks *head = &decoder.stored.head;
    decoder.count = count_records(&decoder.stored);
    decoder.has_totals = totals_add_up(&decoder.stored);
    if (!decoder.has_totals && region_is_stamped(&decoded->region->header))
        decoded->summary.damage |= DAMAGED_TASK_TOTALS;
    bool ok = add_tasks(&decoder) && add_inversion(&decoder);
    for (uint32_t number = 1; ok && number < decoder.count; number++) {
        const struct vpmt_task *task = &decoder.stored.records[number];
        ok = !has_waits || add_waits(&decoder, number);
        *claimed |=
            vpmt_wide_get(&task->lanes_open) | (task->kind == VPMT_TASK_PROCESS ? UINT64_MAX : 0);
    }
    decoded->tasks.before_reset =
        head->before_reset ? task_of(&decoder, head->before_reset - 1) : 0;
    decoded->tasks.ran_before_reset = length_of(head->ran_before_reset);
    return ok;
}
