/* QEMU's sifive_u machine: two UARTs, and mtime for the clock, the tick and the profile. */
#include "../common/board.h"

#define MTIME(word) VPMT_REGISTER(0x0200BFF8 + 4 * (word))
#define MTIMECMP(word) VPMT_REGISTER(0x02004000 + 4 * (word))
#define PLIC_PRIORITY(source) VPMT_REGISTER(0x0C000000 + 4 * (source))
#define PLIC_ENABLE VPMT_REGISTER(0x0C002000)
#define PLIC_THRESHOLD VPMT_REGISTER(0x0C200000)
#define PLIC_CLAIM VPMT_REGISTER(0x0C200004)
#define GPIO_DRIVE VPMT_REGISTER(0x10060008)
#define UART(uart, offset) VPMT_REGISTER(0x10010000 + 0x1000 * (uart) + (offset))
#define NOT_READY 0x80000000U

enum { FIRST_UART_SOURCE = 4, RESET_PIN = 1 << 10 };
enum { TX_DATA = 0, RX_DATA = 4, TX_CONTROL = 8, RX_CONTROL = 12, INTERRUPTS = 16 };
enum { ON = 1, WHEN_EMPTY = 1 << 16, TX = 1, RX = 2 };

const uint32_t vpmt_board_clock_hz = 1000000, vpmt_board_tick_hz = 1000;

/* The tick and the samples share the one comparator. */
static uint32_t tick_at, sample_at, has_samples;

static int is_due(uint32_t time)
{
    return (int32_t)(MTIME(0) - time) >= 0;
}

static void set_comparator(void)
{
    uint32_t high, low;
    do {
        high = MTIME(1);
        low = MTIME(0);
    } while (high != MTIME(1));
    const uint32_t first = has_samples && (int32_t)(sample_at - tick_at) < 0 ? sample_at : tick_at;
    const uint32_t next = (int32_t)(first - low) > 0 ? first : low;
    MTIMECMP(1) = high + (next < low);
    MTIMECMP(0) = next;
}

static void set_next_tick(void)
{
    tick_at = MTIME(0) + vpmt_board_clock_hz / vpmt_board_tick_hz;
    set_comparator();
}

void vpmt_board_sample_after(uint32_t counts)
{
    sample_at = MTIME(0) + counts;
    has_samples = 1;
    set_comparator();
}

int vpmt_board_is_sampling(void)
{
    return has_samples && is_due(sample_at);
}

void vpmt_board_start(void)
{
    PLIC_THRESHOLD = 0;
    set_next_tick();
}

uint32_t vpmt_board_clock(void)
{
    return MTIME(0);
}

int vpmt_board_acknowledge(void)
{
    const uint32_t source = PLIC_CLAIM;
    if (source) {
        UART(source - FIRST_UART_SOURCE, INTERRUPTS) = RX;
        PLIC_CLAIM = source;
    }
    const int has_ticked = is_due(tick_at);
    if (has_ticked)
        set_next_tick();
    return has_ticked;
}

void vpmt_board_open(uint32_t uart)
{
    UART(uart, TX_CONTROL) = ON | WHEN_EMPTY;
    UART(uart, RX_CONTROL) = ON;
    UART(uart, INTERRUPTS) = RX;
    PLIC_PRIORITY(FIRST_UART_SOURCE + uart) = 1;
    PLIC_ENABLE |= 1U << (FIRST_UART_SOURCE + uart);
}

int vpmt_board_receive(uint32_t uart)
{
    const uint32_t data = UART(uart, RX_DATA);
    return data & NOT_READY ? -1 : (uint8_t)data;
}

int vpmt_board_can_send(uint32_t uart)
{
    if (!(UART(uart, TX_DATA) & NOT_READY))
        return 1;
    UART(uart, INTERRUPTS) = TX | RX;
    return 0;
}

void vpmt_board_send(uint32_t uart, uint8_t byte)
{
    UART(uart, TX_DATA) = byte;
}

/* The pin is low from reset on, so driving it is enough. */
void vpmt_board_reset(void)
{
    GPIO_DRIVE |= RESET_PIN;
}
