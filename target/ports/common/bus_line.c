/* An answer goes out at once. All else listens first: what the agent relays needs one quiet slot,
 * and the programs' frames more, by their turn. The host's adapter does not listen, so after a
 * collision the programs stand back until the collector pauses. */
#include "bus_line.h"
#include "internal.h"

#define LONGEST_PAUSE (50 * VPMT_MILLISECOND)   /* within a frame */
#define COLLECTOR_DELAY (30 * VPMT_MILLISECOND) /* before a reply, or the next request */
#define COLLISION_HOLD (100 * VPMT_MILLISECOND) /* longer than the collector takes to ask again */
#define WARY_PERIOD (2000 * VPMT_MILLISECOND)

__attribute__((weak)) void vpmt_board_drive(uint32_t uart, int is_on)
{
    (void)uart, (void)is_on;
}

__attribute__((weak)) int vpmt_board_has_sent(uint32_t uart)
{
    return vpmt_board_can_send(uart);
}

static void drive(struct vpmt_bus_port *port, int is_on)
{
    vpmt_board_drive(((struct vpmt_line *)port)->uart, is_on);
}

void vpmt_line_open(struct vpmt_line *line, uint32_t link)
{
    line->uart = vpmt_this.setup->uarts[link];
    line->port.drive = drive;
    vpmt_bus_join(&line->port, &vpmt_this.agent, link);
    vpmt_board_drive(line->uart, 0);
}

static void note_frame(struct vpmt_line *line, uint32_t kind)
{
    if (kind == 0) {
        line->held_until = line->now + COLLISION_HOLD;
        line->wary_until = line->now + WARY_PERIOD;
    } else if (kind < VPMT_FIRST_USER_KIND) {
        const int is_over =
            VPMT_KIND_CLASS(kind) == VPMT_CLASS_REPLY && line->now >= line->wary_until;
        line->held_until = line->now + (is_over ? 0 : COLLECTOR_DELAY);
    }
    vpmt_this.has_heard_rearm |= kind == VPMT_ASK_REARM;
}

void vpmt_line_feed(struct vpmt_line *line, uint8_t byte)
{
    const uint32_t queued = line->port.port.queued;
    const uint32_t kind = vpmt_bus_feed(&line->port, &byte, 1);
    if (byte == 0 && line->is_in_frame)
        note_frame(line, kind);
    line->is_answering |= line->port.port.queued > queued;
    line->is_in_frame = byte != 0;
    line->was_used = 1;
}

void vpmt_line_tick(struct vpmt_line *line, uint64_t now)
{
    line->now = now;
    if (line->was_used || line->port.is_driving)
        line->quiet_since = now;
    line->was_used = 0;
}

/* A slot is a tick, but no less than a millisecond, in which two bytes pass at 19,200 baud. */
static int has_been_quiet(const struct vpmt_line *line, uint32_t slots)
{
    const uint64_t tick = 1000000 / vpmt_board_tick_hz;
    const uint64_t slot = tick > VPMT_MILLISECOND ? tick : VPMT_MILLISECOND;
    const uint64_t wanted = slots * slot + (line->is_in_frame ? LONGEST_PAUSE : 0);
    return !line->was_used && line->now - line->quiet_since + slot / 2 >= wanted;
}

/* Turns are two slots apart, because the nodes' ticks are not in step. */
int vpmt_line_is_free(const struct vpmt_line *line, uint32_t turn)
{
    return !line->port.is_driving && line->port.port.queued == 0 && line->now >= line->held_until &&
           has_been_quiet(line, 3 + 2 * turn);
}

void vpmt_line_send(struct vpmt_line *line)
{
    struct vpmt_bus_port *port = &line->port;
    uint8_t byte;
    if (!port->is_driving && !line->is_answering && !(port->port.queued && has_been_quiet(line, 1)))
        return;
    line->is_answering = 0;
    line->was_used = 1;
    while (port->port.queued && vpmt_board_can_send(line->uart) && vpmt_bus_poll(port, &byte, 1))
        vpmt_board_send(line->uart, byte);
    if (port->port.queued == 0 && vpmt_board_has_sent(line->uart))
        vpmt_bus_sent(port);
}
