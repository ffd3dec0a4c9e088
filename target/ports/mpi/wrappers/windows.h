/* The operations of one-sided communication. Each function takes NULL for a window that is not
 * known, and MPI_ANY_SOURCE for all targets. */
#ifndef VPMT_MPI_WRAPPERS_WINDOWS_H
#define VPMT_MPI_WRAPPERS_WINDOWS_H

#include "operations.h"

void plan_post(struct call *call, struct communicator *window, MPI_Group origins);
void plan_start(struct call *call, struct communicator *window, MPI_Group targets);
void plan_complete(struct call *call, struct communicator *window);
void plan_window_wait(struct call *call, struct communicator *window);
void end_window_test(struct call *call, struct communicator *window, bool is_complete);

/* `flags` are of enum vpmt_access. */
void plan_access(struct call *call, const struct communicator *window, int target, uint32_t flags);

void plan_lock(struct call *call, const struct communicator *window, int target, bool is_exclusive);

/* For the lock that the call has taken. */
void hold_lock(const struct call *call, struct communicator *window);
void release_lock(struct communicator *window, int target);

#endif
