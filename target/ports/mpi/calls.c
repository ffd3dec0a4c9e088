#include "calls.h"

#include "map.h"
#include "sites.h"

#include <stdlib.h>

/* A program that never uses a tag twice must not use up the memory. Further streams go uncounted.
 */
#define MOST_COUNTS (1U << 19)

static _Thread_local struct {
    uint32_t number, site;
    uint64_t start;
    bool is_inside, is_named; /* a record already names the time in this call */
} thread __attribute__((tls_model("initial-exec")));

static struct map counts; /* of complete messages */
static struct operation *free_operations;
static uint32_t slots_used, operations_begun, threads_inside;

bool call_enter(const char *name, const void *return_address)
{
    if (!atomic_load_explicit(&own_log.is_on, memory_order_relaxed) || thread.is_inside)
        return false;
    log_lock();
    log_update_time();
    if (!thread.number)
        thread.number = ++own_log.rank->threads;
    thread.is_inside = true;
    thread.is_named = false;
    thread.start = log_now;
    own_log.rank->last_site = thread.site = site_of_call(name, return_address);
    ++threads_inside;
    vpmt_monitor_idle(own_log.monitor);
    return true;
}

int call_returned(int result)
{
    log_lock();
    log_update_time();
    return result;
}

int call_leave_poll(int result, bool has_found)
{
    if (has_found && !thread.is_named) {
        *log_draft() =
            (struct vpmt_call){.event.what = VPMT_EVENT_WHAT(VPMT_CALL_OTHER, thread.site),
                               .start = wide(thread.start)};
        log_commit();
    }
    --threads_inside;
    if (threads_inside == 0 && own_log.monitor->status == VPMT_STARTED)
        vpmt_monitor_running(own_log.monitor);
    thread.is_inside = false;
    log_unlock();
    return result;
}

int call_leave(int result)
{
    return call_leave_poll(result, true);
}

uint64_t size_of(int count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)size * (uint64_t)count : 0;
}

static __attribute__((noinline)) struct operation *new_operation(void)
{
    struct {
        struct operation operation;
        struct vpmt_open_call slot;
    } *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->operation.slot = &made->slot;
    if (slots_used < own_log.slot_count) {
        made->operation.slot = &own_log.slots[slots_used];
        own_log.rank->open.count = ++slots_used;
    }
    return &made->operation;
}

static struct operation *plan(const struct communicator *communicator, enum vpmt_call_kind kind,
                              uint64_t bytes, uint32_t peer, uint32_t tag)
{
    struct operation *operation = free_operations ? free_operations : new_operation();
    if (!operation)
        return NULL;
    free_operations = operation->next_free;
    struct vpmt_event *event = &operation->slot->call.event;
    event->peer = peer;
    event->channel = communicator->id;
    event->tag = tag;
    event->value = wide(bytes);
    operation->slot->group = communicator->peers->offset;
    operation->kind = kind;
    operation->peers = communicator->peers;
    operation->is_persistent = operation->is_claimed = false;
    return operation;
}

struct operation *plan_message(enum vpmt_call_kind kind, uint64_t bytes, int peer, int tag,
                               MPI_Comm handle)
{
    const struct communicator *communicator =
        peer == MPI_PROC_NULL ? NULL : communicator_find(handle);
    return communicator ? plan(communicator, kind, bytes, world_rank(communicator->peers, peer),
                               tag == MPI_ANY_TAG ? VPMT_ANY_TAG : (uint32_t)tag)
                        : NULL;
}

struct operation *plan_collective(uint64_t bytes, int root, MPI_Comm handle)
{
    struct communicator *communicator = communicator_find(handle);
    if (!communicator)
        return NULL;
    const uint32_t serial = communicator->collectives++;
    struct operation *operation =
        plan(communicator, VPMT_CALL_COLLECTIVE, bytes, 0, world_rank(communicator->peers, root));
    if (operation)
        operation->slot->call.event.serial = serial;
    return operation;
}

static uint64_t count_key(enum vpmt_call_kind kind, const struct vpmt_event *event)
{
    return map_key((uint64_t)event->peer << 32 | event->channel, (uint64_t)event->tag << 32 | kind);
}

static __attribute__((noinline)) uint32_t *add_count(uint64_t key)
{
    static uint32_t numbers[MOST_COUNTS]; /* they never move, so an operation may point at one */
    uint32_t *count = &numbers[counts.count];
    return counts.count < MOST_COUNTS && map_set(&counts, key, (uintptr_t)count) ? count : NULL;
}

/* How many of the stream's messages are complete. NULL for a wildcard, or one stream too many. */
static uint32_t *find_count(enum vpmt_call_kind kind, const struct vpmt_event *event)
{
    if (event->peer == VPMT_NO_PEER || event->tag == VPMT_ANY_TAG)
        return NULL;
    const uint64_t key = count_key(kind, event);
    uint32_t *count = (void *)map_get(&counts, key);
    return count ? count : add_count(key);
}

static void begin(struct operation *operation, uint32_t flags)
{
    struct vpmt_call *call = &operation->slot->call;
    call->start = wide(thread.start);
    call->order = ++operations_begun;
    if (operation->kind != VPMT_CALL_COLLECTIVE) {
        operation->count = find_count(operation->kind, &call->event);
        call->event.serial = operation->count ? *operation->count : 0;
        flags |= !operation->count && counts.count == MOST_COUNTS ? VPMT_CALL_UNCOUNTED : 0;
    }
    operation->slot->waiter = 0;
    atomic_signal_fence(memory_order_seq_cst);
    call->event.what = VPMT_EVENT_WHAT(operation->kind | flags, thread.site);
}

struct operation *operation_block(struct operation *operation)
{
    if (operation)
        begin(operation, 0);
    operation_await(operation, false);
    return operation;
}

struct operation *operation_start(struct operation *operation)
{
    if (operation)
        begin(operation, VPMT_CALL_NONBLOCKING);
    return operation;
}

void operation_await(const struct operation *operation, bool is_any)
{
    if (operation) {
        operation->slot->wait_site = thread.site;
        operation->slot->manner = is_any;
        operation->slot->waiter = thread.number;
    }
}

/* A receive with too small a buffer has still taken its message. */
static bool has_happened(const struct operation *operation, int result, const MPI_Status *status)
{
    int error_class = MPI_SUCCESS, is_cancelled = false;
    if (result != MPI_SUCCESS)
        PMPI_Error_class(result, &error_class);
    else if (own_log.has_cancels && status &&
             operation->slot->call.event.what & VPMT_CALL_NONBLOCKING &&
             operation->kind != VPMT_CALL_COLLECTIVE)
        PMPI_Test_cancelled(status, &is_cancelled);
    return !is_cancelled && (error_class == MPI_SUCCESS || error_class == MPI_ERR_TRUNCATE);
}

static void read_status(struct vpmt_event *event, const struct group *peers,
                        const MPI_Status *status)
{
    int count;
    PMPI_Get_count(status, MPI_BYTE, &count);
    MPI_Count bytes = count;
    if (count == MPI_UNDEFINED)
        PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    event->peer = world_rank(peers, status->MPI_SOURCE);
    event->tag = (uint32_t)status->MPI_TAG;
    event->value = wide((uint64_t)bytes);
}

static void add_traffic(volatile struct vpmt_wide *count, uint64_t amount)
{
    const struct vpmt_wide sum = wide(vpmt_wide_get(count) + amount);
    vpmt_guarded_store(&own_log.monitor->traffic_check, &count->low, sum.low);
    if (sum.high != count->high)
        vpmt_guarded_store(&own_log.monitor->traffic_check, &count->high, sum.high);
}

static void count_message(const struct operation *operation, struct vpmt_event *event)
{
    const enum vpmt_call_kind kind = operation->kind;
    uint32_t *count = operation->count ? operation->count : find_count(kind, event);
    event->serial = count ? (*count)++ : 0;
    event->what = count ? event->what & ~VPMT_CALL_UNCOUNTED : event->what | VPMT_CALL_UNCOUNTED;
    volatile struct vpmt_traffic *traffic =
        &own_log.monitor->traffic[kind == VPMT_CALL_SEND ? VPMT_SENT : VPMT_RECEIVED];
    add_traffic(&traffic->messages, 1);
    add_traffic(&traffic->bytes, vpmt_wide_get(&event->value));
}

static void deactivate(struct operation *operation)
{
    atomic_signal_fence(memory_order_seq_cst);
    operation->slot->call.event.what = 0;
}

void operation_end(struct operation *operation, int result, const MPI_Status *status)
{
    if (!operation)
        return;
    if (operation_is_active(operation) && has_happened(operation, result, status)) {
        struct vpmt_call *call = log_draft();
        *call = operation->slot->call;
        if (operation->kind == VPMT_CALL_RECEIVE && status)
            read_status(&call->event, operation->peers, status);
        if (operation->kind != VPMT_CALL_COLLECTIVE)
            count_message(operation, &call->event);
        thread.is_named |= !(call->event.what & VPMT_CALL_NONBLOCKING);
        log_commit();
    }
    if (operation->is_persistent)
        deactivate(operation);
    else
        operation_free(operation);
}

void operation_free(struct operation *operation)
{
    if (!operation)
        return;
    deactivate(operation);
    operation->next_free = free_operations;
    free_operations = operation;
}
