#include "local.h"

uint32_t local_new_serial(void)
{
    static atomic_uint last;
    const uint32_t serial = ++last;
    return serial ? serial : ++last;
}

static void add_record(const struct thread_log *log, uint32_t what, uint64_t start, uint32_t serial)
{
    *log_draft(log) = (struct vpmt_call){
        .event = {.what = what | VPMT_CALL_LOCAL, .peer = rank_log.rank, .serial = serial},
        .start = wide(start)};
    log_commit(log);
}

static void add_signal(const struct thread_log *log, uint32_t serial)
{
    add_record(log, VPMT_CALL_SIGNAL, log_now, serial);
}

uint32_t local_signal(struct thread_log *log, uint32_t serial)
{
    calls_set_time(log);
    add_signal(log, serial);
    return serial;
}

void local_signal_meeting(struct thread_log *log, struct meeting *meeting, const void *object)
{
    atomic_store_explicit(&meeting->signal, local_signal(log, local_new_serial()),
                          memory_order_relaxed);
    atomic_store_explicit(&meeting->signalled, object, memory_order_release);
}

uint32_t local_cause(const struct meeting *meeting, const void *object)
{
    return meeting->signalled == object ? meeting->signal : 0;
}

/* A thread that takes the lock later stores its own id, so the waiter must not replace that. */
void local_enter(struct thread_log *log, struct local_wait *wait)
{
    const void *frame = __builtin_frame_address(0);
    wait->caller =
        log->depth ? NULL : site_of_call(log, wait->function, wait->return_address, frame);
    if (!wait->caller)
        return;
    volatile struct vpmt_local_wait *local = local_of(log);
    local->flags = wait->flags;
    local->object = (uint32_t)(uintptr_t)wait->object;
    local->holder = 0;
    local->kind = wait->kind;
    if (wait->holder) {
        atomic_thread_fence(memory_order_seq_cst);
        __sync_bool_compare_and_swap(&local->holder, 0, (uint32_t)*wait->holder);
    }
    wait->start = call_enter(log, wait->caller, false);
}

/* Nobody leaves until all have come, and whoever leaves first clears the serial. */
void local_arrive(struct thread_log *log, struct local_wait *wait)
{
    wait->serial = wait->meeting->barrier;
    if (!wait->serial) {
        const uint32_t serial = local_new_serial();
        if (atomic_compare_exchange_strong(&wait->meeting->barrier, &wait->serial, serial))
            wait->serial = serial;
    }
    local_of(log)->traits |= VPMT_THREAD_IN_TEAM;
    add_signal(log, wait->serial);
}

void local_depart(const struct local_wait *wait)
{
    uint32_t serial = wait->serial;
    if (serial && wait->meeting->barrier == serial)
        atomic_compare_exchange_strong(&wait->meeting->barrier, &serial, 0);
}

void local_await(const struct thread_log *log, uint32_t site, uint64_t start, uint32_t cause)
{
    if (cause)
        add_record(log, VPMT_EVENT_WHAT(VPMT_CALL_AWAIT, site), start, cause);
    else
        log_name_time(log, VPMT_CALL_OTHER, site, start);
}

void local_leave(struct thread_log *log, struct local_wait *wait, uint32_t cause)
{
    call_returned(log);
    local_await(log, wait->caller->site, wait->start, cause);
    call_leave(log, wait->caller);
    local_of(log)->kind = VPMT_LOCAL_NONE;
    wait->caller = NULL;
}

void local_hold(const void *object, uint32_t id)
{
    for (const struct thread_log *log = rank_log.first; log; log = log->next) {
        volatile struct vpmt_local_wait *local = log->facts->local_wait ? local_of(log) : NULL;
        if (local && local->kind == VPMT_LOCAL_LOCK && local->object == (uint32_t)(uintptr_t)object)
            local->holder = id;
    }
}
