/* A mock; see tx_api.h. */
#ifndef TESTS_SUPPORT_THREADX_TX_TIMER_H
#define TESTS_SUPPORT_THREADX_TX_TIMER_H

#include <stdint.h>

#define TX_TIMER_ID 99U

extern uint32_t _tx_timer_system_clock;

#endif
