#ifndef START_H
#define START_H

#include <stddef.h>
#include <stdint.h>

#define APART __attribute__((noinline))

#ifdef __arm__
#define HANDLER
#define TRAP() __asm__ volatile("svc 0" ::: "memory")
#else
#define HANDLER __attribute__((interrupt, aligned(4)))
#define TRAP() __asm__ volatile("ecall" ::: "memory")
#endif

void main_top(void); /* an address from the linker, in the type of a vector */

int main(void);
void on_trap(void);
void on_fault(void); /* only on a Cortex-M */

#endif
