/* Counts the time of SysTick and of every IRQ on a Cortex-M, with no change to their handlers.
 *
 * vpmt_count_interrupts() points VTOR at a table in RAM. Its first 15 entries are the firmware's,
 * and the rest lead through one function to the firmware's handlers. Define VPMT_IRQ_COUNT as the
 * chip's number of IRQs to make that table smaller, or as 0 to do without it. */
#ifndef VPMT_VECTORS_H
#define VPMT_VECTORS_H

#include <vpmt/port.h>
#include <vpmt/tasks.h>

#if !defined(__GNUC__) || !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'
#undef VPMT_IRQ_COUNT
#define VPMT_IRQ_COUNT 0
#elif !defined(VPMT_IRQ_COUNT)
#define VPMT_IRQ_COUNT (__ARM_ARCH == 6 ? 32 : 240)
#endif

#if VPMT_IRQ_COUNT == 0
static inline int vpmt_count_interrupts(vpmt_monitor *monitor)
{
    (void)monitor;
    return 0;
}
#else

/* For a kernel's port that has no hook of its own in the tick. */
#ifndef VPMT_AFTER_HANDLER
#define VPMT_AFTER_HANDLER()
#endif

#define VPMT_SYSTICK 15U
#define VPMT_VECTORS (16U + VPMT_IRQ_COUNT)
#define VPMT_VECTOR_ALIGNMENT                                                                      \
    (VPMT_VECTORS <= 64 ? 256 : VPMT_VECTORS <= 128 ? 512 : VPMT_VECTORS <= 256 ? 1024 : 2048)

#define VPMT_CORE_REGISTER(offset) (*(volatile uint32_t *)(0xE000E000U + (offset)))
#define VPMT_ICTR VPMT_CORE_REGISTER(0x004)
#define VPMT_ISPR(irq) VPMT_CORE_REGISTER(0x200 + (irq) / 32 * 4)
#define VPMT_CPUID VPMT_CORE_REGISTER(0xD00)
#define VPMT_ICSR VPMT_CORE_REGISTER(0xD04)
#define VPMT_VTOR VPMT_CORE_REGISTER(0xD08)
#define VPMT_CCR VPMT_CORE_REGISTER(0xD14)
#define VPMT_DCCMVAC VPMT_CORE_REGISTER(0xF68)

struct vpmt_vector_state {
    vpmt_monitor *monitor;
    uint32_t *table;
    uint32_t own_table;          /* the address of the firmware's, which may be 0 */
    uint8_t tasks[VPMT_VECTORS]; /* 1 more than each one's task, or 0 until it has first come */
};

/* Only a file that calls vpmt_count_interrupts() has this. */
static inline struct vpmt_vector_state *vpmt_vectors(void)
{
    static struct vpmt_vector_state vectors;
    return &vectors;
}

/* It is read each time, so a table that is short is never read past its end. */
static inline uint32_t vpmt_own_vector(uint32_t exception)
{
    return *(const volatile uint32_t *)(vpmt_vectors()->own_table + 4 * exception);
}

/* The processor fetches vectors past the data cache. */
static inline void vpmt_set_vector(uint32_t exception, uint32_t handler)
{
    volatile uint32_t *entry = &vpmt_vectors()->table[exception];
    *entry = handler;
    __asm__ volatile("dsb" ::: "memory");
    if (VPMT_CCR & 1U << 16)
        VPMT_DCCMVAC = (uint32_t)entry;
    __asm__ volatile("dsb" ::: "memory");
}

/* Whether it begins by taking a stack pointer, to find the registers that the processor saved. */
static inline int vpmt_looks_for_frame(uint32_t handler)
{
    const uint16_t *code = (const uint16_t *)(handler - 1);
    if (code[0] == 0x4668) /* mov r0, sp; with a bic, it is gcc aligning the stack */
        return code[1] != 0xF020;
    for (const uint16_t *end = code + 12; code < end; code++) {
        if (code[0] == 0xF3EF && (code[1] & 0xF0FE) == 0x8008) /* mrs from msp or psp */
            return 1;
        if (code[0] >> 8 == 0xB5 || code[0] == 0xE92D || code[0] == 0x4770) /* push; bx lr */
            break;
    }
    return 0;
}

/* Returns 0 for a handler that cannot be called as a function. That one gets its own vector back,
 * and its interrupt comes again. */
static inline __attribute__((cold)) int vpmt_meet_interrupt(uint32_t exception)
{
    struct vpmt_vector_state *vectors = vpmt_vectors();
    const uint32_t handler = vpmt_own_vector(exception), irq = exception - 16;
    if (handler % 2 == 0 || vpmt_looks_for_frame(handler)) {
        vpmt_set_vector(exception, handler);
        if (exception == VPMT_SYSTICK)
            VPMT_ICSR = 1U << 26;
        else
            VPMT_ISPR(irq) = 1U << irq % 32;
        return 0;
    }
    uint32_t words[2] = {0x20515249, 0}; /* "IRQ ", with no call of memcpy() */
    char *name = (char *)words;
    char *digit = name + 5 + (irq > 9) + (irq > 99);
    for (uint32_t rest = irq; exception != VPMT_SYSTICK && digit > name + 4; rest /= 10)
        *--digit = (char)('0' + rest % 10);
    vectors->tasks[exception] =
        (uint8_t)(1 + vpmt_task_make(vectors->monitor, VPMT_TASK_INTERRUPT,
                                     exception == VPMT_SYSTICK ? "SysTick" : name, handler - 1, 0));
    return 1;
}

static inline void vpmt_serve_interrupt(void)
{
    const struct vpmt_vector_state *vectors = vpmt_vectors();
    uint32_t exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    if (!vectors->tasks[exception] && !vpmt_meet_interrupt(exception))
        return;
    const uint32_t outer = vpmt_interrupt_switch(vectors->monitor, vectors->tasks[exception] - 1U);
    ((void (*)(void))vpmt_own_vector(exception))();
    VPMT_AFTER_HANDLER();
    vpmt_interrupt_switch(vectors->monitor, outer);
}

/* A lock that raises BASEPRI would let the most urgent interrupts into the hooks. */
static inline int vpmt_lock_masks_all(void)
{
    uint32_t raised = 0;
#if __ARM_ARCH_ISA_THUMB > 1
    uint32_t before;
    __asm__ volatile("mrs %0, basepri\n msr basepri, %1" : "=&r"(before) : "r"(0) : "memory");
    const uint32_t saved = vpmt_port_lock();
    __asm__ volatile("mrs %0, basepri" : "=r"(raised)::"memory");
    vpmt_port_unlock(saved);
    __asm__ volatile("cpsid i\n msr basepri, %0" ::"r"(before) : "memory");
#endif
    return !raised;
}

static inline int vpmt_is_in_sram(uint32_t address)
{
    return address >> 29 == 1;
}

/* The Cortex-M0 and M1 have no VTOR. Firmware whose table is in RAM may set vectors as it runs, and
 * vectors cannot be fetched from every RAM that lies elsewhere. */
static inline int vpmt_can_move_vectors(const uint32_t *table)
{
    const uint32_t part = VPMT_CPUID >> 4 & 0xFFF;
    return part != 0xC20 && part != 0xC21 && !vpmt_is_in_sram(VPMT_VTOR) &&
           vpmt_is_in_sram((uint32_t)table) &&
           (__ARM_ARCH == 6 || (VPMT_ICTR & 0xF) * 32 < VPMT_IRQ_COUNT) && vpmt_lock_masks_all();
}

/* Call it after vpmt_tasks_open(), once the firmware has set VTOR if it does so. Where it would not
 * be safe, it changes nothing and returns 0. */
static inline int vpmt_count_interrupts(vpmt_monitor *monitor)
{
    static uint32_t table[VPMT_VECTORS] __attribute__((aligned(VPMT_VECTOR_ALIGNMENT)));
    struct vpmt_vector_state *vectors = vpmt_vectors();
    uint32_t control, primask;
    __asm__ volatile("mrs %0, control\n mrs %1, primask" : "=r"(control), "=r"(primask));
    if (!monitor || control & 1) /* unprivileged */
        return 0;
    __asm__ volatile("cpsid i" ::: "memory");
    int is_moved = vpmt_can_move_vectors(table);
    if (is_moved) {
        vectors->monitor = monitor;
        vectors->table = table;
        vectors->own_table = VPMT_VTOR;
        for (uint32_t exception = 0; exception < VPMT_VECTORS; exception++)
            vpmt_set_vector(exception, exception < VPMT_SYSTICK ? vpmt_own_vector(exception)
                                                                : (uint32_t)vpmt_serve_interrupt);
        VPMT_VTOR = (uint32_t)table;
        is_moved = VPMT_VTOR == (uint32_t)table; /* a chip may leave out some of its bits, or all */
        if (!is_moved)
            VPMT_VTOR = vectors->own_table;
    }
    __asm__ volatile("dsb\n isb\n msr primask, %0" ::"r"(primask) : "memory");
    return is_moved;
}

#endif
#endif
