#include "sim/transputer/host/adapter.h"

#include "sim/transputer/host/linkops.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <vpmt/linkops.h>

enum { POLL_MS = 100 };

static bool fail_port(uint16_t port, struct error *error)
{
    return fail(error, "cannot listen on port %u: %s; --linkops 0 picks a free one", port,
                strerror(errno));
}

bool adapter_open(struct adapter *adapter, uint16_t port, struct error *error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    adapter->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (adapter->socket < 0)
        return fail_errno(error, "cannot make a socket");
    setsockopt(adapter->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    const bool ok = (bind(adapter->socket, (struct sockaddr *)&address, size) == 0 &&
                     getsockname(adapter->socket, (struct sockaddr *)&address, &size) == 0) ||
                    fail_port(port, error);
    adapter->port = ntohs(address.sin_port);
    if (!ok)
        adapter_close(adapter);
    return ok;
}

bool adapter_listen(const struct adapter *adapter, struct error *error)
{
    return listen(adapter->socket, 4) == 0 || fail_port(adapter->port, error);
}

void adapter_close(const struct adapter *adapter)
{
    close(adapter->socket);
}

static bool await(int socket, short event, const volatile sig_atomic_t *interrupted)
{
    while (!*interrupted)
        if (poll(&(struct pollfd){socket, event, 0}, 1, POLL_MS) > 0)
            return true;
    return false;
}

static bool send_all(int client, const struct buffer *reply,
                     const volatile sig_atomic_t *interrupted)
{
    size_t done = 0;
    while (done < reply->size && await(client, POLLOUT, interrupted)) {
        const ssize_t sent = send(client, reply->data + done, reply->size - done, MSG_NOSIGNAL);
        if (sent < 0)
            break;
        done += (size_t)sent;
    }
    return done == reply->size && !reply->failed;
}

static void serve_client(int client, struct linkops *linkops,
                         const volatile sig_atomic_t *interrupted)
{
    uint8_t bytes[VPMT_LINKOPS_MOST_BYTES] = {0};
    struct buffer reply = {0};
    for (size_t size = 0;;) {
        buffer_clear(&reply);
        const size_t used = linkops_answer(linkops, bytes, size, &reply);
        if (!send_all(client, &reply, interrupted) || linkops->state >= LINKOPS_CLOSED)
            break;
        size -= used;
        memmove(bytes, bytes + used, size);
        if (used)
            continue;
        const ssize_t got = await(client, POLLIN, interrupted)
                                ? recv(client, bytes + size, sizeof bytes - size, 0)
                                : 0;
        if (got <= 0)
            break;
        size += (size_t)got;
    }
    buffer_free(&reply);
}

void adapter_serve(const struct adapter *adapter, struct machine *machine,
                   const volatile sig_atomic_t *interrupted, const struct warnings *warnings)
{
    while (await(adapter->socket, POLLIN, interrupted)) {
        const int client = accept4(adapter->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (client < 0)
            continue;
        setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        struct linkops linkops = {.machine = machine};
        serve_client(client, &linkops, interrupted);
        if (linkops.state == LINKOPS_BAD_PACKET)
            warn(warnings, "a client sent something other than the linkops packets 1 to 7, and "
                           "was dropped");
        close(client);
    }
}
