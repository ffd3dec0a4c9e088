#include "host/collect/sources/gdb/stacks.h"

#include "host/collect/sources/gdb/registers.h"

#include <string.h>

/* A piece never crosses the end of RAM, where reading is refused. */
enum { PIECE = 256, MOST_WITHOUT_BOUNDS = 16 << 10 };

struct reading {
    struct gdb *gdb;
    struct raw_regions *raw;
    const struct region *region;
    struct region_stacks table; /* with a capacity of 0 if there is none */
    struct raw_stacks *stacks;
};

/* Gives how many of the bytes it could read. */
static uint32_t read_bytes(struct gdb *gdb, uint32_t address, uint8_t *bytes, uint32_t size)
{
    struct error ignored;
    uint32_t done = 0;
    for (uint32_t piece; done < size; done += piece) {
        piece = MIN(size - done, PIECE - (address + done) % PIECE);
        if (gdb->is_lost || !gdb_read_steady(gdb, address + done, bytes + done, piece, &ignored))
            break;
    }
    return done;
}

static uint32_t read_word(struct gdb *gdb, uint32_t address)
{
    uint32_t word;
    return address && read_bytes(gdb, address, (uint8_t *)&word, sizeof word) == sizeof word ? word
                                                                                             : 0;
}

static void complete_snapshot(const struct reading *reading)
{
    for (uint32_t number = 0; number < MOST_STACKS; number++) {
        const struct raw_stack *stack = &reading->stacks->items[number];
        const uint32_t room = region_stack_room(stack), rest = room - stack->size;
        uint8_t *bytes = room ? raw_regions_allocate(reading->raw, room) : NULL;
        if (bytes && read_bytes(reading->gdb, stack->pointer + stack->size, bytes + stack->size,
                                rest) == rest)
            region_complete_stack(reading->region, reading->stacks, number, bytes);
    }
}

static void read_stack(const struct reading *reading, uint32_t number, uint32_t pointer,
                       uint32_t top)
{
    const uint32_t room = MIN(top - pointer, MOST_STACK_BYTES);
    uint8_t *bytes = raw_regions_allocate(reading->raw, MAX(room, 1));
    const uint32_t size = bytes ? read_bytes(reading->gdb, pointer, bytes, room) : 0;
    reading->stacks->items[number] =
        (struct raw_stack){pointer, top, bytes, size,
                           size < top - pointer ? "the rest of the stack could not be read" : NULL};
}

static struct vpmt_stack bounds_of(const struct reading *reading, uint32_t number)
{
    return region_stack(reading->region, &reading->table, number);
}

static bool holds(struct vpmt_stack bounds, uint32_t pointer)
{
    return bounds.bottom <= pointer && pointer < bounds.top;
}

/* MOST_STACKS if none does. The main one comes last, since its bounds may be all of RAM. */
static uint32_t find_holder(const struct reading *reading, uint32_t pointer)
{
    for (uint32_t number = reading->table.head.layout.capacity; number-- > 0;)
        if (holds(bounds_of(reading, number), pointer))
            return number;
    return MOST_STACKS;
}

/* VPMT_MAIN_STACK if all are switched out. */
static uint32_t find_current(const struct reading *reading)
{
    const struct vpmt_stack_kernel *kernel = &reading->table.head.kernel;
    const uint32_t current = read_word(reading->gdb, kernel->current_at);
    for (uint32_t number = 1; current && number < reading->table.head.layout.capacity; number++)
        if (bounds_of(reading, number).pointer_at == current + kernel->pointer_offset)
            return number;
    return VPMT_MAIN_STACK;
}

/* One that the firmware did not give takes a number that no task is likely to have. */
static void read_in_use(const struct reading *reading, uint32_t pointer, uint32_t spare)
{
    const uint32_t holder = find_holder(reading, pointer);
    if (!pointer || pointer > UINT32_MAX - MOST_WITHOUT_BOUNDS ||
        raw_stacks_find(reading->stacks, pointer))
        return;
    if (holder < MOST_STACKS) {
        if (!reading->stacks->items[holder].top)
            read_stack(reading, holder, pointer, bounds_of(reading, holder).top);
        return;
    }
    read_stack(reading, spare, pointer, pointer + MOST_WITHOUT_BOUNDS);
    reading->stacks->items[spare].lack =
        "the firmware did not give this stack's bounds, and no more "
        "of it was read";
}

/* In the middle of a switch, the stack pointer tells better than the kernel which task runs. */
static void read_running(const struct reading *reading, uint32_t pointer)
{
    struct raw_stacks *stacks = reading->stacks;
    const uint32_t own = find_holder(reading, pointer) % MOST_STACKS;
    read_in_use(reading, pointer, MOST_STACKS - 1);
    stacks->running = own;
    if (own != VPMT_MAIN_STACK)
        return;
    if (!stacks->core.task_pointer)
        stacks->core.task_pointer =
            read_word(reading->gdb, bounds_of(reading, VPMT_MAIN_STACK).pointer_at);
    const uint32_t interrupted = find_holder(reading, stacks->core.task_pointer) % MOST_STACKS;
    stacks->running = find_current(reading);
    if (stacks->running && interrupted)
        stacks->running = interrupted;
    if (stacks->running || !interrupted)
        read_in_use(reading, stacks->core.task_pointer, MOST_STACKS - 2);
}

static void read_switched_out(const struct reading *reading, uint32_t number)
{
    const struct vpmt_stack bounds = bounds_of(reading, number);
    const uint32_t pointer = read_word(reading->gdb, bounds.pointer_at);
    if (number != reading->stacks->running && holds(bounds, pointer))
        read_stack(reading, number, pointer, bounds.top);
}

static void read_live(struct reading *reading)
{
    struct raw_stacks *stacks = reading->stacks;
    if (!region_read_stacks(reading->region, &reading->table))
        reading->table = (struct region_stacks){0};
    stacks->is_live = true;
    memcpy(stacks->saved, reading->table.head.kernel.saved, sizeof stacks->saved);
    read_running(reading, registers_read_core(reading->gdb, &stacks->core));
    for (uint32_t number = 1;
         !reading->region->header.frozen && number < reading->table.head.layout.capacity; number++)
        read_switched_out(reading, number);
}

void stacks_read(struct gdb *gdb, struct raw_regions *raw, struct region *region)
{
    struct reading reading = {gdb, raw, region,
                              .stacks = (void *)raw_regions_allocate(raw, sizeof *reading.stacks)};
    const struct region_header *header = &region->header;
    if (!reading.stacks)
        return;
    if (region_read_snapshot(region, reading.stacks))
        complete_snapshot(&reading);
    else if (!header->frozen || header->status == VPMT_HALTED) /* or it has gone on since */
        read_live(&reading);
    else
        return;
    region->raw_stacks = reading.stacks;
}
