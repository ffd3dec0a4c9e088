/* Firmware with its own main loop and link protocol. Every 10 ms it spends 3 ms on a sample, and
 * sends it as a line of text. The lines that name `watched` are VPMT's hooks. */
#include "board.h"
#include "watch.h"

#ifndef CRASH_AT
#define CRASH_AT 0 /* the sample at which to fault, from 1 */
#endif
#ifndef HANG_AT
#define HANG_AT 0 /* the sample that never ends */
#endif

enum { SAMPLES = 100, SAMPLE_CYCLES = BOARD_HZ / 1000 * 3 };

static volatile uint32_t ticks;

void on_tick(void)
{
    ticks++;
    vpmt_tasks_tick(watched);
}

static void sleep_until(uint32_t tick)
{
    while (ticks < tick) {
        const uint32_t were_off = interrupts_off();
        if (ticks < tick) {
            vpmt_monitor_idle(watched);
            __asm__ volatile("wfi");
        }
        interrupts_restore(were_off); /* the handler runs here */
    }
}

static uint32_t take_sample(uint32_t number)
{
    const uint32_t start = BOARD_COUNTER;
    if (number == CRASH_AT)
        __builtin_trap();
    while (BOARD_COUNTER - start < SAMPLE_CYCLES || number == HANG_AT)
        continue;
    return number * number;
}

static void send_text(const char *text)
{
    vpmt_task_link_begin(watched, VPMT_OUTPUT(0));
    for (; *text; text++) {
        while (LINK_UART->state & UART_TX)
            continue;
        LINK_UART->data = (uint8_t)*text;
    }
    vpmt_task_link_end(watched, VPMT_OUTPUT(0));
}

static void send_sample(uint32_t sample)
{
    static char line[] = "$00000\n";
    for (int digit = 5; digit > 0; digit--, sample /= 10)
        line[digit] = (char)('0' + sample % 10);
    send_text(line);
}

int main(void)
{
    watch_start();
    const uint32_t sampling = vpmt_task_make(watched, VPMT_TASK_JOB, "sample", 0, 0);
    const uint32_t sending = vpmt_task_make(watched, VPMT_TASK_JOB, "send", 0, 0);
    uart_open(LINK_UART, UART_TX);
    SYSTICK->reload = BOARD_HZ / TICK_HZ - 1;
    SYSTICK->control = SYSTICK_RUN;
    for (uint32_t number = 1; number <= SAMPLES; number++) {
        vpmt_job_begin(watched, sampling);
        const uint32_t sample = take_sample(number);
        vpmt_job_end(watched);

        vpmt_job_begin(watched, sending);
        send_sample(sample);
        vpmt_job_end(watched);

        sleep_until(number);
    }
    vpmt_monitor_finish(watched);
    for (;;)
        __asm__ volatile("wfi");
}
