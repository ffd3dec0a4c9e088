/* A growing buffer. `failed` stays set once memory runs out, so check it after the last
 * addition. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/error.h"

#include <stddef.h>

struct buffer {
    char *data; /* followed by a NUL; NULL until the first addition */
    size_t size, capacity;
    bool failed;
};

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/* Room for `size` more bytes and a NUL, or NULL. The caller adds what it used to `size`. */
char *buffer_room(struct buffer *buffer, size_t size);

/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);

void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* A new string for the caller to free, or NULL. */
char *string_printf(const char *format, ...) PRINTF_LIKE(1);

#endif
