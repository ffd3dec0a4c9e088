/* A transputer's memory. Outside it, all but the subsystem port reads as 0, with one warning. */
#ifndef SIM_TRANSPUTER_MEMORY_H
#define SIM_TRANSPUTER_MEMORY_H

#include "sim/transputer/cpu.h"

#include <endian.h>
#include <string.h>

uint32_t load_outside(struct cpu *cpu, uint32_t address);
void store_outside(struct cpu *cpu, uint32_t address, uint32_t word);

static inline bool is_memory(const struct cpu *cpu, uint32_t address, uint32_t size)
{
    return (uint64_t)(address ^ SIGN_BIT) + size <= cpu->size;
}

static inline uint8_t *memory_at(const struct cpu *cpu, uint32_t address)
{
    return cpu->memory + (address ^ SIGN_BIT);
}

static inline uint32_t word_of(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static inline uint32_t load(struct cpu *cpu, uint32_t address)
{
    const uint32_t offset = (address ^ SIGN_BIT) & ~3U;
    return offset < cpu->size ? word_of(cpu->memory + offset) : load_outside(cpu, address & ~3U);
}

static inline void store(struct cpu *cpu, uint32_t address, uint32_t word)
{
    const uint32_t offset = (address ^ SIGN_BIT) & ~3U;
    if (offset < cpu->size)
        memcpy(cpu->memory + offset, &(uint32_t){htole32(word)}, sizeof word);
    else
        store_outside(cpu, address & ~3U, word);
}

static inline uint8_t load_byte(struct cpu *cpu, uint32_t address)
{
    return (uint8_t)(load(cpu, address) >> 8 * (address & 3));
}

static inline void store_byte(struct cpu *cpu, uint32_t address, uint8_t byte)
{
    if ((address ^ SIGN_BIT) < cpu->size)
        cpu->memory[address ^ SIGN_BIT] = byte;
    else
        store_outside(cpu, address & ~3U, (uint32_t)byte << 8 * (address & 3));
}

/* Also counts the move's cycles. */
void memory_move(struct cpu *cpu, uint32_t to, uint32_t from, uint32_t size);

/* False unless the operation is one of the block moves. */
bool memory_operate(struct cpu *cpu, uint32_t operation);

#endif
