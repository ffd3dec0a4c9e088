#include "host/collect/sources/line.h"

#include "base/array.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#define WRITE_TIMEOUT (5 * NS_PER_S)

struct system_line {
    struct byte_line line;
    int descriptor;
    bool is_socket;
};

/* False if the deadline or a signal came first. */
static bool await(int descriptor, short events, int64_t deadline)
{
    const int64_t left = MAX(deadline - monotonic_ns(), 0);
    const struct timespec timeout = {(time_t)(left / NS_PER_S), (long)(left % NS_PER_S)};
    struct pollfd wanted = {.fd = descriptor, .events = events};
    return ppoll(&wanted, 1, &timeout, NULL) > 0;
}

static bool fail_lost(const struct system_line *own, struct error *error)
{
    return fail(error, "lost %s: %s", own->line.name,
                own->is_socket ? "the server closed the connection"
                               : "it was unplugged, or its other end has gone");
}

static bool system_read(struct byte_line *line, void *bytes, size_t room, int64_t deadline,
                        size_t *size, struct error *error)
{
    const struct system_line *own = (struct system_line *)line;
    *size = 0;
    if (!await(own->descriptor, POLLIN, deadline))
        return true;
    const ssize_t got = read(own->descriptor, bytes, room);
    if (got > 0)
        *size = (size_t)got;
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR)) || fail_lost(own, error);
}

static bool system_write(struct byte_line *line, const void *bytes, size_t size,
                         struct error *error)
{
    const struct system_line *own = (struct system_line *)line;
    const int64_t deadline = monotonic_ns() + WRITE_TIMEOUT;
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)bytes + done;
        const ssize_t put = own->is_socket ? send(own->descriptor, rest, size - done, MSG_NOSIGNAL)
                                           : write(own->descriptor, rest, size - done);
        if (put > 0)
            done += (size_t)put;
        else if (put < 0 && errno != EAGAIN && errno != EINTR)
            return fail_lost(own, error);
        else if (!await(own->descriptor, POLLOUT, deadline) && monotonic_ns() >= deadline)
            return fail(error, "lost %s: it takes no more bytes", line->name);
    }
    return true;
}

static int64_t system_now(struct byte_line *line)
{
    (void)line;
    return monotonic_ns();
}

static void system_close(struct byte_line *line)
{
    close(((struct system_line *)line)->descriptor);
    free(line);
}

/* Takes over the descriptor. */
static struct byte_line *make_line(int descriptor, const char *name, int64_t baud,
                                   struct error *error)
{
    struct system_line *own = malloc(sizeof *own);
    if (!own) {
        close(descriptor);
        (void)fail_memory(error);
        return NULL;
    }
    *own = (struct system_line){
        {system_read, system_write, system_now, system_close, name, baud, false},
        descriptor,
        !isatty(descriptor)};
    return &own->line;
}

/* The socket, or -1 with errno set. */
static int connect_to(const struct addrinfo *address, int64_t timeout)
{
    const int descriptor =
        socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_TCP);
    if (descriptor < 0)
        return -1;
    int problem = connect(descriptor, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (problem == EINPROGRESS) {
        problem = ETIMEDOUT;
        if (await(descriptor, POLLOUT, monotonic_ns() + MIN(timeout, INT64_MAX / 2)))
            getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){sizeof problem});
    }
    if (problem == 0) {
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        return descriptor;
    }
    close(descriptor);
    errno = problem;
    return -1;
}

static bool look_up(const char *name, const char *address, struct addrinfo **found,
                    struct error *error)
{
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    const long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *end || colon == address)
        return fail(error, "%s needs a host and a port from 1 to 65535, as in %.*slocalhost:4000",
                    name, (int)strcspn(name, ":") + 1, name);
    const int brackets = address[0] == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const int problem = getaddrinfo(host, colon + 1, &hints, found);
    return problem == 0 || fail(error, "cannot find the host of %s: %s; check its spelling", name,
                                gai_strerror(problem));
}

struct byte_line *line_open_tcp(const char *name, const char *address, int64_t timeout,
                                struct error *error)
{
    struct addrinfo *found = NULL;
    if (!look_up(name, address, &found, error))
        return NULL;
    int descriptor = -1;
    for (const struct addrinfo *each = found; each && descriptor < 0; each = each->ai_next)
        descriptor = connect_to(each, timeout);
    const int problem = errno;
    freeaddrinfo(found);
    if (descriptor >= 0)
        return make_line(descriptor, name, 0, error);
    if (problem == ECONNREFUSED)
        error_format(error, "%s refused the connection; start its server, and check the port",
                     name);
    else
        error_format(error, "cannot connect to %s: %s; check the address and the network", name,
                     strerror(problem));
    return NULL;
}

#define BAUD(rate)                                                                                 \
    {                                                                                              \
        rate, B##rate                                                                              \
    }

static const struct {
    int64_t baud;
    speed_t code;
} speeds[] = {
    BAUD(1200),    BAUD(2400),    BAUD(4800),    BAUD(9600),    BAUD(19200),   BAUD(38400),
    BAUD(57600),   BAUD(115200),  BAUD(230400),  BAUD(460800),  BAUD(500000),  BAUD(576000),
    BAUD(921600),  BAUD(1000000), BAUD(1152000), BAUD(1500000), BAUD(2000000), BAUD(2500000),
    BAUD(3000000), BAUD(3500000), BAUD(4000000),
};

static bool find_speed(int64_t baud, speed_t *code, struct error *error)
{
    struct phrase known = {""};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        *code = speeds[i].code;
        if (speeds[i].baud == baud)
            return true;
        known = phrase("%s%s%" PRId64, known.text, i ? ", " : "", speeds[i].baud);
    }
    return fail(error, "a serial port cannot run at %" PRId64 " baud; give --baud one of %s", baud,
                known.text);
}

static bool fail_open(const char *path, struct error *error)
{
    if (errno == EACCES || errno == EPERM)
        return fail(error,
                    "no permission to use %s; join the group that owns it, usually with 'sudo "
                    "usermod -aG dialout $USER', and log in again",
                    path);
    if (errno == EBUSY || errno == EWOULDBLOCK)
        return fail(error,
                    "%s is busy; close the terminal program or the collector that has it open",
                    path);
    if (errno == ENOENT || errno == ENODEV || errno == ENXIO)
        return fail(error,
                    "there is no device %s; plug the cable in, and look for its name in "
                    "/dev/serial/by-id",
                    path);
    return fail_errno(error, "cannot open %s", path);
}

static bool is_pty(int descriptor)
{
    char name[64];
    return ttyname_r(descriptor, name, sizeof name) == 0 && strncmp(name, "/dev/pts/", 9) == 0;
}

/* A pty keeps TIOCEXCL after we are gone, which would shut everyone out; flock() has to do. */
static bool take_alone(int descriptor)
{
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 &&
           (is_pty(descriptor) || ioctl(descriptor, TIOCEXCL) == 0);
}

static bool set_up_port(int descriptor, const char *path, speed_t speed, bool *was_hung_up,
                        struct error *error)
{
    struct termios mode;
    if (tcgetattr(descriptor, &mode) != 0)
        return fail(error, "%s is not a serial port; name one such as /dev/ttyUSB0", path);
    if (!take_alone(descriptor))
        return fail_open(path, error);
    /* The kernel raises DTR and RTS at each open, and with HUPCL lowers them at the last close.
     * Without it they stay up, so no later open resets a board. This must hold if the rest fails.
     */
    *was_hung_up = mode.c_cflag & HUPCL;
    mode.c_cflag &= ~(tcflag_t)HUPCL;
    tcsetattr(descriptor, TCSANOW, &mode);
    cfmakeraw(&mode);
    mode.c_cflag = (mode.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CSTOPB | CRTSCTS);
    mode.c_iflag &= ~(tcflag_t)(IXOFF | IXANY);
    if (cfsetspeed(&mode, speed) != 0 || tcsetattr(descriptor, TCSANOW, &mode) != 0 ||
        tcgetattr(descriptor, &mode) != 0 || cfgetospeed(&mode) != speed)
        return fail(error, "%s does not take that baud rate; give --baud a lower one", path);
    tcflush(descriptor, TCIOFLUSH);
    return true;
}

struct byte_line *line_open_serial(const char *path, int64_t baud, struct error *error)
{
    speed_t speed;
    if (!find_speed(baud, &speed, error))
        return NULL;
    const int descriptor = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        fail_open(path, error);
        return NULL;
    }
    bool was_hung_up = false;
    if (!set_up_port(descriptor, path, speed, &was_hung_up, error)) {
        close(descriptor);
        return NULL;
    }
    struct byte_line *line = make_line(descriptor, path, is_pty(descriptor) ? 0 : baud, error);
    if (line)
        line->has_raised_dtr = was_hung_up;
    return line;
}

bool line_is_device(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? S_ISCHR(status.st_mode) : strncmp(path, "/dev/", 5) == 0;
}
