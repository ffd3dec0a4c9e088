/* What library calls cost, in cycles. The figures are round ones for a small 32-bit processor with
 * floating point: they are the same in every run, but model no real library. */
#ifndef SIM_NATIVE_COSTS_H
#define SIM_NATIVE_COSTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COST_OF_A_CALL 8U

/* Copied, filled or compared, a word at a time. */
static inline uint64_t cost_of_bytes(size_t count)
{
    return count / 4;
}

/* Scanned a character at a time. */
static inline uint64_t cost_of_text(size_t count)
{
    return count;
}

/* Read from a stream or written to one, without formatting. */
static inline uint64_t cost_of_stream(size_t count)
{
    return 32 + cost_of_text(count);
}

/* `count` is what printf gave. */
static inline uint64_t cost_of_printing(int count)
{
    return 100 + 20 * (uint64_t)(count > 0 ? count : 0);
}

/* For a function that always does much the same work. Negative if its cost is not known. */
int cost_by_name(const char *name);

/* Whether the name is in a space-separated list. */
bool name_is_among(const char *name, const char *list);

#endif
