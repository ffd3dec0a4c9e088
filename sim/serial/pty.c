#include "sim/serial/pty.h"

#include "base/progress.h"
#include "base/random.h"

#include <asm/termbits.h> /* termios2 has the speed as a number */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BUSY_WAIT_MS = 1, QUIET_WAIT_MS = 100 };

static bool make_raw(int file, int64_t baud)
{
    const struct termios2 raw = {.c_cflag = CS8 | CREAD | CLOCAL | BOTHER,
                                 .c_cc = {[VMIN] = 1},
                                 .c_ispeed = (speed_t)baud,
                                 .c_ospeed = (speed_t)baud};
    return ioctl(file, TCSETS2, &raw) == 0;
}

static bool link_at(const char *path, const char *device, struct error *error)
{
    static const char ptys[] = "/dev/pts/";
    char old[sizeof ptys] = "";
    if (readlink(path, old, sizeof old - 1) > 0 && strcmp(old, ptys) == 0)
        unlink(path);
    if (symlink(device, path) == 0)
        return true;
    if (access(path, F_OK) == 0)
        return fail(error, "%s exists already; give --serve a new name", path);
    return fail_errno(error, "cannot make the link %s", path);
}

bool pty_open(struct pty *pty, const char *path, int64_t baud, struct error *error)
{
    *pty = (struct pty){posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC), -1, NULL};
    char device[64];
    if (pty->near >= 0 && grantpt(pty->near) == 0 && unlockpt(pty->near) == 0 &&
        ptsname_r(pty->near, device, sizeof device) == 0)
        pty->far = open(device, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (pty->far < 0 || !make_raw(pty->far, baud))
        error_format_errno(error, "cannot open a pseudo-terminal");
    else if (link_at(path, device, error))
        pty->path = path;
    if (!pty->path)
        pty_close(pty);
    return pty->path;
}

void pty_close(struct pty *pty)
{
    if (pty->path)
        unlink(pty->path);
    if (pty->far >= 0)
        close(pty->far);
    if (pty->near >= 0)
        close(pty->near);
    *pty = (struct pty){-1, -1, NULL};
}

static int64_t collector_baud(const struct pty *pty)
{
    struct termios2 settings;
    return ioctl(pty->far, TCGETS2, &settings) == 0 ? settings.c_ospeed : 0;
}

static void garble(uint8_t *bytes, size_t size, uint64_t *seed)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_next(seed);
}

/* Bytes that do not fit are dropped, as on a wire that nobody reads. */
static void put(const struct pty *pty, const uint8_t *bytes, size_t size)
{
    for (ssize_t written; size > 0 && (written = write(pty->near, bytes, size)) > 0;
         bytes += written)
        size -= (size_t)written;
}

bool pty_serve(const struct pty *pty, struct lines *lines, struct line_options *options,
               const volatile sig_atomic_t *interrupted, struct error *error)
{
    const bool follows_collector = options->baud == 0;
    const int64_t offset = lines_now(lines) - monotonic_ns();
    uint64_t seed = options->seed;
    uint8_t bytes[4096];
    while (!*interrupted) {
        const int wait_ms = lines_are_busy(lines) ? BUSY_WAIT_MS : QUIET_WAIT_MS;
        poll(&(struct pollfd){pty->near, POLLIN, 0}, 1, wait_ms);
        ioctl(pty->far, TIOCNXCL); /* unlike a real port, a pty stays exclusive after a close */
        const int64_t baud = collector_baud(pty), now = monotonic_ns() + offset;
        if (follows_collector)
            options->baud = baud > 0 ? baud : LINES_DEFAULT_BAUD;

        size_t size = 0;
        while (size < sizeof bytes && lines_read(lines, bytes + size, now))
            size++;
        if (baud != options->baud)
            garble(bytes, size, &seed);
        put(pty, bytes, size);

        const ssize_t got = read(pty->near, bytes, sizeof bytes);
        if (got <= 0)
            continue;
        if (baud != options->baud)
            garble(bytes, (size_t)got, &seed);
        if (!lines_write(lines, bytes, (size_t)got))
            return fail_memory(error);
    }
    return true;
}
