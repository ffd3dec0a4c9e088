/* A region's section of stacks, and the registers and bytes that are unwound. Those are the
 * program's data, so they must go into no file. */
#ifndef HOST_COLLECT_REGION_STACKS_H
#define HOST_COLLECT_REGION_STACKS_H

#include "base/unwind.h"
#include "host/collect/region/region.h"

#include <vpmt/stack_table.h>

#define MOST_STACKS (VPMT_MOST_TASKS + 1)

/* No more of one stack is read from a node. */
#define MOST_STACK_BYTES (64U << 10)

struct raw_core {
    struct frame_registers registers; /* none is known if nothing ran */
    uint32_t task_pointer;            /* a Cortex-M's psp, or the pointer that a trap found; or 0 */
    uint32_t trap_pc;                 /* mepc */
    bool has_trap_pc;
};

/* It is all zeros if it is not known. */
struct raw_stack {
    uint32_t pointer, top;
    const uint8_t *bytes; /* from the pointer on */
    uint32_t size;
    const char *lack; /* why they end before the top; NULL if they do not */
};

struct raw_stacks {
    struct raw_core core;
    bool is_live;     /* it was read from the processor, and is no snapshot */
    uint32_t running; /* the task that was not switched out, or VPMT_MAIN_STACK */
    uint8_t saved[sizeof((struct vpmt_stack_kernel){0}.saved)];
    struct raw_stack items[MOST_STACKS];
};

/* The one that was in use at that address, or NULL. */
const struct raw_stack *raw_stacks_find(const struct raw_stacks *stacks, uint32_t address);

struct region_stacks {
    struct vpmt_stacks head; /* with a kernel of zeros if that fails its check */
    struct part table;
    struct part copies; /* the snapshot, as far as those */
    struct part kept;   /* the rest of it; empty if there is none, or its start is not at hand */
};

/* False if the region has no such section, or it is damaged. The region must hold its head. */
bool region_read_stacks(const struct region *region, struct region_stacks *stacks);

/* All zeros if it is not known. */
struct vpmt_stack region_stack(const struct region *region, const struct region_stacks *stacks,
                               uint32_t number);

/* Gives what the snapshot has kept. False if there is no sound one. */
bool region_read_snapshot(const struct region *region, struct raw_stacks *stacks);

/* How many bytes of a snapshot's stack are worth reading, with those that it has kept; or 0. */
uint32_t region_stack_room(const struct raw_stack *stack);

/* `bytes` has that room, with the node's memory in it after the bytes that were kept. The stack
 * takes it if the memory is as it was at the snapshot. */
void region_complete_stack(const struct region *region, struct raw_stacks *stacks, uint32_t number,
                           uint8_t *bytes);

/* The room of the snapshot, which a copy of the region that is stored must have blank. */
struct part region_snapshot_room(const struct region *region);

#endif
