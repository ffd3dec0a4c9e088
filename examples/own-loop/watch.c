/* All that was added for VPMT, apart from the hooks in main.c. */
#include "watch.h"

#include "board.h"

#include <vpmt/bus.h>
#include <vpmt/port.h>
#include <vpmt_vectors.h>

enum { STACKED_PC = 6 };

extern const char code_start[], code_end[]; /* from sampler.ld */

/* vpmt-collect --elf looks for this name. */
uint32_t vpmt_region[16 * 1024 / 4] __attribute__((section(".noinit")));
vpmt_monitor *watched;

#ifdef BUS_ID /* the spare UART is link 1, on a bus whose transceiver switches its own driver */
static struct vpmt_bus_port bus;
static struct vpmt_agent agent;
#define FEED(byte) vpmt_bus_feed(&bus, byte, 1)
#define POLL(byte) vpmt_bus_poll(&bus, byte, 1)
#else
static struct vpmt_agent_port spare;
static struct vpmt_agent agent = {.ports[VPMT_HOST_PORT] = &spare};
#define FEED(byte) vpmt_agent_feed(&agent, VPMT_HOST_PORT, byte, 1)
#define POLL(byte) vpmt_agent_poll(&agent, VPMT_HOST_PORT, byte, 1)
#endif

uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    (void)monitor;
    return BOARD_COUNTER;
}

uint32_t vpmt_port_lock(void)
{
    return interrupts_off();
}

void vpmt_port_unlock(uint32_t saved)
{
    interrupts_restore(saved);
}

void watch_start(void)
{
    static struct vpmt_config config = {.size = sizeof vpmt_region,
#ifdef BUS_ID
                                        .id = BUS_ID,
                                        .buses = 1 << 1,
#endif
                                        .clock_hz = BOARD_HZ,
                                        .tick_hz = TICK_HZ,
                                        .name = "sampler"};
    config.image = vpmt_image_of(code_start, code_end);
    agent.monitor = watched = vpmt_monitor_open(vpmt_region, &config);
    vpmt_tasks_open(watched, 0);
    vpmt_count_interrupts(watched);
#ifdef BUS_ID
    vpmt_bus_join(&bus, &agent, 1);
#endif
    uart_open(SPARE_UART, UART_TX | UART_RX | UART_INTERRUPTS);
    BOARD_IRQ_ENABLE = SPARE_UART_IRQS;
    vpmt_monitor_start(watched);
}

/* Served from the UART's interrupts, the agent answers even if the main loop hangs. */
void on_spare_uart(void)
{
    uint8_t byte;
    SPARE_UART->clear = UART_TX | UART_RX;
    while (SPARE_UART->state & UART_RX) {
        byte = (uint8_t)SPARE_UART->data;
        FEED(&byte);
    }
    while (!(SPARE_UART->state & UART_TX) && POLL(&byte))
        SPARE_UART->data = byte;
#ifdef BUS_ID
    if (!(SPARE_UART->state & UART_TX))
        vpmt_bus_sent(&bus);
#endif
}

/* No interrupt gets in here, so this does their work. */
void on_fault(const uint32_t *stacked_registers)
{
    vpmt_monitor_halt(watched, "HardFault", stacked_registers[STACKED_PC]);
    for (;;) {
        on_spare_uart();
        if (SYSTICK->control & SYSTICK_WRAPPED)
            vpmt_tasks_tick(watched);
    }
}
