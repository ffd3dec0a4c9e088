/* Arm's MPS2 board with the AN385 image: five UARTs, a counter in the FPGA, and timer 1 for the
 * profile. */
#include "../common/board.h"

#define SYSTEM_HZ 25000000U
#define BAUD 115200U

#define COUNTER VPMT_REGISTER(0x40028018)
#define PRESCALE VPMT_REGISTER(0x4002801C)
#define SYSTICK_CONTROL VPMT_REGISTER(0xE000E010)
#define SYSTICK_RELOAD VPMT_REGISTER(0xE000E014)
#define NVIC_ENABLE VPMT_REGISTER(0xE000E100)
#define ICSR VPMT_REGISTER(0xE000ED04)
#define TIMER(offset) VPMT_REGISTER(0x40001000 + (offset))
#define AIRCR VPMT_REGISTER(0xE000ED0C)

enum { SYSTICK_ON = 7, SYSTICK_HAS_WRAPPED = 1 << 16, REQUEST_RESET = 0x05FA0004 };
enum { TIMER_CONTROL = 0, TIMER_RELOAD = 8, TIMER_CLEAR = 12 };
enum { TIMER_ON = 9, TIMER_INTERRUPT = 9, FIRST_INTERRUPT = 16, ACTIVE_EXCEPTION = 0x1FF };
enum { DATA = 0, STATE = 4, CONTROL = 8, CLEAR = 12, DIVIDER = 16 };
enum { TX = 1, RX = 2, TX_INTERRUPT = 4, RX_INTERRUPT = 8 };

static const struct {
    uintptr_t address;
    uint32_t rx_interrupt; /* the next one is for sending */
} uarts[] = {{0x40004000, 0}, {0x40005000, 2}, {0x40006000, 4}, {0x40007000, 18}, {0x40009000, 20}};

#define UART(uart, offset) VPMT_REGISTER(uarts[uart].address + (offset))

const uint32_t vpmt_board_clock_hz = 1000000, vpmt_board_tick_hz = 1000;

void vpmt_board_start(void)
{
    PRESCALE = SYSTEM_HZ / vpmt_board_clock_hz - 1;
    SYSTICK_RELOAD = SYSTEM_HZ / vpmt_board_tick_hz - 1;
    SYSTICK_CONTROL = SYSTICK_ON;
}

uint32_t vpmt_board_clock(void)
{
    return COUNTER;
}

int vpmt_board_acknowledge(void)
{
    for (uint32_t uart = 0; uart < sizeof uarts / sizeof *uarts; uart++)
        UART(uart, CLEAR) = TX | RX;
    return (SYSTICK_CONTROL & SYSTICK_HAS_WRAPPED) != 0;
}

void vpmt_board_open(uint32_t uart)
{
    UART(uart, DIVIDER) = SYSTEM_HZ / BAUD;
    UART(uart, CONTROL) = TX | RX | TX_INTERRUPT | RX_INTERRUPT;
    (void)UART(uart, DATA); /* or QEMU holds back bytes that came before now */
    NVIC_ENABLE = 3U << uarts[uart].rx_interrupt;
}

int vpmt_board_receive(uint32_t uart)
{
    return UART(uart, STATE) & RX ? (uint8_t)UART(uart, DATA) : -1;
}

int vpmt_board_can_send(uint32_t uart)
{
    return !(UART(uart, STATE) & TX);
}

void vpmt_board_send(uint32_t uart, uint8_t byte)
{
    UART(uart, DATA) = byte;
}

void vpmt_board_sample_after(uint32_t counts)
{
    TIMER(TIMER_RELOAD) = counts * (SYSTEM_HZ / vpmt_board_clock_hz); /* and the value with it */
    TIMER(TIMER_CLEAR) = 1;
    TIMER(TIMER_CONTROL) = TIMER_ON;
    NVIC_ENABLE = 1U << TIMER_INTERRUPT;
}

int vpmt_board_is_sampling(void)
{
    return (ICSR & ACTIVE_EXCEPTION) == FIRST_INTERRUPT + TIMER_INTERRUPT;
}

void vpmt_board_reset(void)
{
    AIRCR = REQUEST_RESET;
}
