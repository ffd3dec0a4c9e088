/* The work of the one interrupt: UARTs, the agent and the tick. Each link's share of it goes to
 * the code for wires or for buses. */
#include "internal.h"

/* After re-arming, time for the reply to leave and for requests to the nodes behind to pass.
 * On a bus it counts from the last member's re-arming, so that none restarts into the old run. */
#define RESTART_DELAY (200 * VPMT_MILLISECOND)

uint64_t vpmt_uptime(void)
{
    static uint64_t counted;
    const uint32_t saved = vpmt_port_lock();
    const uint64_t now = counted += vpmt_board_clock() - (uint32_t)counted;
    vpmt_port_unlock(saved);
    const volatile uint32_t hz =
        vpmt_board_clock_hz; /* so that the work stays between the counts */
    if (VPMT_PROFILE)
        vpmt_this.in_helpers++;
    const volatile uint64_t us = now / hz * 1000000 + now % hz * 1000000 / hz;
    if (VPMT_PROFILE)
        vpmt_this.in_helpers--;
    return us;
}

void vpmt_pause(void)
{
    const uint32_t saved = vpmt_port_lock();
    vpmt_chip_sleep();
    vpmt_port_unlock(saved);
}

static void deliver(struct vpmt_agent *agent, uint32_t port, const uint8_t *message, size_t size)
{
    (void)agent;
    if (vpmt_is_on_bus(port))
        vpmt_bus_link_deliver(port, message, size);
    else
        vpmt_link_deliver(port, message, size);
}

void vpmt_open_ports(void)
{
    struct vpmt_agent_port *spare = vpmt_firmware.ports;
    for (uint32_t port = 0; port < VPMT_PORTS; port++) {
        const uint32_t uart = vpmt_this.setup->uarts[port];
        if (uart == VPMT_NO_UART)
            continue;
        if (vpmt_is_on_bus(port))
            vpmt_bus_link_open(port);
        else
            vpmt_this.agent.ports[port] = spare++;
        vpmt_board_open(uart);
    }
    vpmt_this.agent.deliver = deliver;
}

static void send_on_wire(uint32_t port)
{
    const struct vpmt_agent_port *out = vpmt_this.agent.ports[port];
    const uint32_t uart = vpmt_this.setup->uarts[port];
    uint8_t byte;
    while (out && out->queued && vpmt_board_can_send(uart) &&
           vpmt_agent_poll(&vpmt_this.agent, port, &byte, 1))
        vpmt_board_send(uart, byte);
}

void vpmt_send_queued(void)
{
    for (uint32_t port = 0; port < VPMT_PORTS; port++) {
        if (vpmt_is_on_bus(port))
            vpmt_bus_link_send_queued(port);
        else
            send_on_wire(port);
    }
}

void vpmt_port_output(struct vpmt_runtime *runtime, uint32_t link, const void *data, size_t size)
{
    const uint32_t saved = vpmt_port_lock();
    if (vpmt_is_on_bus(link))
        vpmt_bus_link_output(link, runtime->current->peer, data, size);
    else
        vpmt_link_output(link, data, size);
    vpmt_send_queued();
    vpmt_port_unlock(saved);
}

void vpmt_port_input(struct vpmt_runtime *runtime, uint32_t link, void *data, size_t size)
{
    const uint32_t saved = vpmt_port_lock();
    (void)runtime;
    if (vpmt_is_on_bus(link))
        vpmt_bus_link_input(link, data, size);
    else
        vpmt_link_input(link, data, size);
    vpmt_send_queued();
    vpmt_port_unlock(saved);
}

int vpmt_port_has_input(struct vpmt_runtime *runtime, uint32_t link)
{
    (void)runtime;
    return vpmt_is_on_bus(link) ? vpmt_bus_link_has_input(link) : vpmt_link_has_input(link);
}

/* A frame's worth at most, so that a line that never pauses cannot shut out the others. */
static void receive(uint32_t port)
{
    for (uint32_t count = 0; count < VPMT_FRAME_BYTES; count++) {
        const int received = vpmt_board_receive(vpmt_this.setup->uarts[port]);
        const uint8_t byte = (uint8_t)received;
        if (received < 0)
            return;
        if (vpmt_is_on_bus(port))
            vpmt_bus_link_feed(port, byte);
        else
            vpmt_agent_feed(&vpmt_this.agent, port, &byte, 1);
    }
}

static void restart_if_rearmed(uint64_t now)
{
    static uint64_t restart_at;
    if (!vpmt_this.agent.was_rearmed || vpmt_this.has_heard_rearm) {
        vpmt_this.has_heard_rearm = 0;
        restart_at = now + RESTART_DELAY;
    } else if (now >= restart_at) {
        vpmt_this.agent.monitor->collected = 1;
        vpmt_board_reset();
    }
}

static void tick(void)
{
    const uint64_t now = vpmt_uptime();
    vpmt_tasks_tick(vpmt_this.agent.monitor);
    for (uint32_t link = 0; link < VPMT_LINKS; link++) {
        if (vpmt_is_on_bus(link))
            vpmt_bus_link_tick(link, now);
        else
            vpmt_link_retry(link, now);
    }
    restart_if_rearmed(now);
}

void vpmt_serve(void)
{
    if (vpmt_board_acknowledge())
        tick();
    for (uint32_t port = 0; port < VPMT_PORTS; port++)
        if (vpmt_this.agent.ports[port])
            receive(port);
    vpmt_send_queued();
}
