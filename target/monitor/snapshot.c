/* Copies the innermost part of each stack into the region, and reads the rest for the agent. This
 * may run after a fault, so it follows no pointer that it has not checked. */
#include "registers.h"
#include "stacks_internal.h"

static const volatile uint32_t *memory_at(uint32_t address)
{
    return (const volatile uint32_t *)(uintptr_t)address;
}

static struct vpmt_snapshot *snapshot_of(vpmt_monitor *monitor, const struct vpmt_stacks *stacks)
{
    return vpmt_draft(monitor, stacks->layout.snapshot);
}

static struct vpmt_stack_copy *copy_at(struct vpmt_snapshot *snapshot, uint32_t number)
{
    return (struct vpmt_stack_copy *)(snapshot + 1) + number;
}

static uint32_t stamp_of(vpmt_monitor *monitor)
{
    return vpmt_snapshot_stamp(monitor->processor.log.layout.salt, monitor->frozen_at.low);
}

static int is_given(const struct vpmt_stack *stack)
{
    return stack->top && stack->check == vpmt_sum_of(stack, sizeof *stack / 4 - 1);
}

static int holds(const struct vpmt_stack *stack, uint32_t pointer)
{
    return pointer % 4 == 0 && pointer >= stack->bottom && pointer < stack->top && is_given(stack);
}

/* The word at its `pointer_at`, or 0. */
static uint32_t saved_pointer(const struct vpmt_stack *stack)
{
    return stack->pointer_at && is_given(stack) ? *memory_at(stack->pointer_at) : 0;
}

/* ---- Which part of each stack is in use ---- */

static void note_pointer(struct vpmt_stacks *stacks, struct vpmt_snapshot *snapshot,
                         uint32_t number, uint32_t pointer)
{
    const struct vpmt_stack *stack = vpmt_stack_at(stacks, number);
    if (holds(stack, pointer)) {
        copy_at(snapshot, number)->pointer = pointer;
        copy_at(snapshot, number)->size = stack->top - pointer;
    }
}

/* A task is not switched out, whatever the kernel says, if the processor is on its stack: the two
 * differ during a switch, and after an overflow. An idle kernel may leave task_sp anywhere. */
static void find_tasks(struct vpmt_stacks *stacks, struct vpmt_snapshot *snapshot, int wants_all)
{
    const struct vpmt_stack_kernel *kernel = &stacks->kernel;
    if (!kernel->current_at || kernel->check != vpmt_sum_of(kernel, sizeof *kernel / 4 - 1))
        return;
    const struct vpmt_registers *registers = &snapshot->registers;
    const uint32_t current = *memory_at(kernel->current_at);
    for (uint32_t number = 1; number < stacks->layout.capacity; number++) {
        const struct vpmt_stack *stack = vpmt_stack_at(stacks, number);
        const uint32_t live = holds(stack, registers->sp) ? registers->sp : registers->task_sp;
        if (current && stack->top && stack->pointer_at == current + kernel->pointer_offset) {
            snapshot->running = number;
            note_pointer(stacks, snapshot, number, live);
        } else if (wants_all && !(current && holds(stack, live))) {
            note_pointer(stacks, snapshot, number, saved_pointer(stack));
        }
    }
}

/* ---- Sharing the room ---- */

struct pool {
    uint32_t left;           /* bytes */
    uint32_t wanted, claims; /* by the stacks that have had no turn yet */
};

/* A stack gets what the others leave, and at least that part of the room. */
static void keep(vpmt_monitor *monitor, struct vpmt_snapshot *snapshot, uint32_t number,
                 struct pool *pool, uint32_t parts)
{
    struct vpmt_stack_copy *copy = copy_at(snapshot, number);
    if (!copy->size || copy->offset)
        return;
    pool->wanted -= copy->size;
    pool->claims--;
    const uint32_t fair = pool->left / 4 / parts * 4;
    const uint32_t share = pool->wanted < pool->left - fair ? pool->left - pool->wanted : fair;
    copy->offset = snapshot->end;
    copy->kept = copy->size < share ? copy->size : share;
    copy->rest_hash =
        vpmt_hash_words(memory_at(copy->pointer + copy->kept), (copy->size - copy->kept) / 4);
    vpmt_copy_words(vpmt_at(monitor, copy->offset), memory_at(copy->pointer), copy->kept / 4);
    snapshot->end += copy->kept;
    pool->left -= copy->kept;
}

/* The running code comes first, since its frames will not stay for the agent to serve. */
static void keep_all(vpmt_monitor *monitor, const struct vpmt_stack_layout *layout,
                     struct vpmt_snapshot *snapshot)
{
    struct pool pool = {layout->end - snapshot->end, 0, 0};
    for (uint32_t number = 0; number < layout->capacity; number++) {
        pool.wanted += copy_at(snapshot, number)->size;
        pool.claims += copy_at(snapshot, number)->size != 0;
    }
    keep(monitor, snapshot, VPMT_MAIN_STACK, &pool, 2);
    keep(monitor, snapshot, snapshot->running, &pool, 2);
    for (uint32_t number = 1; number < layout->capacity; number++)
        keep(monitor, snapshot, number, &pool, pool.claims);
}

/* ---- The snapshot ---- */

static struct vpmt_snapshot *begin(vpmt_monitor *monitor, const struct vpmt_stacks *stacks)
{
    struct vpmt_snapshot *snapshot = snapshot_of(monitor, stacks);
    const uint32_t end =
        stacks->layout.snapshot +
        (uint32_t)(sizeof *snapshot + stacks->layout.capacity * sizeof(struct vpmt_stack_copy));
    vpmt_clear(monitor, stacks->layout.snapshot + (uint32_t)sizeof snapshot->hash, end);
    snapshot->end = end;
    return snapshot;
}

static void finish(vpmt_monitor *monitor, const struct vpmt_stacks *stacks)
{
    struct vpmt_snapshot *snapshot = snapshot_of(monitor, stacks);
    keep_all(monitor, &stacks->layout, snapshot);
    const uint32_t stamp = stamp_of(monitor);
    const uint32_t words = (snapshot->end - stacks->layout.snapshot) / 4 - 2;
    snapshot->hash = vpmt_hash_on(vpmt_hash_words(&stamp, 1), &snapshot->end, words);
    vpmt_fence();
    snapshot->stamp = stamp;
}

void vpmt_take_snapshot(vpmt_monitor *monitor, int was_frozen, uint32_t saved)
{
    struct vpmt_stacks *stacks = vpmt_find_stacks(monitor);
    if (!stacks) {
        vpmt_port_unlock(saved);
        return;
    }
    struct vpmt_snapshot *snapshot = begin(monitor, stacks);
    struct vpmt_registers *registers = &snapshot->registers;
    vpmt_read_registers(registers);
    /* No task runs until a handler has ended, so other interrupts need not wait. */
    const int is_in_handler = VPMT_THIS_CHIP == VPMT_CHIP_CORTEX_M && registers->exception;
    if (is_in_handler)
        vpmt_port_unlock(saved);
    const struct vpmt_stack *main_stack = vpmt_stack_at(stacks, VPMT_MAIN_STACK);
    if (VPMT_THIS_CHIP != VPMT_CHIP_CORTEX_M && holds(main_stack, registers->sp))
        registers->task_sp = saved_pointer(main_stack);
    find_tasks(stacks, snapshot, !was_frozen);
    /* The main stack's bottom may be a guess, and take in those of tasks. */
    if (registers->sp != registers->task_sp &&
        registers->sp != copy_at(snapshot, snapshot->running)->pointer)
        note_pointer(stacks, snapshot, VPMT_MAIN_STACK, registers->sp);
    finish(monitor, stacks);
    if (!is_in_handler)
        vpmt_port_unlock(saved);
    vpmt_fence(); /* or the last call might take this function's frame */
}

void vpmt_take_snapshot_after_reset(vpmt_monitor *monitor)
{
    struct vpmt_stacks *stacks = vpmt_find_stacks(monitor);
    if (snapshot_of(monitor, stacks)->stamp != stamp_of(monitor)) {
        find_tasks(stacks, begin(monitor, stacks), 1);
        finish(monitor, stacks);
    }
}

int vpmt_read_stack(vpmt_monitor *monitor, uint32_t number, uint32_t offset, uint8_t *bytes,
                    uint32_t count)
{
    struct vpmt_stacks *stacks = vpmt_find_stacks(monitor);
    if (!stacks || number >= stacks->layout.capacity || !monitor->frozen ||
        snapshot_of(monitor, stacks)->stamp != stamp_of(monitor))
        return 0;
    const struct vpmt_stack *stack = vpmt_stack_at(stacks, number);
    const struct vpmt_stack_copy *copy = copy_at(snapshot_of(monitor, stacks), number);
    if (!holds(stack, copy->pointer) || copy->size != stack->top - copy->pointer ||
        offset > copy->size || count > copy->size - offset)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        bytes[i] = ((const volatile uint8_t *)memory_at(copy->pointer))[offset + i];
    return 1;
}
