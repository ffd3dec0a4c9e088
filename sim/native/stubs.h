/* Stubs that go between a program and a library function of any type. Each notes the call, charges
 * the running node a fixed cost, and jumps to the function. */
#ifndef SIM_NATIVE_STUBS_H
#define SIM_NATIVE_STUBS_H

#include <stdbool.h>
#include <stdint.h>

struct stub {
    void *target; /* set it to NULL to free the stub */
    int64_t blocks;
    bool was_called;
    void *code; /* what to call in place of the target */
};

/* NULL if all are taken, or if this kind of host has none. */
struct stub *stub_allocate(void *target, uint32_t cycles);

#endif
