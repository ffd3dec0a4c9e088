/* A mock of what VPMT's port uses of ThreadX. Only the names are the kernel's. */
#ifndef TESTS_SUPPORT_THREADX_TX_API_H
#define TESTS_SUPPORT_THREADX_TX_API_H

#include "target/ports/threadx/vpmt_threadx.h"

#define TX_MAX_PRIORITIES 32U
#define TX_NO_WAIT 0U
#define TX_WAIT_FOREVER UINT32_MAX
#define TX_SUCCESS 0U
#define TX_AND 2U

enum {
    TX_READY,
    TX_COMPLETED,
    TX_TERMINATED,
    TX_SUSPENDED,
    TX_SLEEP,
    TX_QUEUE_SUSP,
    TX_SEMAPHORE_SUSP,
    TX_EVENT_FLAG,
    TX_BLOCK_MEMORY,
    TX_BYTE_MEMORY,
    TX_MUTEX_SUSP,
    TX_PRIORITY_CHANGE
};

typedef struct TX_THREAD_STRUCT {
    const char *tx_thread_name;
    unsigned tx_thread_user_priority, tx_thread_state, tx_thread_suspend_status;
    void (*tx_thread_entry)(uint32_t parameter);
    uint32_t tx_thread_entry_parameter;
    void *tx_thread_suspend_control_block;
    void *tx_thread_stack_ptr, *tx_thread_stack_start, *tx_thread_stack_end;
    TX_THREAD_USER_EXTENSION
} TX_THREAD;

#endif
