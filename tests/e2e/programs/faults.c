/* Commits the fault whose number is in the word before the node's id, two calls deep. */
#include <vpmt/node.h>

#define WORD(address) (*(volatile uint32_t *)(address))

enum { OVERFLOW = 20, OVERFLOW_AND_BLOCK, RESET };

extern const volatile uint32_t vpmt_id_word[];
void vpmt_board_reset(void);

static __attribute__((noinline)) void recurse(int depth, int blocks)
{
    volatile uint32_t words[100];
    for (int i = 0; i < 100; i++)
        words[i] = 0;
    if (depth > 0)
        recurse(depth - 1, blocks);
    else if (blocks)
        vpmt_yield();
    while (words[0] == 0)
        continue;
}

static __attribute__((noinline)) void doze(void)
{
    vpmt_sleep(VPMT_FOREVER);
}

static void bystander(void *unused)
{
    (void)unused;
    doze();
}

static __attribute__((noinline)) void commit(uint32_t fault)
{
    static volatile uintptr_t null;
#ifdef __riscv
    if (fault == 0)
        __asm__ volatile("unimp");
    if (fault == 1)
        ((void (*)(void))null)();
    if (fault == 2)
        (void)WORD(0x70000004);
    if (fault == 3)
        WORD(0x70000008) = 1;
    if (fault == 4)
        __asm__ volatile("ecall");
    if (fault == 5)
        __asm__ volatile("ebreak");
    if (fault == 6)
        __asm__ volatile("li sp, 0xF0000000\n sw zero, 0(sp)");
#elif defined(__arm__)
    WORD(0xE000ED14) |= 0x18; /* trap unaligned access and division by zero */
    if (fault == 0)
        __asm__ volatile("udf #0");
    if (fault == 1)
        ((void (*)(void))null)();
    if (fault == 2)
        ((void (*)(void))0xE0000001)();
    if (fault == 3)
        (void)WORD(0xF0000004);
    if (fault == 4)
        (void)WORD(null + 0x20000001);
    if (fault == 5)
        __asm__ volatile("movs r0, #0\n udiv r0, r0, r0" ::: "r0");
    if (fault == 6)
        __asm__ volatile(".inst.w 0xEE100A10"); /* vmov r0, s0 */
    if (fault == 7) {
        WORD(0xE000ED24) |= 1 << 17; /* bus faults have their own vector */
        WORD(0xF0000008) = 1;
    }
    if (fault == 8)
        __asm__ volatile("mov r0, #0xF0000000\n mov sp, r0\n push {r0}" ::: "r0");
#endif
    vpmt_printf("no fault %d.\n", (int)fault);
}

void vpmt_main(void)
{
    const uint32_t fault = WORD((uintptr_t)vpmt_id_word - 4);
    vpmt_spawn(bystander, NULL);
    vpmt_sleep(5000);
    if (fault == OVERFLOW || fault == OVERFLOW_AND_BLOCK)
        recurse(6, fault == OVERFLOW_AND_BLOCK);
    if (fault == RESET)
        for (;;)
            vpmt_board_reset();
    commit(fault);
}
