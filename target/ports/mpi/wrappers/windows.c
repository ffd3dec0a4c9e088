#include "windows.h"

#include "messages.h"

/* An MPI may wait for a post as the epoch starts, at an access, or as it is completed. Only the
 * last of those takes the signal. */
static void add_early_wait(struct call *call, const struct communicator *window, uint32_t target)
{
    struct operation *operation =
        operation_new(VPMT_CALL_AWAIT, window, target, VPMT_WINDOW_POSTED);
    if (operation)
        operation->keeps_serial = true;
    operation_add(call, operation);
}

static void add_for_each(struct call *call, const struct communicator *window,
                         const struct group *peers, enum vpmt_call_kind kind, enum vpmt_signal tag)
{
    for (uint32_t i = 0; peers && i < peers->count; i++)
        operation_add(call, operation_new(kind, window, peers->ranks[i], tag));
}

void plan_post(struct call *call, struct communicator *window, MPI_Group origins)
{
    if (!window)
        return;
    window->origins = group_of(origins);
    add_for_each(call, window, window->origins, VPMT_CALL_SIGNAL, VPMT_WINDOW_POSTED);
}

void plan_start(struct call *call, struct communicator *window, MPI_Group targets)
{
    if (!window)
        return;
    window->targets = group_of(targets);
    for (uint32_t i = 0; window->targets && i < window->targets->count; i++)
        add_early_wait(call, window, window->targets->ranks[i]);
}

void plan_complete(struct call *call, struct communicator *window)
{
    if (!window)
        return;
    add_for_each(call, window, window->targets, VPMT_CALL_SIGNAL, VPMT_WINDOW_COMPLETED);
    add_for_each(call, window, window->targets, VPMT_CALL_AWAIT, VPMT_WINDOW_POSTED);
    window->targets = NULL;
}

void plan_window_wait(struct call *call, struct communicator *window)
{
    if (!window)
        return;
    add_for_each(call, window, window->origins, VPMT_CALL_AWAIT, VPMT_WINDOW_COMPLETED);
    window->origins = NULL;
}

void end_window_test(struct call *call, struct communicator *window, bool is_complete)
{
    call->has_found = is_complete;
    if (is_complete)
        plan_window_wait(call, window);
    for (uint32_t i = 0; window && window->origins && i < window->origins->count; i++)
        await_by_polling(call, operation_new(VPMT_CALL_AWAIT, window, window->origins->ranks[i],
                                             VPMT_WINDOW_COMPLETED));
}

/* The link to it in the list; to NULL if there is none. */
static struct operation **find_lock(struct operation **first, uint32_t target)
{
    while (*first && (*first)->slot->call.event.peer != target)
        first = &(*first)->next;
    return first;
}

void plan_access(struct call *call, const struct communicator *window, int target, uint32_t flags)
{
    if (!window || target == MPI_PROC_NULL)
        return;
    const uint32_t peer = world_rank(window->peers, target);
    if (window->targets && peer != VPMT_NO_PEER) {
        add_early_wait(call, window, peer);
        return;
    }
    const struct operation *lock = *find_lock(&(struct operation *){window->locks}, peer);
    flags |= lock ? lock->slot->call.event.tag & VPMT_ACCESS_EXCLUSIVE : 0;
    operation_add(call, operation_new(VPMT_CALL_ACCESS, window, peer, flags));
}

void plan_lock(struct call *call, const struct communicator *window, int target, bool is_exclusive)
{
    plan_access(call, window, target,
                VPMT_ACCESS_LOCKS | (is_exclusive ? VPMT_ACCESS_EXCLUSIVE : 0));
}

void hold_lock(const struct call *call, struct communicator *window)
{
    if (!window || !call->operations)
        return;
    const struct vpmt_event *taken = &call->operations->slot->call.event;
    struct operation *lock =
        operation_new(VPMT_CALL_ACCESS, window, taken->peer,
                      VPMT_ACCESS_HOLDS | (taken->tag & VPMT_ACCESS_EXCLUSIVE));
    if (!lock)
        return;
    operation_begin(call, lock, VPMT_CALL_NONBLOCKING);
    lock->next = window->locks;
    window->locks = lock;
}

void release_lock(struct communicator *window, int target)
{
    if (!window || target == MPI_PROC_NULL)
        return;
    struct operation **link = find_lock(&window->locks, world_rank(window->peers, target));
    struct operation *lock = *link;
    if (lock) {
        *link = lock->next;
        lock->next = NULL;
        operations_free(lock);
    }
}
