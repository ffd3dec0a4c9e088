/* Raises three interrupts twice after vpmt_count_interrupts(), and prints how often each handler
 * ran and what the monitor counted. The definitions choose what kind of firmware it is. */
#include "target/ports/cortex-m/vpmt_vectors.h"
#include "tests/bench/firmware/console.h"

#define ENABLED VPMT_CORE_REGISTER(0x100)

enum { PLAIN_IRQ = 12, NAKED_IRQ = 13, STACK_TOP = 0x20004000, STACKED_PC = 6 };

void on_reset(void);
void on_frame(const uint32_t *frame);

static uint32_t region[6 * 1024 / 4], ticks, plain_calls, frames_found;

uint32_t vpmt_port_clock(const vpmt_monitor *monitor)
{
    static uint32_t clock;
    (void)monitor;
    return clock++;
}

#ifdef WITH_BASEPRI
#define MASK "basepri"
#define MASKED 0x80
#else
#define MASK "primask"
#define MASKED 1
#endif

uint32_t vpmt_port_lock(void)
{
    uint32_t saved;
    __asm__ volatile("mrs %0, " MASK "\n msr " MASK ", %1" : "=&r"(saved) : "r"(MASKED) : "memory");
    return saved;
}

void vpmt_port_unlock(uint32_t saved)
{
    __asm__ volatile("msr " MASK ", %0" ::"r"(saved) : "memory");
}

static void on_tick(void)
{
    ticks++;
}

static void on_plain(void)
{
    plain_calls++;
}

static __attribute__((noinline)) void let_interrupts_in(void)
{
    __asm__ volatile("cpsie i\n isb\n nop\n cpsid i" ::: "memory");
}

__attribute__((used)) void on_frame(const uint32_t *frame)
{
    frames_found += frame[STACKED_PC] - ((uint32_t)let_interrupts_in - 1) < 12;
}

static __attribute__((naked)) void on_naked(void)
{
    __asm__("mrs r0, msp\n ldr r1, =on_frame\n bx r1\n .ltorg");
}

/* It ends with the last IRQ in use. */
static void (*const vectors[])(void) __attribute__((section(".vectors"), used)) = {
    (void (*)(void))STACK_TOP, on_reset, [VPMT_SYSTICK] = on_tick, [16 + PLAIN_IRQ] = on_plain,
    [16 + NAKED_IRQ] = on_naked};

static void print_tasks(const vpmt_monitor *monitor)
{
    const struct vpmt_tasks *tasks =
        (const void *)((const uint8_t *)region + monitor->directory[VPMT_SECTION_TASKS]);
    const struct vpmt_task *records = (const struct vpmt_task *)(tasks + 1);
    for (uint32_t task = 1; task < tasks->count; task++) {
        console_text(records[task].name);
        console_text(records[task].switches == 2 ? " twice, " : " miscounted, ");
    }
    console_text("end\n");
}

void on_reset(void)
{
    static const struct vpmt_config config = {.size = sizeof region, .clock_hz = 1000000};
    __asm__ volatile("cpsid i");
    vpmt_monitor *monitor = vpmt_monitor_open(region, &config);
    vpmt_tasks_open(monitor, 0);
#ifdef WITH_TABLE_IN_RAM
    static void (*volatile own[64])(void) __attribute__((aligned(256)));
    for (uint32_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        own[i] = vectors[i];
    VPMT_VTOR = (uint32_t)own;
#endif
    console_text(vpmt_count_interrupts(monitor) ? "moved, " : "left, ");
    ENABLED = 1U << PLAIN_IRQ | 1U << NAKED_IRQ;
    for (int round = 0; round < 2; round++) {
        VPMT_ICSR = 1U << 26;
        VPMT_ISPR(0) = 1U << PLAIN_IRQ | 1U << NAKED_IRQ;
        let_interrupts_in();
    }
    print_tasks(monitor);
    console_exit(ticks == 2 && plain_calls == 2 && frames_found == 2 ? 0
                                                                     : "a handler went wrong\n");
}
