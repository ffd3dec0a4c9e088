/* What a board supplies to run node programs. cortex-m/mps2-an385.c is an example.
 * Every interrupt goes to one handler, which makes these calls. After a fault they are polled. */
#ifndef VPMT_BOARD_H
#define VPMT_BOARD_H

#include <stdint.h>

#define VPMT_REGISTER(address) (*(volatile uint32_t *)(address))

/* The tick must come at least once in VPMT_TICK_LIMIT counts of the clock. */
extern const uint32_t vpmt_board_clock_hz, vpmt_board_tick_hz;

/* Starts the clock, and the tick's interrupt. */
void vpmt_board_start(void);

/* Counts up through all 32 bits, also in sleep. */
uint32_t vpmt_board_clock(void);

/* Clears the interrupts of the tick and the UARTs, and says whether there has been a tick. */
int vpmt_board_acknowledge(void);

/* UARTs count from 0. An open one interrupts when a byte arrives. */
void vpmt_board_open(uint32_t uart);
int vpmt_board_receive(uint32_t uart); /* a byte, or -1 */

/* If it says no, the UART must interrupt once it has room. */
int vpmt_board_can_send(uint32_t uart);
void vpmt_board_send(uint32_t uart, uint8_t byte);

/* Optional, for a UART on a bus whose transceiver has a driver-enable pin. The first sets the pin.
 * The second says whether the last byte has left the shift register; if it says no, the UART must
 * interrupt once it has. */
void vpmt_board_drive(uint32_t uart, int is_on);
int vpmt_board_has_sent(uint32_t uart);

/* Optional, for profile=on: a timer for the samples, other than SysTick. The first clears its
 * interrupt, and has it come after that many counts of the clock. The second says whether this
 * interrupt is the timer's. If so, none of the other calls is made, and any other interrupt that is
 * due must still come. */
void vpmt_board_sample_after(uint32_t counts);
int vpmt_board_is_sampling(void);

/* Resets the chip, and leaves RAM as it is. It may return before that happens. */
void vpmt_board_reset(void);

/* Optional: which node this is, from straps for example. By default, the last word of flash. */
uint32_t vpmt_board_id(void);

#endif
