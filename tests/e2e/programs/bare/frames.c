/* Goes once through frames of many shapes, so that it can be stopped at every instruction. */
#include "start.h"

#include <stdarg.h>

volatile int sink;
volatile float real = 1.5F;

/* The linker discards it, and leaves its unwind table at address 0, over the real code. */
#define FOUR(code) code code code code
void discarded(void);
void discarded(void)
{
    volatile int room[50] = {0};
    FOUR(FOUR(FOUR(FOUR(sink = room[sink];))))
}

APART int leaf(int value)
{
    return sink = value + 1;
}

APART int small_frame(int value)
{
    volatile int room[5];
    room[value & 3] = value;
    return room[value & 3];
}

APART int large_frame(int value)
{
    volatile char room[5000];
    room[value] = (char)leaf(value);
    return room[value];
}

APART int varying_frame(int count)
{
    volatile int room[count];
    room[0] = small_frame(count);
    return room[0];
}

APART int many_registers(int a, int b)
{
    const int c = sink, d = sink, e = sink, f = sink, g = sink, h = sink, i = sink;
    leaf(a);
    return ((((((a + b) ^ c) + d) ^ e) + f) ^ g) + (h ^ i);
}

APART int last_of(int count, ...)
{
    va_list values;
    int last = 0;
    va_start(values, count);
    while (count-- > 0)
        last = leaf(va_arg(values, int));
    va_end(values);
    return last;
}

APART int recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0)
        sink = recurse(depth - 1);
    return sink;
}

APART int tail(int value)
{
    return small_frame(leaf(value));
}

int (*volatile pointer)(int value) = tail;

static inline __attribute__((always_inline)) int inlined(int value)
{
    return pointer(value) + 1;
}

HANDLER void on_trap(void)
{
    sink = small_frame(1);
#ifdef __arm__
    TRAP(); /* which becomes a fault here */
#else
    __asm__ volatile("csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0" ::: "t0");
#endif
    sink = 0;
}

void on_fault(void)
{
    sink = leaf(2);
}

/* Its return address stays in the link register, and its odd push needs the alignment word. */
APART void trap_in_leaf(void)
{
    volatile int word = sink;
    TRAP();
    sink = word;
}

APART void trap_with_floats(void)
{
#ifdef __ARM_FP
    const float kept = real * real;
    trap_in_leaf();
    real = kept;
#endif
}

APART void done(void)
{
    sink = 0;
}

APART __attribute__((noreturn)) void never_return(void)
{
    sink = many_registers(1, 2);
    sink++;
    for (;;)
        done();
}

int main(void)
{
    sink = large_frame(3);
    sink = varying_frame(sink);
    sink = last_of(2, 5, 6);
    sink = recurse(2);
    sink = inlined(4);
    trap_in_leaf();
    trap_with_floats();
    never_return();
}
