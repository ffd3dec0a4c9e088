#include "base/buffer.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *buffer_room(struct buffer *buffer, size_t size)
{
    if (!buffer->failed && !array_make_room(buffer->data != NULL, &buffer->data, &buffer->capacity,
                                            buffer->size + size + 1, 1))
        buffer->failed = true;
    return buffer->failed ? NULL : buffer->data + buffer->size;
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    char *room = buffer_room(buffer, size);
    if (!room)
        return;
    if (size > 0)
        memcpy(room, data, size);
    room[size] = '\0';
    buffer->size += size;
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, arguments);
    buffer->failed |= length < 0;
    char *room = buffer_room(buffer, (size_t)length);
    if (room)
        buffer->size += (size_t)vsnprintf(room, (size_t)length + 1, format, again);
    va_end(again);
    va_end(arguments);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

char *string_printf(const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : string;
}
