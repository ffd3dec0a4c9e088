#include "sim/serial/lines.h"

#include "base/random.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>
#include <vpmt/bus.h>

#define BITS_A_BYTE 10

/* A port of a node's agent, or the host's. */
struct uart {
    struct timer timer; /* set while `byte` is on the line */
    struct lines *lines;
    struct station *station; /* NULL for the host */
    uint32_t number;
    struct uart *far;        /* on a wire */
    struct shared_line *bus; /* or this */
    uint8_t byte;
    bool is_driving, is_stuck;
    bool is_undriven, has_collided; /* at some time during `byte` */
    struct vpmt_bus_port port;      /* a wire uses only the plain port within it */
};

struct shared_line {
    ARRAY(struct uart *) ends; /* the host comes last */
};

struct station {
    struct vpmt_agent agent;
    struct uart *uarts;
    size_t uart_count;
    struct board *board;
    bool is_dead;
};

struct lines {
    const struct line_options *options;
    struct engine engine;
    struct station *stations;
    size_t station_count;
    struct shared_line *buses;
    size_t bus_count;
    struct uart host;
    struct byte_queue written;
    const char *console_text; /* what is left of a line that the root is printing */
    uint64_t seed, collisions;
    bool has_byte; /* for the host */
    uint8_t byte;
};

static bool happens(struct lines *lines, double chance)
{
    return chance > 0 && (double)random_next(&lines->seed) < chance * 0x1p64;
}

/* Marks the bytes that another driver spoils. */
static void find_collisions(const struct shared_line *bus, enum collision collision)
{
    size_t drivers = 0, before = 0;
    for (size_t i = 0; i < bus->ends.count; i++)
        drivers += bus->ends.items[i]->is_driving;
    for (size_t i = 0; drivers > 1 && i < bus->ends.count; i++) {
        struct uart *end = bus->ends.items[i];
        end->has_collided |=
            end->is_driving && (before > 0 || collision != COLLISION_FAVOURS_FIRST);
        before += end->is_driving;
    }
}

static void set_driver(struct uart *uart, bool is_on)
{
    if (uart->is_stuck)
        return;
    uart->is_driving = is_on;
    uart->is_undriven |= !is_on;
    find_collisions(uart->bus, uart->lines->options->collision);
}

static void drive(struct vpmt_bus_port *port, int is_on)
{
    set_driver((struct uart *)((char *)port - offsetof(struct uart, port)), is_on);
}

/* The host's adapter drives a bus while it has bytes to send. */
static bool next_host_byte(struct uart *uart)
{
    struct byte_queue *written = &uart->lines->written;
    const bool has_byte = written->taken < written->bytes.size;
    if (uart->bus)
        set_driver(uart, has_byte);
    if (has_byte) {
        uart->byte = (uint8_t)written->bytes.data[written->taken++];
    } else {
        buffer_clear(&written->bytes);
        written->taken = 0;
    }
    return has_byte;
}

static bool next_byte(struct uart *uart)
{
    struct lines *lines = uart->lines;
    if (!uart->station)
        return next_host_byte(uart);
    if (uart->station->is_dead)
        return false;
    if (uart->bus) {
        vpmt_bus_sent(&uart->port);
        return vpmt_bus_poll(&uart->port, &uart->byte, 1) == 1;
    }
    const bool is_console = uart->far == &lines->host;
    if (is_console && !*lines->console_text && happens(lines, lines->options->console))
        lines->console_text = "sensor 2: 21.5 C, all is well\r\n";
    if (is_console && *lines->console_text) {
        uart->byte = (uint8_t)*lines->console_text++;
        return true;
    }
    return vpmt_agent_poll(&uart->station->agent, uart->number, &uart->byte, 1) == 1;
}

static int64_t baud_of(const struct uart *uart)
{
    const struct uart *host = &uart->lines->host;
    const struct line_options *options = uart->lines->options;
    const bool is_cable = uart->bus ? uart->bus == host->bus : uart == host || uart->far == host;
    return is_cable || !options->link_baud ? options->baud : options->link_baud;
}

static void start_sending(struct uart *uart)
{
    if (uart->timer.position || !next_byte(uart))
        return;
    if (uart->bus) {
        uart->is_undriven = !uart->is_driving;
        uart->has_collided = false;
        find_collisions(uart->bus, uart->lines->options->collision);
    }
    engine_set(&uart->lines->engine, &uart->timer, MAX(1, BITS_A_BYTE * NS_PER_S / baud_of(uart)));
}

static void feed(struct uart *uart, uint8_t byte)
{
    struct station *station = uart->station;
    const bool ends_frame = byte == 0; /* no other byte makes the agent act */
    if (ends_frame)
        board_catch_up(station->board, uart->lines->engine.now);
    if (uart->bus)
        vpmt_bus_feed(&uart->port, &byte, 1);
    else
        vpmt_agent_feed(&station->agent, uart->number, &byte, 1);
    if (station->agent.was_rearmed) { /* the simulator does not run the program again */
        station->agent.was_rearmed = 0;
        vpmt_monitor_finish(station->agent.monitor);
    }
    for (size_t i = 0; ends_frame && i < station->uart_count; i++)
        start_sending(&station->uarts[i]);
}

static void receive(struct uart *uart, uint8_t byte)
{
    struct lines *lines = uart->lines;
    if (happens(lines, lines->options->loss))
        return;
    if (happens(lines, lines->options->noise))
        byte ^= (uint8_t)(1U << random_below(&lines->seed, 8));
    if (!uart->station) {
        lines->byte = byte;
        lines->has_byte = true;
    } else if (!uart->station->is_dead) {
        feed(uart, byte);
    }
}

static void arrive(struct timer *timer)
{
    struct uart *uart = (struct uart *)timer;
    struct lines *lines = uart->lines;
    const bool is_undriven = uart->is_undriven, has_collided = uart->has_collided;
    const uint8_t byte = has_collided ? (uint8_t)random_next(&lines->seed) : uart->byte;
    start_sending(uart);
    if (!uart->bus) {
        receive(uart->far, byte);
        return;
    }
    lines->collisions += has_collided;
    if (is_undriven || (has_collided && lines->options->collision != COLLISION_GARBLES))
        return;
    for (size_t i = 0; i < uart->bus->ends.count; i++) {
        struct uart *end = uart->bus->ends.items[i];
        if (!lines->options->lacks_echo || (end != uart && !end->is_driving))
            receive(end, byte);
    }
}

static struct uart *find_uart(const struct lines *lines, struct net_end end)
{
    const struct station *station = &lines->stations[end.node];
    for (size_t i = 0; i < station->uart_count; i++)
        if (station->uarts[i].number == MIN(end.link, VPMT_HOST_PORT))
            return &station->uarts[i];
    return NULL;
}

static bool add_uart(struct lines *lines, const struct net *net, uint32_t node, uint32_t number)
{
    struct station *station = &lines->stations[node];
    struct uart *uart = &station->uarts[station->uart_count++];
    const struct net_bus *bus = net_bus_on(net, node, number);
    *uart =
        (struct uart){.lines = lines, .station = station, .number = number, .port.drive = drive};
    if (bus) {
        uart->bus = &lines->buses[bus - net->buses.items];
        vpmt_bus_join(&uart->port, &station->agent, number);
    } else {
        station->agent.ports[number] = &uart->port.port;
    }
    return (!bus || array_push(&uart->bus->ends, uart)) &&
           engine_add(&lines->engine, &uart->timer, arrive);
}

/* A simulated node has no stacks to give, so it gives its places, as if they were one. */
static int read_places(struct vpmt_agent *agent, uint32_t stack, uint32_t offset, uint8_t *bytes,
                       uint32_t count)
{
    const struct board *board = ((const struct station *)agent)->board;
    const size_t at = (size_t)stack << VPMT_STACK_OFFSET_BITS | offset;
    if (at + count > board->places_size)
        return 0;
    memcpy(bytes, board->places + at, count);
    return 1;
}

static bool add_station(struct lines *lines, const struct network *network, uint32_t node)
{
    const struct net *net = network->net;
    struct station *station = &lines->stations[node];
    uint32_t links = net_links_in_use(net, node);
    for_each_link (link, links) {
        const struct net_end far = net_peer(net, node, link);
        if (far.node != NET_NONE && far.link == NET_NONE)
            links &= ~(1U << link);
    }
    const bool has_host_port = net->host.node == node && net->host.link == NET_NONE;
    station->board = &network->boards[node];
    station->agent.monitor = station->board->monitor;
    station->agent.read_stack = station->board->places ? read_places : NULL;
    station->uarts =
        calloc((size_t)MAX(__builtin_popcount(links) + has_host_port, 1), sizeof *station->uarts);
    bool ok = station->uarts;
    for_each_link (link, links)
        ok = ok && add_uart(lines, net, node, link);
    return ok && (!has_host_port || add_uart(lines, net, node, VPMT_HOST_PORT));
}

static bool wire_up(struct lines *lines, const struct network *network)
{
    const struct net *net = network->net;
    for (uint32_t node = 0; node < net->nodes.count; node++)
        if (!add_station(lines, network, node))
            return false;
    for (size_t i = 0; i < net->wires.count; i++) {
        const struct net_wire *wire = &net->wires.items[i];
        if (wire->a.link == NET_NONE || wire->b.link == NET_NONE)
            continue;
        struct uart *a = find_uart(lines, wire->a), *b = find_uart(lines, wire->b);
        a->far = b;
        b->far = a;
    }
    struct uart *root = find_uart(lines, net->host), *host = &lines->host;
    *host = (struct uart){.lines = lines, .far = root, .bus = root->bus};
    root->far = host;
    return (!host->bus || array_push(&host->bus->ends, host)) &&
           engine_add(&lines->engine, &host->timer, arrive);
}

struct lines *lines_create(const struct network *network, const struct line_options *options,
                           struct error *error)
{
    struct lines *lines = calloc(1, sizeof *lines);
    if (lines) {
        *lines = (struct lines){
            .options = options,
            .engine = {.now = MAX(network->engine.now, 0)},
            .stations = calloc(network->net->nodes.count, sizeof(struct station)),
            .station_count = network->net->nodes.count,
            .buses = calloc(network->net->buses.count + 1, sizeof(struct shared_line)),
            .bus_count = network->net->buses.count,
            .console_text = "",
            .seed = options->seed};
        if (lines->stations && lines->buses && wire_up(lines, network))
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
        free(lines->stations[node].uarts);
    for (size_t i = 0; lines->buses && i < lines->bus_count; i++)
        free(lines->buses[i].ends.items);
    free(lines->buses);
    free(lines->stations);
    buffer_free(&lines->written.bytes);
    engine_free(&lines->engine);
    free(lines);
}

void lines_kill(struct lines *lines, uint32_t node)
{
    struct station *station = &lines->stations[node];
    station->is_dead = true;
    for (size_t i = 0; i < station->uart_count; i++)
        if (station->uarts[i].bus)
            set_driver(&station->uarts[i], false);
}

void lines_stick_driver(struct lines *lines, uint32_t node, uint32_t link, bool is_on)
{
    struct uart *uart = find_uart(lines, (struct net_end){node, link});
    uart->is_stuck = false;
    set_driver(uart, is_on);
    uart->is_stuck = true;
}

bool lines_say(struct lines *lines, uint32_t node, uint32_t link, const void *bytes, size_t size)
{
    if (!vpmt_agent_queue(&lines->stations[node].agent, link, bytes, size))
        return false;
    start_sending(find_uart(lines, (struct net_end){node, link}));
    return true;
}

bool lines_write(struct lines *lines, const void *bytes, size_t size)
{
    buffer_add(&lines->written.bytes, bytes, size);
    start_sending(&lines->host);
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

uint64_t lines_collisions(const struct lines *lines)
{
    return lines->collisions;
}

bool lines_are_busy(const struct lines *lines)
{
    return lines->has_byte || lines->engine.heap.count > 0;
}
