/* Coroutines, and the rest of what depends on the host's instruction set. */
#ifndef SIM_NATIVE_FIBER_H
#define SIM_NATIVE_FIBER_H

#include "base/unwind.h"

#if !defined(__x86_64__) && !defined(__aarch64__) && !defined(FIBER_UCONTEXT)
#define FIBER_UCONTEXT
#endif

#ifdef FIBER_UCONTEXT
#include <ucontext.h>
typedef ucontext_t fiber_registers;
#else
typedef void *fiber_registers; /* the stack pointer; the rest are on the stack */
#endif

/* A cleared one stands for the thread's own stack. */
struct fiber {
    fiber_registers registers;
    const void *stack;
    size_t size;
    void (*entry)(void); /* never returns */
};

void fiber_make(struct fiber *fiber, void *stack, size_t size, void (*entry)(void));
void fiber_switch(struct fiber *from, struct fiber *to);

#define CACHE_LINE 64

/* Prefetches the top of its stack, for a switch soon. Unless it is inlined, GCC drops it. */
static inline __attribute__((always_inline)) void fiber_prefetch(const struct fiber *fiber)
{
#ifndef FIBER_UCONTEXT
    for (int line = 0; line < 5; line++)
        __builtin_prefetch((const char *)fiber->registers + line * CACHE_LINE);
#else
    (void)fiber;
#endif
}

/* Switches and never comes back. A signal handler may call it. */
_Noreturn void fiber_exit(struct fiber *from, struct fiber *to);

/* The registers from which a stack can be unwound. All are 0 on a host whose own are not known. */
struct fiber_point {
    uintptr_t code, stack, frame, link;
    bool is_exact; /* `code` is an instruction that was interrupted, and no return address */
};

/* Of one that has switched to another. */
struct fiber_point fiber_resting_point(const struct fiber *fiber);

/* From a signal handler's context. */
struct fiber_point fiber_interrupted_point(const void *signal_context);

/* That of the function which calls this. */
struct fiber_point fiber_present_point(void);

/* DWARF's numbers. */
#ifdef __aarch64__
enum { FIBER_FRAME_POINTER = 29, FIBER_LINK_REGISTER = 30, FIBER_STACK_POINTER = 31 };
#else
enum { FIBER_FRAME_POINTER = 6, FIBER_STACK_POINTER = 7, FIBER_LINK_REGISTER = 16 };
#endif

static inline void fiber_load_point(struct frame_registers *registers, struct fiber_point point)
{
    registers->pc = point.code;
    registers->known = 0;
    registers_set(registers, FIBER_STACK_POINTER, point.stack);
    registers_set(registers, FIBER_FRAME_POINTER, point.frame);
    if (point.link)
        registers_set(registers, FIBER_LINK_REGISTER, point.link);
}

/* Goes back to the caller, from a call that has led to no code. */
bool fiber_undo_call(struct frame_registers *registers, struct stack_reader reader);

/* Whether the code at that address is a loop of only no-ops and jumps. */
bool fiber_is_empty_loop(const void *code);

#endif
