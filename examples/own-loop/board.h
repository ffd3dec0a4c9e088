/* The parts of Arm's MPS2 AN385 board that this program uses. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define BOARD_HZ 25000000U
#define BOARD_COUNTER (*(volatile uint32_t *)0x40028018) /* counts up, also in sleep */
#define BOARD_IRQ_ENABLE (*(volatile uint32_t *)0xE000E100)

struct systick {
    uint32_t control, reload;
};

#define SYSTICK ((volatile struct systick *)0xE000E010)
enum { SYSTICK_RUN = 7, SYSTICK_WRAPPED = 1 << 16, TICK_HZ = 100 };

struct timer {
    uint32_t control, value, reload, clear;
};

#define SPARE_TIMER ((volatile struct timer *)0x40001000)
enum { TIMER_RUN = 9, SPARE_TIMER_IRQ = 1 << 9 };

struct uart {
    uint32_t data, state, control, clear, divider;
};

#define LINK_UART ((volatile struct uart *)0x40004000)
#define SPARE_UART ((volatile struct uart *)0x40005000)
enum { SPARE_UART_IRQS = 1 << 2 | 1 << 3 };
enum { UART_TX = 1, UART_RX = 2, UART_INTERRUPTS = 4 | 8 };

static inline void uart_open(volatile struct uart *uart, uint32_t control)
{
    uart->divider = BOARD_HZ / 115200;
    uart->control = control;
    (void)uart->data; /* a byte that came too early would block the next */
}

static inline uint32_t interrupts_off(void)
{
    uint32_t were_off;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(were_off) : : "memory");
    return were_off;
}

static inline void interrupts_restore(uint32_t were_off)
{
    __asm__ volatile("msr primask, %0" : : "r"(were_off) : "memory");
}

/* start.c calls these. */
int main(void);
void on_reset(void);
void on_tick(void);
void on_spare_uart(void);
void on_spare_timer(void);
void on_fault(void);

#endif
