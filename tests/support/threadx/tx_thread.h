/* A mock; see tx_api.h. */
#ifndef TESTS_SUPPORT_THREADX_TX_THREAD_H
#define TESTS_SUPPORT_THREADX_TX_THREAD_H

#include "tx_api.h"

extern TX_THREAD *_tx_thread_current_ptr, *_tx_thread_execute_ptr;
extern uint32_t _tx_thread_system_state;

#define TX_THREAD_GET_SYSTEM_STATE() _tx_thread_system_state

#endif
