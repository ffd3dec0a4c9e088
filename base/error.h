/* Errors and warnings. A function that fails returns false, and names the cause and the remedy. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct error {
    char text[2048];
};

void error_format(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Adds what errno means, and what to do about it. */
void error_format_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Each is false, for `return fail(...)`. They are macros so that static analysis sees that. */
#define fail(error, ...) (error_format(error, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_format_errno(error, __VA_ARGS__), false)
#define fail_memory(error) fail(error, "out of memory; close other programs or use a smaller input")

/* Receives a library's warnings. */
struct warnings {
    void (*say)(void *context, const char *text);
    void *context;
};

/* `warnings` may be NULL. */
void warn(const struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2);

#endif
