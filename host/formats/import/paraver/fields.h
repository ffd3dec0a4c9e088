/* A record's numbers. Most of the time to read a trace goes here, so digits are taken by eights. */
#ifndef HOST_FORMATS_IMPORT_PARAVER_FIELDS_H
#define HOST_FORMATS_IMPORT_PARAVER_FIELDS_H

#include "host/trace/file/bytes.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The end of the digits, or NULL if there are none or they overflow 64 bits. It reads up to seven
 * bytes beyond that end. */
HOT_INLINE const char *scan_digits(const char *at, uint64_t *number)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ EACH_BYTE('0');
    if ((word & 0xFF) > 9)
        return NULL;
    const uint64_t others = ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
    const unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    word <<= 64 - 8 * count;
    word = word * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FFU; /* pairs of digits, then fours */
    word = word * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFFU;
    word = word * (UINT64_C(10000) << 32 | 1) >> 32;
    at += count;
    for (; !others && *at >= '0' && *at <= '9'; at++)
        if (__builtin_mul_overflow(word, 10, &word) ||
            __builtin_add_overflow(word, *at - '0', &word))
            return NULL;
    *number = word;
    return at;
}

static inline const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\x1A')
        at++;
    return at;
}

/* The ':' or '\n' after a number, or NULL. A negative number wraps round. */
HOT_INLINE const char *scan_field(const char *at, uint64_t *number)
{
    if (at[1] == ':' && *at >= '0' && *at <= '9') {
        *number = (uint64_t)(*at - '0');
        return at + 1;
    }
    const char *end = scan_digits(at, number);
    if (end && (*end == ':' || *end == '\n'))
        return end;
    at = skip_blanks(at);
    end = scan_digits(at + (*at == '-'), number);
    if (!end)
        return NULL;
    *number = *at == '-' ? 0 - *number : *number;
    end = skip_blanks(end);
    return *end == ':' || *end == '\n' ? end : NULL;
}

#endif
