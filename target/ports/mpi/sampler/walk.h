/* Takes a thread's stack, as codes. A signal handler may call all of it, but it changes errno. */
#ifndef VPMT_MPI_WALK_H
#define VPMT_MPI_WALK_H

#include "codes.h"
#include "frames.h"

#include <ucontext.h>

#if defined __LP64__ && (defined __x86_64__ || defined __AARCH64EL__)
#define CAN_WALK true
#else
#define CAN_WALK false
#endif

/* `context` is a signal handler's, or from getcontext(). */
struct frame frame_of_context(const ucontext_t *context);

/* The frame that begins there, whose callee has saved the frame pointer. False if the address is
 * NULL, or is not enough on this machine. */
bool frame_of_caller(struct frame *frame, const void *address);

/* Fills in the count and the codes. The thread must stay where it is meanwhile, or the stack may be
 * wrong. */
void walk(struct vpmt_rank_stack *stack, struct frame frame, struct code_book *book);

#endif
