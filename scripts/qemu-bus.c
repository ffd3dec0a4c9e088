/* qemu-bus HOST LINE MEMBER...: a shared line for qemu-mesh. Each byte that is written to the FIFO
 * LINE goes to the FIFO of every member, its sender's too. So frames that are sent at once spoil
 * each other. Unless HOST is "-", it becomes a link to a pty that is on the line as well. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

enum { FIRST_MEMBER = 3, MOST_ARGUMENTS = FIRST_MEMBER + 256 };

/* The far end stays open, so that the pty outlives each collector. -1 on failure. */
static int open_pty(const char *link)
{
    struct termios mode;
    const int near = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    const char *name =
        near >= 0 && grantpt(near) == 0 && unlockpt(near) == 0 ? ptsname(near) : NULL;
    const int far = name ? open(name, O_RDWR | O_NOCTTY) : -1;
    if (far < 0 || tcgetattr(far, &mode) != 0)
        return -1;
    cfmakeraw(&mode);
    return tcsetattr(far, TCSANOW, &mode) == 0 && symlink(name, link) == 0 ? near : -1;
}

/* Bytes that nobody takes are lost, as on a wire. */
static void put(int file, const char *bytes, ssize_t size)
{
    for (ssize_t written; size > 0 && (written = write(file, bytes, (size_t)size)) > 0;
         bytes += written)
        size -= written;
}

int main(int count, char **arguments)
{
    if (count <= FIRST_MEMBER || count > MOST_ARGUMENTS) {
        fputs("usage: qemu-bus HOST LINE MEMBER...\n", stderr);
        return 2;
    }
    const int has_host = *arguments[1] != '-';
    struct pollfd inputs[] = {{.fd = open(arguments[2], O_RDWR), .events = POLLIN},
                              {.fd = has_host ? open_pty(arguments[1]) : -1, .events = POLLIN}};
    if (inputs[0].fd < 0 || (has_host && inputs[1].fd < 0)) {
        perror("qemu-bus");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    int members[MOST_ARGUMENTS] = {0};
    while (poll(inputs, 2, -1) > 0) {
        char bytes[256];
        const ssize_t size = read(inputs[inputs[0].revents ? 0 : 1].fd, bytes, sizeof bytes);
        for (int i = FIRST_MEMBER; i < count; i++) {
            if (members[i] <= 0) /* this fails until the member has started */
                members[i] = open(arguments[i], O_WRONLY | O_NONBLOCK);
            put(members[i], bytes, size);
        }
        put(inputs[1].fd, bytes, size);
    }
    return 1;
}
