#include "sim/native/fiber.h"

#include "sim/sanitizer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define LONGEST_EMPTY_LOOP 8

/* The switch that is under way. */
static struct fiber *leaving, *entering;

static void finish_switch(void *sanitizer_state)
{
    if (__sanitizer_finish_switch_fiber) {
        const bool is_known = leaving->stack;
        __sanitizer_finish_switch_fiber(sanitizer_state, is_known ? NULL : &leaving->stack,
                                        is_known ? NULL : &leaving->size);
    }
}

static void begin(void)
{
    finish_switch(NULL);
    errno = 0;
    entering->entry();
}

#ifdef FIBER_UCONTEXT

#define fiber_swap swapcontext

static void prepare(fiber_registers *registers, void *stack, size_t size)
{
    getcontext(registers);
    registers->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    makecontext(registers, begin, 0);
}

#else

/* swapcontext() makes a system call each time. This saves only what a function must preserve.
 * A new stack "returns" into begin(), whose own return address of 0 ends a backtrace. */
void fiber_swap(fiber_registers *from, const fiber_registers *to);

#ifdef __x86_64__
enum { FRAME_WORDS = 8, SAVED_WORDS = 7, RESUME_WORD = 6 };
__asm__(".pushsection .text\n.globl fiber_swap\n.type fiber_swap, @function\nfiber_swap:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "ret\n.popsection");
#else
enum { FRAME_WORDS = 20, SAVED_WORDS = 20, RESUME_WORD = 1 };
__asm__(".pushsection .text\n.globl fiber_swap\n.type fiber_swap, %function\nfiber_swap:\n"
        "stp x29, x30, [sp, -160]!; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]\n"
        "stp x23, x24, [sp, 48]; stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]\n"
        "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]\n"
        "stp d14, d15, [sp, 144]\n"
        "mov x2, sp; str x2, [x0]; ldr x2, [x1]; mov sp, x2\n"
        "ldp d14, d15, [sp, 144]\n"
        "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]\n"
        "ldp x23, x24, [sp, 48]; ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]\n"
        "ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x29, x2, [sp], 160\n"
        "mov x30, xzr; ret x2\n.popsection");
#endif

static void prepare(fiber_registers *registers, void *stack, size_t size)
{
    uintptr_t *frame = (uintptr_t *)((char *)stack + size) - FRAME_WORDS;
    memset(frame, 0, FRAME_WORDS * sizeof *frame);
    frame[RESUME_WORD] = (uintptr_t)begin;
    *registers = frame;
}

#endif

void fiber_make(struct fiber *fiber, void *stack, size_t size, void (*entry)(void))
{
    *fiber = (struct fiber){.stack = stack, .size = size, .entry = entry};
    prepare(&fiber->registers, stack, size);
}

static void start_switch(struct fiber *from, struct fiber *to, void **sanitizer_state)
{
    leaving = from;
    entering = to;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(sanitizer_state, to->stack, to->size);
}

void fiber_switch(struct fiber *from, struct fiber *to)
{
    const int saved_errno = errno;
    void *sanitizer_state = NULL;
    start_switch(from, to, &sanitizer_state);
    fiber_swap(&from->registers, &to->registers);
    finish_switch(sanitizer_state);
    errno = saved_errno;
}

void fiber_exit(struct fiber *from, struct fiber *to)
{
    start_switch(from, to, NULL);
    fiber_swap(&from->registers, &to->registers);
    abort();
}

#ifdef FIBER_UCONTEXT

struct fiber_point fiber_resting_point(const struct fiber *fiber)
{
    (void)fiber;
    return (struct fiber_point){0};
}

struct fiber_point fiber_present_point(void)
{
    return (struct fiber_point){0};
}

#else

struct fiber_point fiber_resting_point(const struct fiber *fiber)
{
    const uintptr_t *saved = fiber->registers;
    return (struct fiber_point){saved[RESUME_WORD], (uintptr_t)(saved + SAVED_WORDS),
                                .frame = saved[RESUME_WORD - 1]};
}

/* Asking for the frame's address makes this function save its caller's frame pointer there. */
__attribute__((noinline, no_sanitize_address)) struct fiber_point fiber_present_point(void)
{
    return (struct fiber_point){(uintptr_t)__builtin_return_address(0),
                                (uintptr_t)__builtin_dwarf_cfa(),
                                .frame = *(const uintptr_t *)__builtin_frame_address(0)};
}

#endif

struct fiber_point fiber_interrupted_point(const void *signal_context)
{
    const mcontext_t *machine = &((const ucontext_t *)signal_context)->uc_mcontext;
#if defined(__x86_64__)
    return (struct fiber_point){(uintptr_t)machine->gregs[REG_RIP],
                                (uintptr_t)machine->gregs[REG_RSP],
                                (uintptr_t)machine->gregs[REG_RBP], 0, true};
#elif defined(__aarch64__)
    return (struct fiber_point){machine->pc, machine->sp, machine->regs[FIBER_FRAME_POINTER],
                                machine->regs[FIBER_LINK_REGISTER], true};
#else
    (void)machine;
    return (struct fiber_point){0};
#endif
}

bool fiber_undo_call(struct frame_registers *registers, struct stack_reader reader)
{
#ifdef __aarch64__
    (void)reader;
    registers->pc = registers->values[FIBER_LINK_REGISTER];
    return registers->known >> FIBER_LINK_REGISTER & 1;
#else
    const uint64_t pushed = registers->values[FIBER_STACK_POINTER];
    registers->values[FIBER_STACK_POINTER] += sizeof pushed;
    return reader.read(reader.context, pushed, &registers->pc);
#endif
}

/* Where a no-op or a plain jump leads; NULL for any other instruction. */
static const uint8_t *idle_step(const uint8_t *code)
{
#ifdef __aarch64__
    const uint32_t word = *(const uint32_t *)code;
    if (word == 0xD503201F)
        return code + 4;
    return word >> 26 == 5 ? code + ((int32_t)(word << 6) >> 4) : NULL;
#else
    if (code[0] == 0x90)
        return code + 1;
    return code[0] == 0xEB ? code + 2 + (int8_t)code[1] : NULL;
#endif
}

bool fiber_is_empty_loop(const void *code)
{
    const uint8_t *next = code;
    for (int i = 0; next && i < LONGEST_EMPTY_LOOP; i++)
        if ((next = idle_step(next)) == code)
            return true;
    return false;
}
