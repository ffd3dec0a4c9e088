#include "sim/transputer/memory.h"

#include "base/units.h"

#define CYCLES_PER_WORD 2
#define CYCLES_PER_ROW 23

static void warn_of_address(struct cpu *cpu, uint32_t address)
{
    if (!cpu->has_bad_address && cpu->state == CPU_RUNNING)
        warn(cpu->warnings,
             "%s used address #%08X, which is outside its %s; unless that is a device, give the "
             "node more memory in the description",
             cpu->name, address, format_size(cpu->size).text);
    cpu->has_bad_address |= cpu->state == CPU_RUNNING;
}

uint32_t load_outside(struct cpu *cpu, uint32_t address)
{
    uint32_t word = 0;
    if (!cpu->subsystem || !cpu->use_port(cpu->subsystem, address, &word, false))
        warn_of_address(cpu, address);
    return word;
}

void store_outside(struct cpu *cpu, uint32_t address, uint32_t word)
{
    if (cpu->subsystem ? !cpu->use_port(cpu->subsystem, address, &word, true)
                       : !cpu->may_try_port || address > VPMT_T_SUBSYSTEM_ANALYSE)
        warn_of_address(cpu, address);
}

static bool fits(struct cpu *cpu, uint64_t size)
{
    if (size > cpu->size)
        cpu_halt(cpu, "a block move is larger than the memory");
    return size <= cpu->size;
}

void memory_move(struct cpu *cpu, uint32_t to, uint32_t from, uint32_t size)
{
    if (!fits(cpu, size))
        return;
    cpu->cycles += CYCLES_PER_WORD * ((size + 3) / 4);
    if (is_memory(cpu, to, size) && is_memory(cpu, from, size))
        memmove(memory_at(cpu, to), memory_at(cpu, from), size);
    else
        for (uint32_t i = 0; i < size; i++)
            store_byte(cpu, to + i, load_byte(cpu, from + i));
}

static void move_rows(struct cpu *cpu, uint32_t operation)
{
    const struct flags *block = &cpu->flags;
    const uint32_t width = cpu->r.a;
    if (!fits(cpu, (uint64_t)MAX(width, 1) * block->rows))
        return;
    for (uint32_t row = 0; row < block->rows; row++) {
        cpu->cycles += CYCLES_PER_ROW + CYCLES_PER_WORD * ((width + 3) / 4);
        for (uint32_t i = 0; i < width; i++) {
            const uint8_t byte = load_byte(cpu, cpu->r.c + row * block->source_stride + i);
            if (operation != (byte ? VPMT_T_MOVE2DZERO : VPMT_T_MOVE2DNONZERO))
                store_byte(cpu, cpu->r.b + row * block->target_stride + i, byte);
        }
    }
}

bool memory_operate(struct cpu *cpu, uint32_t operation)
{
    switch (operation) {
    case VPMT_T_MOVE:
        memory_move(cpu, cpu->r.b, cpu->r.c, cpu->r.a);
        return true;
    case VPMT_T_MOVE2DINIT:
        cpu->flags.rows = cpu->r.a;
        cpu->flags.target_stride = cpu->r.b;
        cpu->flags.source_stride = cpu->r.c;
        return true;
    case VPMT_T_MOVE2DALL:
    case VPMT_T_MOVE2DNONZERO:
    case VPMT_T_MOVE2DZERO:
        move_rows(cpu, operation);
        return true;
    default:
        return false;
    }
}
