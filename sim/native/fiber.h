/* Coroutines, and the rest of what depends on the host's instruction set. */
#ifndef SIM_NATIVE_FIBER_H
#define SIM_NATIVE_FIBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* The instruction that a signal interrupted, from its handler's context; NULL if unknown. */
const void *fiber_interrupted_at(const void *signal_context);

/* Whether the code at that address is a loop of only no-ops and jumps. */
bool fiber_is_empty_loop(const void *code);

#endif
