/* Reads the numbers of unwind tables. Past the end, each gives 0. */
#ifndef VPMT_MPI_BYTES_H
#define VPMT_MPI_BYTES_H

#include <stdbool.h>
#include <stdint.h>

struct bytes {
    const uint8_t *at, *end;
};

static inline uint8_t take_byte(struct bytes *bytes)
{
    return bytes->at < bytes->end ? *bytes->at++ : 0;
}

static inline uint64_t extend_sign(uint64_t value, unsigned bits)
{
    return bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

static inline uint64_t take_fixed(struct bytes *bytes, unsigned size, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)take_byte(bytes) << 8 * i;
    return is_signed ? extend_sign(value, 8 * size) : value;
}

static inline uint64_t take_leb(struct bytes *bytes, bool is_signed)
{
    uint64_t value = 0;
    unsigned bits = 0;
    for (uint8_t byte = 0x80; byte & 0x80 && bits < 64; bits += 7) {
        byte = take_byte(bytes);
        value |= (uint64_t)(byte & 0x7F) << bits;
    }
    return is_signed ? extend_sign(value, bits) : value;
}

/* None if there are not so many. */
static inline struct bytes take_bytes(struct bytes *bytes, uint64_t size)
{
    const uint8_t *start = bytes->at;
    const bool fits = size <= (uint64_t)(bytes->end - start);
    bytes->at = fits ? start + size : bytes->end;
    return (struct bytes){fits ? start : bytes->end, bytes->at};
}

#endif
