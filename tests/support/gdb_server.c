#include "tests/support/test.h"

#include "base/array.h"
#include "tests/support/gdb_server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

struct session {
    struct gdb_server *server;
    int socket;
    unsigned requests;
    struct buffer reply;
    bool has_interrupt; /* Ctrl+C has come, and was not obeyed yet */
    bool awaits_stop, is_non_stop;
};

static const char *const features[SERVER_KIND_COUNT] = {
    [LIKE_A_STUB] = "swbreak+",
    [LIKE_OPENOCD] = "qXfer:features:read+;qXfer:threads:read+;QStartNoAckMode+;vContSupported+",
    [LIKE_OPENOCD_THAT_LETS_RUN] = "qXfer:threads:read+;QStartNoAckMode+;vContSupported+",
    [LIKE_QEMU_7] = "qXfer:features:read+;vContSupported+;multiprocess+",
    [LIKE_QEMU_8] = "qXfer:features:read+;vContSupported+;multiprocess+",
    [LIKE_PYOCD] = "qXfer:features:read+;QStartNoAckMode+;qXfer:threads:read+;QNonStop+",
};

static void put(const struct session *session, const char *text)
{
    send(session->socket, text, strlen(text), MSG_NOSIGNAL);
}

static void put_packet(const struct session *session, const char *text, int damage)
{
    struct buffer packet = {0};
    buffer_add_text(&packet, "$");
    for (size_t run; *text; text += run) {
        run = session->server->is_awkward ? MIN(strspn(text, (char[]){*text, 0}), 90) : 1;
        if (run >= 10)
            buffer_printf(&packet, "%c*%c", *text, (char)(run - 1 + 29));
        else if (run = 1, session->server->is_awkward && *text == 'a')
            buffer_printf(&packet, "}%c", *text ^ 0x20);
        else
            buffer_add(&packet, text, 1);
    }
    int sum = damage;
    for (size_t i = 1; i < packet.size; i++)
        sum += packet.data[i];
    buffer_printf(&packet, "#%02x", sum & 0xFF);
    put(session, buffer_text(&packet));
    buffer_free(&packet);
}

static void access_memory(struct gdb_server *server, const char *request, struct buffer *reply)
{
    char *end;
    const uint64_t at = strtoull(request + 1, &end, 16) - server->base;
    size_t count = strtoul(end + 1, &end, 16);
    if (at >= server->size || count > server->size - at ||
        2 * count + 4 > (server->packet_size ? server->packet_size : 256)) {
        buffer_add_text(reply, "E14");
    } else if (request[0] == 'M') {
        for (size_t i = 0; i < count; i++)
            server->memory[at + i] = strtoul((char[]){end[2 * i + 1], end[2 * i + 2], 0}, NULL, 16);
        buffer_add_text(reply, "OK");
    } else {
        count = server->is_awkward ? MIN(count, 100) : count;
        server->reads++;
        if (server->reads == server->slow_read)
            server->stall();
        server->bytes_read += count;
        server->has_read_while_running |= !server->is_halted;
        const bool is_wrong = server->wrong_every && server->reads % server->wrong_every == 0;
        for (size_t i = 0; i < count; i++)
            buffer_printf(reply, "%02x",
                          server->memory[at + i] ^ (is_wrong && i == 0) << server->reads % 8);
    }
}

static bool is_openocd(const struct gdb_server *server)
{
    return server->kind == LIKE_OPENOCD || server->kind == LIKE_OPENOCD_THAT_LETS_RUN;
}

static const char *stop_packet(const struct gdb_server *server)
{
    if (is_openocd(server))
        return server->is_at_breakpoint ? "S05" : "S02";
    return server->is_halted ? "T05thread:01;" : "S00";
}

/* Only OpenOCD keeps a Ctrl+C that finds the target halted. */
static void obey_interrupt(struct session *session)
{
    struct gdb_server *server = session->server;
    if (session->has_interrupt && !server->is_halted) {
        server->is_halted = true;
        if (session->awaits_stop) {
            buffer_clear(&session->reply);
            buffer_add_text(&session->reply, "T02");
            put_packet(session, "T02", 0);
        }
        session->has_interrupt = session->awaits_stop = false;
    }
    session->has_interrupt &= is_openocd(server);
}

static void resume(struct gdb_server *server)
{
    server->is_halted = server->is_at_breakpoint = false;
    server->resumes++;
    if (server->run)
        server->run();
    struct vpmt_region *region = server->ticking;
    if (region)
        vpmt_guarded_store(&region->now_check, &region->ticks, region->ticks + 1);
}

static unsigned pc_number(const struct gdb_server *server)
{
    return server->is_risc_v ? 32 : 15;
}

/* QEMU includes the core's file, and numbers no register. The others do both in one file. */
static void describe_registers(const struct gdb_server *server, const char *request, bool is_qemu,
                               struct buffer *reply)
{
    struct buffer xml = {0};
    if (is_qemu && strncmp(request, "target.xml:", 11) == 0)
        buffer_add_text(&xml, "<target><xi:include href=\"core.xml\"/></target>");
    for (unsigned i = 0; i <= pc_number(server) && !strstr(buffer_text(&xml), "href"); i++) {
        buffer_printf(&xml, i < pc_number(server) ? "<reg name='r%u'" : "<reg name=\"pc\"", i);
        buffer_printf(&xml, is_qemu ? " bitsize='32'/>" : " bitsize='32' regnum='%u'/>", i);
    }
    char *end;
    const size_t offset = strtoul(strchr(request, ':') + 1, &end, 16);
    const size_t from = MIN(offset, xml.size), size = strtoul(end + 1, NULL, 16);
    buffer_printf(reply, "%c%.*s", from + size < xml.size ? 'm' : 'l', (int)size, xml.data + from);
    buffer_free(&xml);
}

static void read_registers(const struct gdb_server *server, const char *request,
                           struct buffer *reply)
{
    for (unsigned i = 0; i <= pc_number(server); i++)
        if (request[0] == 'g' || (!server->lacks_p && strtoul(request + 1, NULL, 16) == i))
            buffer_printf(reply, "%08x",
                          __builtin_bswap32(i == pc_number(server) ? server->pc : 0xBAD));
}

/* An empty reply means that the request is not known. */
static void write_reply(struct session *session, const char *request)
{
    struct gdb_server *server = session->server;
    struct buffer *reply = &session->reply;
    const bool is_pyocd = server->kind == LIKE_PYOCD;
    const bool is_qemu = server->kind == LIKE_QEMU_7 || server->kind == LIKE_QEMU_8;
    if (is_pyocd && strcmp(request, "me000ed30,4") == 0) {
        buffer_add_text(reply, server->is_at_breakpoint ? "03000000" : "01000000");
    } else if (request[0] == 'm' || request[0] == 'M') {
        access_memory(server, request, reply);
    } else if (server->pc && strncmp(request, "qXfer:features:read:", 20) == 0) {
        describe_registers(server, request + 20, is_qemu, reply);
    } else if (request[0] == 'g' || request[0] == 'p') {
        read_registers(server, request, reply);
    } else if (request[0] == '?') {
        buffer_add_text(reply, stop_packet(server));
    } else if (strncmp(request, "qSupported:", is_pyocd ? 11 : 10) == 0) {
        buffer_add_text(reply, features[server->kind]);
        if (server->packet_size)
            buffer_printf(reply, ";PacketSize=%zx", server->packet_size);
    } else if (is_qemu && strcmp(request, "qRcmd,696e666f2076657273696f6e") == 0) {
        put_packet(session, server->kind == LIKE_QEMU_7 ? "O372e322e30" : "O382e322e30", 0);
        buffer_add_text(reply, "OK");
    } else if (is_openocd(server) && strstr(request, "6375727374617465")) { /* curstate */
        buffer_add_text(reply, server->is_halted ? "68616c7465640a" : "72756e6e696e670a");
    } else if (is_openocd(server) && strcmp(request, "qRcmd,68616c74") == 0) { /* halt */
        server->is_halted = true;
        buffer_add_text(reply, "OK");
    } else if (is_pyocd && strcmp(request, "QNonStop:1") == 0) {
        session->is_non_stop = true;
        buffer_add_text(reply, "OK");
    } else if (session->is_non_stop && strcmp(request, "vCont;c") == 0) {
        resume(server);
        buffer_add_text(reply, "OK");
    }
}

static void answer(struct session *session, const char *request)
{
    struct gdb_server *server = session->server;
    const unsigned turn = server->is_awkward ? session->requests++ % 7 + 1 : 0;
    put(session, turn == 2 ? "-" : "+");
    if (turn == 2)
        return;
    if (request[0] == 'c') {
        resume(server);
        session->awaits_stop = true;
        return;
    }
    buffer_clear(&session->reply);
    write_reply(session, request);
    if (turn == 1 && server->is_halted)
        put_packet(session, "T02thread:01;", 0);
    if (turn == 3)
        put_packet(session, "O68616c7465640a", 0);
    put_packet(session, buffer_text(&session->reply), turn == 4);
}

static bool serve_client(struct gdb_server *server)
{
    struct session session = {.server = server,
                              .socket = accept(server->listener.socket, NULL, NULL)};
    FILE *input = fdopen(session.socket, "r");
    if (!input)
        return false;
    setsockopt(session.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (server->kind == LIKE_QEMU_7 && !server->is_halted)
        put_packet(&session, "T02thread:01;", 0);
    server->is_halted |= server->kind != LIKE_A_STUB && server->kind != LIKE_OPENOCD_THAT_LETS_RUN;
    char request[256], check[3];
    for (int byte; (!server->most_reads || server->reads < server->most_reads) &&
                   (byte = getc(input)) >= 0;) {
        if (byte == '\003')
            session.has_interrupt = true;
        else if (byte == '-')
            put_packet(&session, buffer_text(&session.reply), 0);
        else if (byte == '$' && fscanf(input, "%255[^#]#%2s", request, check) == 2)
            answer(&session, request);
        obey_interrupt(&session);
    }
    server->is_stuck = server->kind == LIKE_PYOCD && session.awaits_stop;
    fclose(input);
    buffer_free(&session.reply);
    return true;
}

static void *serve(void *context)
{
    struct gdb_server *server = context;
    while (serve_client(server) && server->is_persistent)
        continue;
    return NULL;
}

const char *gdb_server_start(struct gdb_server *server)
{
    server->listener = listen_on_loopback("gdb");
    assert_int_equal(pthread_create(&server->thread, NULL, serve, server), 0);
    return server->listener.source;
}

void gdb_server_finish(struct gdb_server *server)
{
    shutdown(server->listener.socket, SHUT_RDWR);
    pthread_join(server->thread, NULL);
    close(server->listener.socket);
}
