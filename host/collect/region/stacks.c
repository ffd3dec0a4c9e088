#include "host/collect/region/stacks.h"

#include <string.h>

const struct raw_stack *raw_stacks_find(const struct raw_stacks *stacks, uint32_t address)
{
    /* The main stack comes last, since its bounds may be all of RAM. */
    for (const struct raw_stack *stack = stacks->items + MOST_STACKS; stack-- != stacks->items;)
        if (stack->pointer <= address && address < stack->top)
            return stack;
    return NULL;
}

static bool is_sealed(const void *record, size_t size)
{
    const uint32_t count = (uint32_t)(size / 4 - 1);
    return ((const uint32_t *)record)[count] == vpmt_sum(record, count);
}

static struct part find_kept(const struct region *region, const struct region_stacks *stacks)
{
    const struct region_header *header = &region->header;
    const struct vpmt_snapshot *snapshot = (const void *)(region->bytes + stacks->copies.offset);
    const uint32_t start = stacks->copies.offset + stacks->copies.size, end = snapshot->end;
    const uint32_t stamp = vpmt_snapshot_stamp(header->first_logs[VPMT_PROCESSOR_LOG].salt,
                                               (uint32_t)header->frozen_at);
    return header->frozen && snapshot->stamp == stamp && end % 4 == 0 && end >= start &&
                   end <= stacks->head.layout.end
               ? (struct part){start, end - start}
               : (struct part){0, 0};
}

bool region_read_stacks(const struct region *region, struct region_stacks *stacks)
{
    const struct region_header *header = &region->header;
    struct vpmt_stacks *head = &stacks->head;
    const struct vpmt_stack_layout *layout = &head->layout;
    if (!region_holds(header, header->stacks, sizeof *head))
        return false;
    memcpy(head, region->bytes + header->stacks, sizeof *head);
    if (!is_sealed(&head->kernel, sizeof head->kernel))
        head->kernel = (struct vpmt_stack_kernel){0};
    if (!is_sealed(layout, sizeof *layout) || layout->capacity - 1 >= MOST_STACKS)
        return false;
    stacks->table = (struct part){header->stacks + (uint32_t)sizeof *head,
                                  layout->capacity * (uint32_t)sizeof(struct vpmt_stack)};
    stacks->copies = (struct part){layout->snapshot,
                                   (uint32_t)(sizeof(struct vpmt_snapshot) +
                                              layout->capacity * sizeof(struct vpmt_stack_copy))};
    if (!region_holds(header, stacks->table.offset, stacks->table.size) ||
        layout->end < (uint64_t)layout->snapshot + stacks->copies.size ||
        !region_holds(header, layout->snapshot, layout->end - layout->snapshot))
        return false;
    stacks->kept = find_kept(region, stacks);
    return true;
}

struct vpmt_stack region_stack(const struct region *region, const struct region_stacks *stacks,
                               uint32_t number)
{
    struct vpmt_stack stack = {0};
    if (number < stacks->head.layout.capacity)
        memcpy(&stack, region->bytes + stacks->table.offset + number * sizeof stack, sizeof stack);
    return is_sealed(&stack, sizeof stack) ? stack : (struct vpmt_stack){0};
}

static struct vpmt_stack_copy copy_of(const struct region *region,
                                      const struct region_stacks *stacks, uint32_t number)
{
    const uint8_t *copies = region->bytes + stacks->copies.offset + sizeof(struct vpmt_snapshot);
    return ((const struct vpmt_stack_copy *)copies)[number];
}

static struct raw_stack decode_copy(const struct region *region, struct vpmt_stack_copy copy)
{
    if (!region_holds(&region->header, copy.offset, copy.kept) || copy.kept > copy.size ||
        (copy.kept | copy.size) % 4 != 0 || copy.size > UINT32_MAX - copy.pointer)
        return (struct raw_stack){0};
    return (struct raw_stack){copy.pointer, copy.pointer + copy.size, region->bytes + copy.offset,
                              copy.kept,
                              copy.kept < copy.size ? "the rest of the stack was not kept" : NULL};
}

static struct raw_core decode_core(const struct vpmt_registers *stored, uint32_t chip)
{
    /* DWARF's numbers for the pointer, the link and the frame pointers. */
    static const uint8_t numbers[][4] = {{13, 14, 7, 11}, {2, 1, 8, 0}};
    const uint32_t values[] = {stored->sp, stored->link, stored->frame_pointers[0],
                               stored->frame_pointers[1]};
    const bool is_riscv = chip == VPMT_CHIP_RISCV;
    struct raw_core core = {{.pc = stored->pc}, stored->task_sp, stored->exception, is_riscv};
    for (size_t i = 0; stored->pc && i < COUNT_OF(values); i++)
        registers_set(&core.registers, numbers[is_riscv][i], values[i]);
    return core;
}

bool region_read_snapshot(const struct region *region, struct raw_stacks *stacks)
{
    struct region_stacks stored;
    if (!region_read_stacks(region, &stored) || !stored.kept.offset)
        return false;
    const struct vpmt_snapshot *snapshot = (const void *)(region->bytes + stored.copies.offset);
    const uint32_t count = stored.head.layout.capacity;
    if (snapshot->running >= count ||
        snapshot->hash !=
            vpmt_hash_words(&snapshot->stamp, (stored.copies.size + stored.kept.size) / 4 - 1))
        return false;
    *stacks = (struct raw_stacks){decode_core(&snapshot->registers, stored.head.layout.chip),
                                  .running = snapshot->running};
    memcpy(stacks->saved, stored.head.kernel.saved, sizeof stacks->saved);
    for (uint32_t number = 0; number < count; number++)
        stacks->items[number] = decode_copy(region, copy_of(region, &stored, number));
    return true;
}

uint32_t region_stack_room(const struct raw_stack *stack)
{
    const uint32_t size = stack->top - stack->pointer;
    return stack->size < size && size <= MOST_STACK_BYTES ? size : 0;
}

void region_complete_stack(const struct region *region, struct raw_stacks *stacks, uint32_t number,
                           uint8_t *bytes)
{
    struct raw_stack *stack = &stacks->items[number];
    const uint32_t size = region_stack_room(stack);
    struct region_stacks stored;
    if (!region_read_stacks(region, &stored) ||
        copy_of(region, &stored, number).rest_hash !=
            vpmt_hash_words(bytes + stack->size, (size - stack->size) / 4)) {
        stack->lack = "the rest of the stack has changed since the log was frozen";
        return;
    }
    *stack = (struct raw_stack){stack->pointer, stack->top,
                                memcpy(bytes, stack->bytes, stack->size), size, NULL};
}

struct part region_snapshot_room(const struct region *region)
{
    struct region_stacks stored;
    const struct vpmt_stack_layout *layout = &stored.head.layout;
    return region_read_stacks(region, &stored)
               ? (struct part){layout->snapshot, (layout->end - layout->snapshot) & ~3U}
               : (struct part){0, 0};
}
