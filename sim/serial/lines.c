#include "sim/serial/lines.h"

#include "base/random.h"
#include "base/units.h"

#include <stdlib.h>
#include <vpmt/agent.h>

#define BITS_A_BYTE 10

/* One direction of a line between two nodes' agents. A NULL station is the host. */
struct uart {
    struct timer timer; /* set while `byte` is on the line */
    struct lines *lines;
    struct station *from, *to;
    uint32_t from_port, to_port;
    uint8_t byte;
};

struct station {
    struct vpmt_agent agent;
    struct uart uarts[VPMT_PORTS];
    const struct board *board;
    bool is_dead;
};

struct lines {
    const struct line_options *options;
    struct engine engine;
    struct station *stations;
    size_t station_count;
    struct uart from_host;
    struct byte_queue written;
    const char *console_text; /* what is left of a line that the root is printing */
    uint64_t seed;
    bool has_byte; /* for the host */
    uint8_t byte;
};

static bool happens(struct lines *lines, double chance)
{
    return chance > 0 && (double)random_next(&lines->seed) < chance * 0x1p64;
}

static bool next_byte(struct uart *uart)
{
    struct lines *lines = uart->lines;
    if (!uart->from) {
        struct byte_queue *written = &lines->written;
        if (written->taken == written->bytes.size) {
            buffer_clear(&written->bytes);
            written->taken = 0;
            return false;
        }
        uart->byte = (uint8_t)written->bytes.data[written->taken++];
        return true;
    }
    if (uart->from->is_dead)
        return false;
    if (!uart->to && !*lines->console_text && happens(lines, lines->options->console))
        lines->console_text = "sensor 2: 21.5 C, all is well\r\n";
    if (!uart->to && *lines->console_text) {
        uart->byte = (uint8_t)*lines->console_text++;
        return true;
    }
    return vpmt_agent_poll(&uart->from->agent, uart->from_port, &uart->byte, 1) == 1;
}

static void start_sending(struct uart *uart)
{
    if (!uart->lines || uart->timer.position || !next_byte(uart))
        return;
    const struct line_options *options = uart->lines->options;
    const int64_t baud =
        uart->from && uart->to && options->link_baud ? options->link_baud : options->baud;
    engine_set(&uart->lines->engine, &uart->timer, MAX(1, BITS_A_BYTE * NS_PER_S / baud));
}

static void receive(struct lines *lines, struct station *station, uint32_t port, uint8_t byte)
{
    if (station->is_dead)
        return;
    const bool ends_frame = byte == 0; /* no other byte makes the agent act */
    if (ends_frame)
        board_catch_up(station->board, lines->engine.now);
    vpmt_agent_feed(&station->agent, port, &byte, 1);
    if (station->agent.was_rearmed) { /* the simulator does not run the program again */
        station->agent.was_rearmed = 0;
        vpmt_monitor_finish(station->agent.monitor);
    }
    for (uint32_t i = 0; ends_frame && i < VPMT_PORTS; i++)
        start_sending(&station->uarts[i]);
}

static void arrive(struct timer *timer)
{
    struct uart *uart = (struct uart *)timer;
    struct lines *lines = uart->lines;
    uint8_t byte = uart->byte;
    start_sending(uart);
    if (happens(lines, lines->options->loss))
        return;
    if (happens(lines, lines->options->noise))
        byte ^= (uint8_t)(1U << random_below(&lines->seed, 8));
    if (uart->to) {
        receive(lines, uart->to, uart->to_port, byte);
    } else {
        lines->byte = byte;
        lines->has_byte = true;
    }
}

static bool add_uart(struct lines *lines, struct station *from, uint32_t from_port,
                     struct station *to, uint32_t to_port)
{
    struct uart *uart = from ? &from->uarts[from_port] : &lines->from_host;
    *uart = (struct uart){
        .lines = lines, .from = from, .to = to, .from_port = from_port, .to_port = to_port};
    if (from && !(from->agent.ports[from_port] = calloc(1, sizeof(struct vpmt_agent_port))))
        return false;
    return engine_add(&lines->engine, &uart->timer, arrive);
}

static bool wire_up(struct lines *lines, const struct network *network)
{
    const struct net *net = network->net;
    for (uint32_t node = 0; node < net->nodes.count; node++) {
        struct station *station = &lines->stations[node];
        station->board = &network->boards[node];
        station->agent.monitor = station->board->monitor;
        for (uint32_t link = 0; link < VPMT_BANK_LINKS; link++) {
            const struct net_end far = net_peer(net, node, link);
            if (far.node != NET_NONE && far.link < VPMT_BANK_LINKS &&
                !add_uart(lines, station, link, &lines->stations[far.node], far.link))
                return false;
        }
    }
    struct station *root = &lines->stations[net->host.node];
    const uint32_t port = MIN(net->host.link, VPMT_HOST_PORT);
    return add_uart(lines, root, port, NULL, 0) && add_uart(lines, NULL, 0, root, port);
}

struct lines *lines_create(const struct network *network, const struct line_options *options,
                           struct error *error)
{
    struct lines *lines = calloc(1, sizeof *lines);
    if (lines) {
        *lines =
            (struct lines){.options = options,
                           .engine = {.now = MAX(network->engine.now, 0)},
                           .stations = calloc(network->net->nodes.count, sizeof(struct station)),
                           .station_count = network->net->nodes.count,
                           .console_text = "",
                           .seed = options->seed};
        if (lines->stations && wire_up(lines, network))
            return lines;
    }
    lines_free(lines);
    (void)fail_memory(error);
    return NULL;
}

void lines_free(struct lines *lines)
{
    if (!lines)
        return;
    for (size_t node = 0; lines->stations && node < lines->station_count; node++)
        for (uint32_t port = 0; port < VPMT_PORTS; port++)
            free(lines->stations[node].agent.ports[port]);
    free(lines->stations);
    buffer_free(&lines->written.bytes);
    engine_free(&lines->engine);
    free(lines);
}

void lines_kill(struct lines *lines, uint32_t node)
{
    lines->stations[node].is_dead = true;
}

bool lines_write(struct lines *lines, const void *bytes, size_t size)
{
    buffer_add(&lines->written.bytes, bytes, size);
    start_sending(&lines->from_host);
    return !lines->written.bytes.failed;
}

bool lines_read(struct lines *lines, uint8_t *byte, int64_t until_ns)
{
    while (!lines->has_byte && engine_step(&lines->engine, until_ns))
        continue;
    if (!lines->has_byte) {
        lines->engine.now = MAX(lines->engine.now, until_ns);
        return false;
    }
    *byte = lines->byte;
    lines->has_byte = false;
    return true;
}

int64_t lines_now(const struct lines *lines)
{
    return lines->engine.now;
}

bool lines_are_busy(const struct lines *lines)
{
    return lines->has_byte || lines->engine.heap.count > 0;
}
