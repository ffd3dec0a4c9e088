#include "host/trace/file/bytes.h"

#include <stdlib.h>

int64_t get_signed(struct input *input)
{
    const uint64_t zigzag = get_varint(input);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

uint32_t get_id(struct input *input)
{
    return (uint32_t)get_bounded(input, UINT32_MAX) - ID_BIAS;
}

float get_float(struct input *input)
{
    const struct input bytes = get_bytes(input, sizeof(float));
    const uint32_t bits = (uint32_t)load_fixed(bytes.next, input_left(&bytes));
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

struct input get_bytes(struct input *input, uint64_t size)
{
    if (size > input_left(input))
        size = input_fail(input);
    input->next += size;
    return (struct input){input->next - size, input->next, input->failed};
}

struct input get_sized(struct input *input)
{
    return get_bytes(input, get_varint(input));
}

uint32_t get_name(struct input *input, struct names *names)
{
    const struct input bytes = get_sized(input);
    char *text = strndup(input_left(&bytes) ? (const char *)bytes.next : "", input_left(&bytes));
    const uint32_t number = text ? names_add(names, text) : 0;
    names->failed |= !text;
    free(text);
    return number;
}

void put_varint(struct buffer *buffer, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_SIZE];
    buffer_add(buffer, bytes, (size_t)(store_varint(bytes, value) - bytes));
}

void put_signed(struct buffer *buffer, int64_t value)
{
    put_varint(buffer, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

static void put_fixed(struct buffer *buffer, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    store_fixed(bytes, value, size);
    buffer_add(buffer, bytes, size);
}

void put_float(struct buffer *buffer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_fixed(buffer, bits, sizeof bits);
}

void put_text(struct buffer *buffer, const char *text)
{
    const size_t size = strnlen(text, TEXT_MAX_SIZE);
    put_varint(buffer, size);
    buffer_add(buffer, text, size);
}

void put_id(struct buffer *buffer, uint32_t id)
{
    put_varint(buffer, id + ID_BIAS);
}

void put_record(struct buffer *buffer, struct buffer *fields)
{
    put_varint(buffer, fields->size);
    buffer_add(buffer, fields->data, fields->size);
    buffer->failed |= fields->failed;
    buffer_clear(fields);
}
