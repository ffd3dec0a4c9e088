/* Two processes block deep in their calls, and then the first spins or crashes. A debugger chooses
 * which, by setting `ending`. */
#include <vpmt/node.h>

#define APART __attribute__((noinline))

enum { SPINS, TRAPS, SMASHES, JUMPS };

volatile int ending = SPINS, sink = 1;
void (*volatile nowhere)(void) = (void (*)(void))0x30000001; /* NOLINT: where no code is */

static APART void take(int channel)
{
    uint8_t byte;
    vpmt_in(channel, &byte, 1);
    sink = byte;
}

static inline __attribute__((always_inline)) void take_inline(int channel)
{
    take(channel);
    sink++;
}

static APART void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0)
        descend(depth - 1);
    else
        take_inline(vpmt_channel());
    sink++;
}

static void recurser(void *argument)
{
    descend(argument ? 0 : sink + 2);
    sink++;
}

static APART void hold_secret(void)
{
    volatile uint8_t secret[16];
    for (int i = 0; i < 16; i++)
        secret[i] = (uint8_t)('A' + sink * i);
    take(vpmt_channel());
    sink = secret[sink];
}

static APART void hold_buffer(void)
{
    volatile uint8_t buffer[5000];
    buffer[sink] = 0;
    hold_secret();
    sink = buffer[sink];
}

static void keeper(void *argument)
{
    sink += argument != NULL;
    hold_buffer();
    sink++;
}

/* clang-format off */
static APART void spin(void) { while (sink) continue; }
static APART void trap(void) { if (sink) __builtin_trap(); }
/* clang-format on */

static APART void smash(volatile uint8_t *bytes)
{
    for (int i = 0; i < 48; i++)
        bytes[i] = 'x';
    trap();
    sink++;
}

static APART void overrun(void)
{
    volatile uint8_t bytes[8];
    smash(bytes + sink);
    sink++;
}

static inline __attribute__((always_inline)) void end(void)
{
    if (ending == SPINS)
        spin();
    if (ending == TRAPS)
        trap();
    if (ending == SMASHES)
        overrun();
    nowhere(); /* the wild call */
    sink++;
}

void stuck(void);
void stuck(void)
{
    volatile uint8_t room[64]; /* so that the overrun ends here */
    room[sink] = 0;
    vpmt_spawn(recurser, NULL);
    vpmt_spawn(keeper, NULL);
    vpmt_yield();
    end();
    sink = room[sink];
}
