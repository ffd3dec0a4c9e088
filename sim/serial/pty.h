/* A pseudo-terminal that stands for the root's serial port, joined to the simulated lines. */
#ifndef SIM_SERIAL_PTY_H
#define SIM_SERIAL_PTY_H

#include "sim/serial/lines.h"

#include <signal.h>

struct pty {
    int near; /* our end, which never blocks */
    int far;  /* the collector's end, held open so that the pty never hangs up */
    const char *path;
};

/* Makes `path` a symbolic link to it. Only an old link to a pty is replaced. */
bool pty_open(struct pty *pty, const char *path, int64_t baud, struct error *error);
void pty_close(struct pty *pty);

/* Passes bytes in real time until `interrupted` is set. `options` are those of the lines. With a
 * baud of 0 they follow the collector's speed; otherwise any other speed garbles the bytes. */
bool pty_serve(const struct pty *pty, struct lines *lines, struct line_options *options,
               const volatile sig_atomic_t *interrupted, struct error *error);

#endif
