/* The numbers, texts and records of a .vpmt file. See docs/internals/file-format.md. */
#ifndef HOST_TRACE_FILE_BYTES_H
#define HOST_TRACE_FILE_BYTES_H

#include "base/buffer.h"
#include "base/names.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define VARINT_MAX_SIZE 10
#define TEXT_MAX_SIZE 65535
#define ID_BIAS 2U /* wraps NET_HOST to 0 and NET_NONE to 1 */

/* For what runs once a span. */
#define HOT_INLINE static inline __attribute__((always_inline))

/* Bytes that are not trusted. Failure sticks, and what is read after it is 0. */
struct input {
    const uint8_t *next, *end;
    bool failed;
};

static inline uint64_t load_fixed(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

/* Each store gives the address after what it stored. */
static inline uint8_t *store_fixed(uint8_t *bytes, uint64_t value, size_t size)
{
    for (; size > 0; size--, value >>= 8)
        *bytes++ = (uint8_t)value;
    return bytes;
}

/* There must be room for VARINT_MAX_SIZE bytes. */
HOT_INLINE uint8_t *store_varint(uint8_t *bytes, uint64_t value)
{
    if (value < 1U << 28) {
        const unsigned more_bytes = (31U - (unsigned)__builtin_clz((uint32_t)value | 1)) / 7;
        const uint32_t word =
            htole32((uint32_t)((value & 0x7F) | (value << 1 & 0x7F00) | (value << 2 & 0x7F0000) |
                               (value << 3 & 0x7F000000)) |
                    0x808080U >> (24 - 8 * more_bytes));
        memcpy(bytes, &word, sizeof word);
        return bytes + more_bytes + 1;
    }
    for (; value >= 0x80; value >>= 7)
        *bytes++ = (uint8_t)(value | 0x80);
    *bytes++ = (uint8_t)value;
    return bytes;
}

static inline struct input input_of(const struct buffer *buffer)
{
    const uint8_t *bytes = (const uint8_t *)buffer_text(buffer);
    return (struct input){bytes, bytes + buffer->size, false};
}

static inline uint64_t input_fail(struct input *input)
{
    input->next = input->end;
    input->failed = true;
    return 0;
}

static inline size_t input_left(const struct input *input)
{
    return (size_t)(input->end - input->next);
}

HOT_INLINE uint64_t get_varint(struct input *input)
{
    /* Nearly every span fits in four bytes, and these are read without a loop. */
    if (input_left(input) >= 4) {
        uint32_t word;
        memcpy(&word, input->next, sizeof word);
        word = le32toh(word);
        const uint32_t last_bytes = ~word & 0x80808080U;
        if (last_bytes) {
            const uint32_t own = word & (last_bytes ^ (last_bytes - 1));
            input->next += __builtin_ctz(last_bytes) / 8 + 1;
            return (own & 0x7F) | (own >> 1 & 0x3F80) | (own >> 2 & 0x1FC000) |
                   (own >> 3 & 0xFE00000);
        }
    }
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && input->next < input->end; shift += 7) {
        const uint64_t byte = *input->next++;
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    return input_fail(input);
}

/* A varint that must not exceed `most`. */
static inline uint64_t get_bounded(struct input *input, uint64_t most)
{
    const uint64_t value = get_varint(input);
    return value <= most ? value : input_fail(input);
}

int64_t get_signed(struct input *input);
uint32_t get_id(struct input *input);
float get_float(struct input *input);
struct input get_bytes(struct input *input, uint64_t size);

/* A size, and that many bytes: a record or a text. */
struct input get_sized(struct input *input);

/* A text, as its number among the names. */
uint32_t get_name(struct input *input, struct names *names);

void put_varint(struct buffer *buffer, uint64_t value);
void put_signed(struct buffer *buffer, int64_t value);
void put_float(struct buffer *buffer, float value);
void put_text(struct buffer *buffer, const char *text);

/* A number that may be NET_NONE or NET_HOST, which then take one byte. */
void put_id(struct buffer *buffer, uint32_t id);

/* Moves `fields` into `buffer`, after their size. */
void put_record(struct buffer *buffer, struct buffer *fields);

#endif
