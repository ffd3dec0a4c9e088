/* Firmware as it was written against the first release's headers. It must build as it is. */
#include <vpmt/agent.h>
#include <vpmt/port.h>

uint32_t vpmt_region[VPMT_MIN_RESERVE / 4];
volatile uint32_t timer, is_masked;
volatile uint8_t uart;

static struct vpmt_agent_port ports[VPMT_PORTS];
static struct vpmt_agent agent = {.ports = {&ports[0], [VPMT_HOST_PORT] = &ports[VPMT_LINKS]}};
static void (*const link_hooks[])(vpmt_monitor *, uint32_t) = {vpmt_monitor_link_begin,
                                                               vpmt_monitor_link_end};

uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    static uint32_t clock;
    (void)monitor;
    return vpmt_extend_clock(&clock, (uint16_t)timer);
}

uint32_t vpmt_port_lock(void)
{
    return is_masked++;
}

void vpmt_port_unlock(uint32_t saved)
{
    is_masked = saved;
}

static void wait_on_links(vpmt_monitor *monitor)
{
    static const uint32_t bits = VPMT_OUTPUT(0) | VPMT_INPUT(3);
    link_hooks[0](monitor, bits);
    vpmt_monitor_wait(monitor, bits | VPMT_WAIT_ANY | VPMT_WAIT_TIMER, VPMT_NO_PEER, 0);
    vpmt_monitor_name_place(&monitor->waits[0].place, "main.c:12");
    vpmt_monitor_idle(monitor);
    vpmt_monitor_woke(monitor, timer);
    vpmt_monitor_running(monitor);
    vpmt_monitor_clear_waits(monitor);
    link_hooks[1](monitor, bits);
    vpmt_monitor_count(monitor, VPMT_SENT, 4);
}

static void serve(void)
{
    uint8_t byte = uart;
    vpmt_agent_sync(&agent, 0, VPMT_SYNC_BEFORE);
    vpmt_agent_feed(&agent, VPMT_HOST_PORT, &byte, 1);
    vpmt_agent_queue(&agent, VPMT_HOST_PORT, "text", 4);
    while (vpmt_agent_poll(&agent, VPMT_HOST_PORT, &byte, 1) || ports[0].sync_rounds)
        uart = byte;
}

int main(void)
{
    static const struct vpmt_config config = {.size = sizeof vpmt_region,
                                              .build = 1,
                                              .clock_hz = 1000000,
                                              .options = VPMT_EVENTS | VPMT_CONTINUE_ON_RESET,
                                              .name = "node"};
    static struct vpmt_event event;
    vpmt_monitor *monitor = agent.monitor = vpmt_monitor_open(vpmt_region, &config);
    vpmt_monitor_continue(monitor);
    vpmt_monitor_start(monitor);
    vpmt_monitor_tick(monitor);
    vpmt_monitor_catch_up(monitor, VPMT_TICK_LIMIT);
    wait_on_links(monitor);
    event.what = VPMT_EVENT_WHAT(VPMT_EVENT_MARK, vpmt_monitor_site(monitor, "mark", "main.c", 9));
    vpmt_monitor_event(monitor, &event);
    serve();
    vpmt_monitor_finish(monitor);
    vpmt_monitor_freeze(monitor, VPMT_FROZEN_BY_PROGRAM, "done");
    vpmt_monitor_halt(monitor, "fault", 0);
    vpmt_monitor_name_place(&monitor->halt, "main.c:20");
    if (monitor->frozen && agent.was_rearmed)
        vpmt_monitor_rearm(monitor);
    return 0;
}
