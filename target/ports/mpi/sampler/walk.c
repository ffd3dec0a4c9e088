#include "walk.h"

struct frame frame_of_context(const ucontext_t *context)
{
    struct frame frame = {0};
#if CAN_WALK && defined __x86_64__
    static const uint8_t order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned number = 0; number < REGISTERS; number++)
        frame_set(&frame, number, (uintptr_t)context->uc_mcontext.gregs[order[number]]);
    frame.pc = frame.values[REGISTERS - 1];
#elif CAN_WALK
    for (unsigned number = 0; number < STACK_POINTER; number++)
        frame_set(&frame, number, context->uc_mcontext.regs[number]);
    frame_set(&frame, STACK_POINTER, context->uc_mcontext.sp);
    frame.pc = context->uc_mcontext.pc;
#else
    (void)context;
#endif
    return frame;
}

#ifdef __x86_64__

enum { CALL = 0xE8, CALL_OR_JUMP = 0xFF, LONGEST_CALL = 7, LONGEST_PROLOGUE = 48 };

static uintptr_t return_address(uintptr_t word)
{
    return word;
}

bool frame_of_caller(struct frame *frame, const void *address)
{
    const uintptr_t pointer = (uintptr_t)address;
    *frame = (struct frame){.known = 1U << FRAME_POINTER};
    frame_set(frame, STACK_POINTER, pointer);
    return address &&
           frame_read(frame, pointer - 2 * sizeof pointer, &frame->values[FRAME_POINTER]) &&
           frame_read(frame, pointer - sizeof pointer, &frame->pc) && frame->pc--;
}

/* The stack holds other addresses of code too, which a wrong table may lead to. */
static bool follows_call(uintptr_t address, const struct function *caller)
{
    const uint8_t *code = (const uint8_t *)address;
    for (int size = 2; size <= LONGEST_CALL && address - caller->start >= (uintptr_t)size; size++)
        if ((size == 5 && code[-size] == CALL) ||
            (code[-size] == CALL_OR_JUMP && (code[1 - size] & 0x38) == 0x10))
            return true;
    return false;
}

static uintptr_t relative_to(uintptr_t end, uintptr_t word)
{
    return end + extend_sign((uint32_t)word, 32);
}

/* False if the call before that address goes to another function, directly or by a stub. */
static bool may_call(struct frame *frame, uintptr_t address, uintptr_t callee)
{
    uintptr_t word;
    if (!frame_read(frame, address - 5, &word))
        return false;
    if ((uint8_t)word != CALL)
        return true;
    uintptr_t target = relative_to(address, word >> 8);
    for (uintptr_t at = target; target != callee && at < target + 6; at++)
        if (frame_read(frame, at, &word) && (uint16_t)word == (0x25 << 8 | CALL_OR_JUMP))
            return frame_read(frame, relative_to(at + 6, word >> 16), &target) && target == callee;
    return target == callee;
}

/* Of a thread that sleeps, the kernel tells only the stack pointer. Unless the frame has grown
 * since, the prologue's `sub $N, %rsp` gives the way to the frame pointer. */
static bool find_frame_pointer(struct frame *frame, const struct function *function,
                               uintptr_t saved)
{
    uintptr_t pointer = frame->values[STACK_POINTER] + saved, word;
    for (uintptr_t at = function->start;
         at < function->start + LONGEST_PROLOGUE && at < frame->pc && frame_read(frame, at, &word);
         at++)
        if ((word & 0xFFFDFF) == 0xEC8148) {
            pointer += word & 0x200 ? (uint8_t)(word >> 24) : (uint32_t)(word >> 24);
            break;
        }
    frame_set(frame, FRAME_POINTER, pointer);
    return frame_read(frame, pointer + sizeof word, &word) &&
           may_call(frame, word, function->start);
}

#else

/* The bits above may hold its signature. */
static uintptr_t return_address(uintptr_t word)
{
    return word & (uintptr_t)UINT64_C(0xFFFFFFFFFFFF);
}

/* Here the callee may have saved its registers anywhere in its frame. */
bool frame_of_caller(struct frame *frame, const void *address)
{
    (void)frame, (void)address;
    return false;
}

static bool follows_call(uintptr_t address, const struct function *caller)
{
    return address % 4 == 0 && address > caller->start;
}

static bool find_frame_pointer(struct frame *frame, const struct function *function,
                               uintptr_t saved)
{
    (void)frame, (void)function, (void)saved;
    return false;
}

#endif

/* After a call through a wrong pointer, the return address is still where the call put it. */
static bool undo_call(struct frame *frame)
{
#ifdef __x86_64__
    frame->values[STACK_POINTER] += sizeof frame->pc;
    return frame_read(frame, frame->values[STACK_POINTER] - sizeof frame->pc, &frame->pc);
#else
    frame->pc = frame->values[FRAME_POINTER + 1];
    return true;
#endif
}

/* Moves the frame, its function and the address in that on to the caller's. */
static enum step find_caller(struct frame *frame, struct function *function, uintptr_t *address)
{
    uintptr_t saved;
    const uintptr_t inner = frame->values[STACK_POINTER];
    enum step step = frame_step(frame, function, *address, &saved);
    if (step == LACKS_FRAME_POINTER && find_frame_pointer(frame, function, saved))
        step = frame_step(frame, function, *address, &saved);
    if (step != STEPPED)
        return step;
    const bool is_wild = function->is_signal_return && !frame_read(frame, frame->pc, &saved);
    const bool was_interrupted = function->is_signal_return && !is_wild;
    if (is_wild && !undo_call(frame))
        return LOST;
    frame->pc = return_address(frame->pc);
    *address = frame->pc - !was_interrupted;
    *function = function_at(*address);
    if (was_interrupted || function->is_signal_return)
        return STEPPED;
    return function->start && (is_wild || frame->values[STACK_POINTER] >= inner) &&
                   follows_call(frame->pc, function)
               ? STEPPED
               : LOST;
}

void walk(struct vpmt_rank_stack *stack, struct frame frame, struct code_book *book)
{
    uintptr_t address = frame.pc;
    struct function function = function_at(address);
    enum step step = STEPPED;
    for (stack->count = 0; step == STEPPED && stack->count < VPMT_STACK_CODES - 2;
         step = find_caller(&frame, &function, &address))
        stack->codes[stack->count++] = code_of(book, function.module, address);
    if (step != OUTERMOST)
        stack->codes[stack->count++] = VPMT_PROFILE_GAP;
}
