/* What each task waits for, for how long, and who has used what. */
#include "task_events.h"

static inline void raise_to(uint32_t *longest, uint32_t length)
{
    if (*longest < length)
        *longest = length;
}

static inline uint32_t length_since(const struct vpmt_wide *since, uint64_t now)
{
    return vpmt_pack_length(now - vpmt_wide_read(since));
}

static inline void add_lanes(struct vpmt_wide *to, struct vpmt_wide lanes)
{
    to->low |= lanes.low;
    if (VPMT_BANKS > 4)
        to->high |= lanes.high;
}

static inline int share_lanes(struct vpmt_wide a, struct vpmt_wide b)
{
    return a.low & b.low || (VPMT_BANKS > 4 && a.high & b.high);
}

static inline int has_lanes(struct vpmt_wide lanes)
{
    return share_lanes(lanes, lanes);
}

static inline int is_sleep(const struct vpmt_task_wait *wait)
{
    return !has_lanes(wait->lanes) && !wait->objects &&
           !(wait->flags & (VPMT_WAIT_LOCAL | VPMT_WAIT_TASK));
}

static inline int names_object(uint32_t objects, uint32_t object)
{
    for (; objects; objects >>= 8)
        if ((objects & 0xFF) == object)
            return 1;
    return 0;
}

static inline int is_lock(const struct vpmt_object *object)
{
    return object->kind == VPMT_OBJECT_MUTEX ||
           (object->kind == VPMT_OBJECT_SEMAPHORE && object->flags == VPMT_OBJECT_RETURNED);
}

/* Field by field, or some compilers would call memcpy(). */
static inline void copy_wait(struct vpmt_task_wait *to, const struct vpmt_task_wait *from)
{
    to->lanes = from->lanes;
    to->objects = from->objects;
    to->flags = from->flags;
    to->peer = from->peer;
    to->address = from->address;
}

static inline void store_wait(vpmt_monitor *monitor, struct vpmt_task *task,
                              const struct vpmt_task_wait *wait)
{
    copy_wait(&task->wait, wait);
    if (has_lanes(task->lanes_open)) {
        task->wait.lanes = task->lanes_open;
        task->wait.objects = 0;
    }
    task->wait_check = vpmt_task_wait_check(&task->wait);
    add_lanes(&task->lanes_used, wait->lanes);
    if (task->state == VPMT_TASK_BLOCKED)
        return;
    const uint64_t now = vpmt_time_at(monitor, vpmt_port_clock(monitor));
    if (task->state == VPMT_TASK_READY)
        raise_to(&task->longest_run, length_since(&task->since, now));
    task->since = vpmt_wide_of(now);
    vpmt_fence();
    task->state = VPMT_TASK_BLOCKED;
}

static void await_objects(vpmt_monitor *monitor, struct vpmt_tasks *tasks, uint32_t number,
                          const struct vpmt_task_wait *wait)
{
    const enum vpmt_direction direction =
        wait->flags & VPMT_WAIT_TO_GIVE ? VPMT_SENT : VPMT_RECEIVED;
    for (uint32_t objects = wait->objects; objects; objects >>= 8) {
        struct vpmt_object *object = vpmt_object_at(monitor, tasks, objects & 0xFF);
        if (!object)
            continue;
        const uint32_t saved = vpmt_port_lock();
        const uint32_t holder = is_lock(object) ? object->holder : 0;
        vpmt_add_user(object, number, direction);
        vpmt_port_unlock(saved);
        if (holder > 1)
            vpmt_watch_for_inversion(tasks, number, holder - 1);
    }
}

void vpmt_task_block(vpmt_monitor *monitor, uint32_t task, const struct vpmt_task_wait *wait)
{
    if (!monitor)
        return;
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    const uint32_t number = tasks ? vpmt_task_number(tasks, task) : VPMT_OTHER_TASKS;
    if (number)
        store_wait(monitor, vpmt_record(tasks, number), wait);
    vpmt_port_unlock(saved);
    if (number && number == vpmt_caller(tasks) && vpmt_record(tasks, number)->owed[1] &&
        !(wait->flags & VPMT_WAIT_TIMER) && !is_sleep(&vpmt_record(tasks, number)->wait))
        vpmt_note_endless_wait(monitor, vpmt_record(tasks, number));
    if (tasks && wait->objects)
        await_objects(monitor, tasks, number, wait);
}

static inline void end_wait(struct vpmt_task *task, uint64_t now, uint32_t late)
{
    const uint64_t since = task->state == VPMT_TASK_BLOCKED ? vpmt_wide_read(&task->since) : now;
    const uint64_t woke = now - since > late ? now - late : since;
    task->last_wait = vpmt_pack_length(woke - since);
    if (is_sleep(&task->wait)) {
        raise_to(&task->longest_sleep, task->last_wait);
        task->last_wait = 0;
    }
    task->wakes++;
    task->stamp = (uint32_t)woke;
    task->since = vpmt_wide_of(woke);
    vpmt_fence();
    task->state = VPMT_TASK_READY;
}

static VPMT_SHARED void log_wake(vpmt_monitor *monitor, uint32_t number, int is_timer,
                                 uint32_t late)
{
    struct vpmt_tasks *tasks = vpmt_tasks_of(monitor);
    if (!vpmt_is_running(monitor) || number == tasks->current)
        return;
    const struct vpmt_task *task = vpmt_record(tasks, number);
    const struct vpmt_task_wait *wait = &task->wait;
    const uint32_t waker = task->waker;
    uint32_t kind = VPMT_TASK_EVENT_DUE;
    if (wait->flags & VPMT_WAIT_TIMER && (is_timer || !waker)) {
        if (has_lanes(task->lanes_open))
            return;
    } else if (tasks->interrupt ||
               (waker && vpmt_record(tasks, waker)->kind == VPMT_TASK_INTERRUPT)) {
        if (has_lanes(wait->lanes))
            return;
    } else if (waker) {
        const int takes = wait->objects && !(wait->flags & VPMT_WAIT_TO_GIVE);
        kind = takes ? VPMT_TASK_EVENT_SUPPLIED : VPMT_TASK_EVENT_WOKE;
        late = 0;
    } else {
        return; /* as when a kernel starts */
    }
    vpmt_quick_event(monitor, tasks, kind, number, late);
}

void vpmt_task_wake(vpmt_monitor *monitor, uint32_t task, uint32_t waker, uint32_t late)
{
    if (!monitor)
        return;
    const int is_timer = (waker & VPMT_AS_TIMER) != 0;
    waker &= ~VPMT_AS_TIMER;
    VPMT_HOLD(waker);
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    const uint32_t number = tasks ? vpmt_task_number(tasks, task) : VPMT_OTHER_TASKS;
    struct vpmt_task *record = number ? vpmt_record(tasks, number) : 0;
    if (record && (record->state == VPMT_TASK_BLOCKED || record->state == VPMT_TASK_UNKNOWN)) {
        record->waker = (uint8_t)vpmt_task_number(tasks, waker);
        end_wait(record, vpmt_time_at(monitor, vpmt_port_clock(monitor)), late);
        vpmt_port_unlock(saved);
        /* The runtime knows better why a process woke, and a job does not wait. */
        if (record->kind == VPMT_TASK_THREAD)
            log_wake(monitor, number, is_timer, late);
        return;
    }
    vpmt_port_unlock(saved);
}

/* `is_retried` if it has got what it kept trying for. */
static inline void succeed(vpmt_monitor *monitor, struct vpmt_task *task, int is_retried,
                           int is_progress)
{
    const uint64_t now = vpmt_time_at(monitor, vpmt_port_clock(monitor));
    raise_to(&task->longest_wait,
             is_retried ? length_since(&task->retried_since, now) : task->last_wait);
    task->last_wait = 0;
    task->uses++;
    if (is_retried)
        task->tries = 0;
    if (is_progress)
        task->progress = vpmt_wide_of(now);
}

static inline void pass_on(struct vpmt_object *object, uint32_t number,
                           enum vpmt_direction direction)
{
    vpmt_add_user(object, number, direction);
    if (object->kind != VPMT_OBJECT_MUTEX && object->kind != VPMT_OBJECT_SEMAPHORE) {
        if (direction == VPMT_SENT) {
            object->flags |= object->holder == 1 + number ? VPMT_OBJECT_REPEATED : 0;
            object->holder = (uint8_t)(1 + number);
        }
        return;
    }
    if (direction == VPMT_SENT && object->holder)
        object->flags |=
            object->holder == 1 + number ? VPMT_OBJECT_RETURNED : VPMT_OBJECT_SIGNALLED;
    object->holder = (uint8_t)(direction == VPMT_SENT ? 0 : 1 + number);
}

static VPMT_SHARED void use(vpmt_monitor *monitor, uint32_t user, uint32_t object,
                            enum vpmt_direction direction)
{
    if (!monitor)
        return;
    uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    const uint32_t number = !tasks                ? VPMT_OTHER_TASKS
                            : user == VPMT_CALLER ? vpmt_caller(tasks)
                                                  : vpmt_task_number(tasks, user);
    struct vpmt_object *record = tasks ? vpmt_object_at(monitor, tasks, object) : 0;
    if (record)
        pass_on(record, number, direction);
    vpmt_port_unlock(saved);
    if (!number)
        return;
    struct vpmt_task *task = vpmt_record(tasks, number);
    if (tasks->watched == number)
        vpmt_judge_inversion(tasks, object);
    const int is_progress = !record || !is_lock(record);
    const int is_retried = task->tries && names_object(task->retried.objects, object);
    saved = vpmt_port_lock();
    /* Within a driver, the link's own hook tells. */
    if (has_lanes(task->lanes_open) || monitor->frozen) {
        vpmt_port_unlock(saved);
        return;
    }
    succeed(monitor, task, is_retried, is_progress);
    task->flags |= direction == VPMT_SENT && is_progress ? VPMT_TASK_HAS_ASKED : 0;
    vpmt_port_unlock(saved);
    const int ends_poll = task->owed[1] && vpmt_note_success(monitor, task, is_retried);
    /* A process uses nothing but channels, even where they have no record. */
    if (task->kind == VPMT_TASK_INTERRUPT || task->kind == VPMT_TASK_PROCESS ||
        (record && record->kind == VPMT_OBJECT_CHANNEL))
        return;
    if (!ends_poll && vpmt_has_processor(monitor, tasks, number))
        vpmt_quick_event(monitor, tasks,
                         direction == VPMT_SENT ? VPMT_TASK_EVENT_GAVE : VPMT_TASK_EVENT_TOOK,
                         object & 0xFF, 0);
    else
        vpmt_note_use(monitor, number, object, direction, ends_poll);
}

void vpmt_task_used_by(vpmt_monitor *monitor, uint32_t user, uint32_t object,
                       enum vpmt_direction direction)
{
    use(monitor, user, object, direction);
}

void vpmt_task_used(vpmt_monitor *monitor, uint32_t object, enum vpmt_direction direction)
{
    use(monitor, VPMT_CALLER, object, direction);
}

/* Of a bank's eight lanes, the first four are outputs. */
#define OUTPUTS 0x0F0F0F0FU

void vpmt_task_transferred(vpmt_monitor *monitor, vpmt_lanes lanes)
{
    if (!monitor)
        return;
    const struct vpmt_wide wide = vpmt_wide_lanes(lanes);
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    if (!tasks) {
        vpmt_port_unlock(saved);
        return;
    }
    struct vpmt_task *task = vpmt_record(tasks, vpmt_caller(tasks));
    add_lanes(&task->lanes_used, wide);
    succeed(monitor, task, task->tries && share_lanes(task->retried.lanes, wide), 1);
    task->flags |= (wide.low | wide.high) & OUTPUTS ? VPMT_TASK_HAS_ASKED : 0;
    vpmt_port_unlock(saved);
    if (task->owed[1])
        vpmt_note_success(monitor, task, task->tries == 0);
}

static inline void add_try(struct vpmt_task *task)
{
    if (task->tries == 0) {
        copy_wait(&task->retried, &task->wait);
        task->retried_since =
            vpmt_wide_of(vpmt_wide_read(&task->since) - vpmt_unpack_length(task->last_wait));
        task->flags &= (uint8_t)~VPMT_TASK_HAS_ASKED;
    }
    add_lanes(&task->retried.lanes, task->wait.lanes);
    const uint32_t object = task->wait.objects & 0xFF;
    if (object && !names_object(task->retried.objects, object))
        task->retried.objects = task->retried.objects << 8 | object;
    raise_to(&task->longest_sleep, task->last_wait);
    task->last_wait = 0;
    task->flags |= VPMT_TASK_TIMED_OUT | VPMT_TASK_POLLS;
    vpmt_fence();
    task->tries += task->tries < UINT32_MAX;
}

void vpmt_task_timed_out(vpmt_monitor *monitor)
{
    if (!monitor)
        return;
    const uint32_t saved = vpmt_port_lock();
    struct vpmt_tasks *tasks = vpmt_live_tasks(monitor);
    if (tasks && !tasks->interrupt && tasks->current) {
        struct vpmt_task *task = vpmt_record(tasks, tasks->current);
        if (tasks->watched == tasks->current)
            tasks->watched = 0;
        if (!is_sleep(&task->wait)) {
            add_try(task);
            vpmt_port_unlock(saved);
            vpmt_note_timeout(monitor, task);
            return;
        }
    }
    vpmt_port_unlock(saved);
}
