/* Only its own thread writes to a region, and it reads the clock once for all the hooks. */
#ifndef VPMT_MPI_PORT_H
#define VPMT_MPI_PORT_H

#include <vpmt/monitor.h>

/* The usual kind would cost a function call at each use. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern THREAD_LOCAL uint64_t log_now;

static inline uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    (void)monitor;
    return (uint32_t)log_now;
}

static inline uint32_t vpmt_port_lock(void)
{
    return 0;
}

static inline void vpmt_port_unlock(uint32_t saved)
{
    (void)saved;
}

#endif
