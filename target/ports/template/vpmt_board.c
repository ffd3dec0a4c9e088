/* A port for any board. Copy this file into your firmware, compile it with every C file in
 * target/monitor/ and with target/include on the include path, and follow the five steps.
 * docs/guide/monitor-your-firmware.md has more. */
#include <vpmt/agent.h>
#include <vpmt/port.h>

/* Step 1: write these for your chip, or put your HAL's calls in their place. */
uint32_t board_timer(void);          /* counts up through 32 bits, also in sleep */
uint32_t board_interrupts_off(void); /* returns what board_interrupts_restore() needs */
void board_interrupts_restore(uint32_t saved);
int board_uart_get(uint8_t *byte); /* 0 if nothing has come; never waits */
int board_uart_has_room(void);
void board_uart_put(uint8_t byte);

/* Step 2: move these to a header, and call each as its comment below says. */
extern vpmt_monitor *vpmt_board_monitor;
void vpmt_board_start(uint32_t id);
void vpmt_board_serve(void);

/* Step 3: choose a size of 2 KB or more, and a section that start-up does not clear, so that the
 * log outlives a reset. Keep the name: vpmt-collect --elf looks for it. */
uint32_t vpmt_region[16 * 1024 / 4] __attribute__((section(".noinit")));

/* Step 4: describe the node. Have the linker script mark the ends of the code and constants, by
 * which one build is told from another. For links above 3, define VPMT_LINKS and set .links. */
extern const char board_code_start[], board_code_end[];
static struct vpmt_config config = {
    .size = sizeof vpmt_region,
    .clock_hz = 1000000, /* the rate of board_timer() */
    .tick_hz = 1000,     /* the rate at which you call vpmt_monitor_tick(); 0 if it varies */
};

/* Step 5: call the hooks of <vpmt/monitor.h> on this.
 *   vpmt_monitor_tick()       from a periodic interrupt
 *   vpmt_monitor_idle()       before the processor sleeps, or starts to poll for work
 *   vpmt_monitor_running()    when there is work again
 *   vpmt_monitor_link_begin() and _end() around each wait or transfer on a link
 *   vpmt_monitor_halt()       in fault handlers and failed assertions
 * To tell jobs, threads and interrupts apart, add those of <vpmt/tasks.h>. For the callers of a
 * hang or a halt, see <vpmt/stacks.h>, and for a profile <vpmt/profile.h>. */
vpmt_monitor *vpmt_board_monitor;

static struct vpmt_agent_port host_port;
static struct vpmt_agent agent = {.ports[VPMT_HOST_PORT] = &host_port};

/* With a 16-bit timer, return vpmt_extend_clock(&clock, timer), where `clock` is a static. */
uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    (void)monitor;
    return board_timer();
}

uint32_t vpmt_port_lock(void)
{
    return board_interrupts_off();
}

void vpmt_port_unlock(uint32_t saved)
{
    board_interrupts_restore(saved);
}

/* Call once the timer runs, and before any hook. Each node needs an id of its own, from 0. */
void vpmt_board_start(uint32_t id)
{
    config.id = id;
    config.image = vpmt_image_of(board_code_start, board_code_end);
    agent.monitor = vpmt_board_monitor = vpmt_monitor_open(vpmt_region, &config);
    vpmt_monitor_start(vpmt_board_monitor);
}

/* Call from the UART's interrupts, and in a loop after vpmt_monitor_halt(). If you collect with a
 * debug probe, delete this function and the agent. For a shared line, see <vpmt/bus.h>. */
void vpmt_board_serve(void)
{
    uint8_t byte;
    while (board_uart_get(&byte))
        vpmt_agent_feed(&agent, VPMT_HOST_PORT, &byte, sizeof byte);
    while (board_uart_has_room() && vpmt_agent_poll(&agent, VPMT_HOST_PORT, &byte, sizeof byte))
        board_uart_put(byte);
}
