/* A line that carries bytes both ways: a serial port, a TCP connection, or a simulated one. */
#ifndef HOST_COLLECT_SOURCES_LINE_H
#define HOST_COLLECT_SOURCES_LINE_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Times are ns, as `now` counts them. Reading and writing are false once the line is lost. */
struct byte_line {
    /* Waits for the first byte. *size is 0 if the deadline or a signal came before it. */
    bool (*read)(struct byte_line *line, void *bytes, size_t room, int64_t deadline, size_t *size,
                 struct error *error);
    bool (*write)(struct byte_line *line, const void *bytes, size_t size, struct error *error);
    int64_t (*now)(struct byte_line *line);
    void (*close)(struct byte_line *line);
    const char *name;    /* for messages */
    int64_t baud;        /* 0 if the line has no rate that we know */
    bool has_raised_dtr; /* opening it probably did, which resets some boards */
};

/* Each gives NULL on failure. `name` and `path` must outlive the line.
 * `address` is HOST:PORT or [IPV6]:PORT, and `name` is the source as the user typed it. */
struct byte_line *line_open_tcp(const char *name, const char *address, int64_t timeout,
                                struct error *error);

/* Takes the port for ourselves alone, in raw mode with 8 data bits, no parity and 1 stop bit. */
struct byte_line *line_open_serial(const char *path, int64_t baud, struct error *error);

/* Whether the path is a character device, or is absent and looks like the name of one. */
bool line_is_device(const char *path);

#endif
