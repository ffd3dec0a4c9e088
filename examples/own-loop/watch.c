/* All that was added for VPMT, apart from the hooks in main.c. */
#include "watch.h"

#include "board.h"

#include <vpmt/bus.h>
#include <vpmt/port.h>
#include <vpmt/profile.h>
#include <vpmt_fault.h>
#include <vpmt_main_stack.h>
#include <vpmt_vectors.h>

enum { PROFILE_PERIOD = BOARD_HZ / 500 };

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
    vpmt_stacks_open(watched, NULL, NULL);
    vpmt_find_main_stack(watched);
#ifdef PROFILE
    vpmt_profile_open(watched, VPMT_PROFILE_OF_REGISTERS);
    SPARE_TIMER->reload = PROFILE_PERIOD;
    SPARE_TIMER->control = TIMER_RUN;
    BOARD_IRQ_ENABLE = SPARE_TIMER_IRQ;
#endif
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

#ifdef PROFILE
/* It reads the stack pointer first, so vpmt_count_interrupts() leaves it alone. */
VPMT_FRAME_HANDLER(on_spare_timer, frame)
{
    static uint32_t random;
    SPARE_TIMER->reload = vpmt_profile_jitter(&random, PROFILE_PERIOD);
    SPARE_TIMER->clear = 1;
    vpmt_profile_sample(watched, frame->pc, frame->lr);
}
#endif

/* No interrupt gets in here, so this does their work. */
VPMT_FRAME_HANDLER(on_fault, frame)
{
    vpmt_halt_on_fault(watched, frame);
    for (;;) {
        on_spare_uart();
        if (SYSTICK->control & SYSTICK_WRAPPED)
            vpmt_tasks_tick(watched);
    }
}
