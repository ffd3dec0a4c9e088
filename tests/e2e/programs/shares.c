/* Work in known shares, in step with a period. It prints the microseconds that each part took.
 * With no period it does only one part, without a pause. */
#include <vpmt/node.h>

enum { PARTS = 4 };

uint32_t vpmt_board_clock(void); /* far quicker than vpmt_time() */

static volatile uint64_t sink = UINT64_MAX;

static __attribute__((noinline)) void heavy(void)
{
    for (int i = 0; i < 1500; i++)
        __asm__ volatile("nop");
}

static __attribute__((noinline)) void light(void)
{
    for (int i = 0; i < 400; i++)
        __asm__ volatile("nop\n nop");
}

/* Its time is spent in the runtime, and in what that calls. */
static __attribute__((noinline)) void ask_for_work(void)
{
    vpmt_work(200);
}

/* Its time is spent in memset(), which the runtime calls too. */
static __attribute__((noinline)) void clear(void)
{
    static char bytes[600];
    __builtin_memset(bytes, 0, (size_t)sink % 2 + sizeof bytes - 1);
    __asm__ volatile("" ::"r"(bytes) : "memory");
}

/* It has more addresses than a profile has room for. */
static __attribute__((noinline)) void sprawl(void)
{
    __asm__ volatile(".rept 5000\n nop\n .endr");
}

void vpmt_main(void)
{
    static void (*const parts[])(void) = {heavy, light, ask_for_work, clear, sprawl};
    unsigned long took[PARTS] = {0};
    const long turns = vpmt_param("turns", 0), only = vpmt_param("only", 0);
    const uint32_t period = (uint32_t)vpmt_param("period", 0);
    for (long turn = 0; turn < turns; turn++) {
        for (int part = 0; part < (period ? PARTS : 1); part++) {
            const uint32_t before = vpmt_board_clock();
            parts[part + only]();
            took[part] += vpmt_board_clock() - before;
        }
        if (period)
            vpmt_sleep(period - vpmt_board_clock() % period);
    }
    vpmt_printf("took %lu %lu %lu %lu.\n", took[0], took[1], took[2], took[3]);
}
