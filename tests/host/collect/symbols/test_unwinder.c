/* Real code is stopped at every instruction, and unwound. The truth is a list of the calls and
 * traps that were seen to begin and not yet to end. */
#include "tests/support/test.h"

#include "base/units.h"
#include "host/collect/sources/gdb/registers.h"
#include "host/collect/symbols/resolver.h"
#include "host/collect/symbols/step.h"
#include "host/collect/symbols/unwinder.h"
#include "tests/support/bare.h"

#include <vpmt/stacks.h>

enum { STACK_BYTES = 0x4000, MOST_STEPS = 5000 };

struct open_call {
    uint32_t address; /* as a backtrace has it */
    uint32_t resumes_at, pointer;
    bool is_trap;
};

struct stepper {
    const char *name;
    struct gdb gdb;
    const struct code *code;
    struct elf_file file;
    struct raw_stacks stacks;
    struct open_call calls[32];
    uint32_t depth;
};

struct tally {
    unsigned stops, gaps, traps, proved;
};

static uint32_t symbol(const struct stepper *stepper, const char *name)
{
    GElf_Sym found;
    assert_true(elf_file_find_symbol(&stepper->file, name, &found));
    return (uint32_t)found.st_value & ~1U;
}

static uint32_t pointer_in(const struct stepper *stepper, const struct raw_core *core)
{
    return (uint32_t)core->registers.values[stepper->code->table->stack_pointer];
}

static void read_stack(struct stepper *stepper, uint32_t pointer)
{
    static uint8_t bytes[2][STACK_BYTES];
    struct error error;
    const uint32_t number = pointer <= symbol(stepper, "task_top");
    const uint32_t top = symbol(stepper, number ? "task_top" : "main_top");
    assert_ok(gdb_read(&stepper->gdb, pointer, bytes[number], top - pointer, &error));
    stepper->stacks.items[number] =
        (struct raw_stack){pointer, top, bytes[number], top - pointer, NULL};
}

/* The description of a RISC-V's registers is long, so they are read by it only in a trap. */
static void step(struct stepper *stepper)
{
    struct raw_core *core = &stepper->stacks.core;
    struct error error;
    const unsigned count = stepper->code->is_thumb ? THUMB_PC : UNWIND_REGISTERS;
    uint32_t value = 0;
    assert_ok(gdb_ask(&stepper->gdb, "s", GDB_STOP, &error));
    assert_ok(gdb_ask(&stepper->gdb, "g", GDB_REPLY, &error));
    for (unsigned number = 0; number <= count; number++) {
        assert_true(gdb_reply_word(&stepper->gdb, 4 * (size_t)number, &value));
        if (number < count)
            registers_set(&core->registers, number, value);
    }
    core->registers.pc = value;
}

static bool is_trap_at(struct stepper *stepper, uint32_t address)
{
    struct error error;
    uint32_t word;
    assert_ok(gdb_read(&stepper->gdb, address, &word, sizeof word, &error));
    return stepper->code->is_thumb ? (uint16_t)word == 0xDF00 : word == 0x73;
}

/* A kernel that switched tasks in this handler would push these below the exception frame. */
static void check_as_switched_out(const struct stepper *stepper, uint32_t exception_return)
{
    static uint32_t words[STACK_BYTES / 4];
    static struct raw_stacks switched = {
        .saved = VPMT_R4_TO_R7 VPMT_EXC_RETURN_WORD VPMT_FPU_WORDS VPMT_EXCEPTION_FRAME};
    const struct raw_stack *stack = &stepper->stacks.items[1];
    const uint32_t count = exception_return & 16 ? 5 : 5 + 16;
    for (unsigned i = 0; i < 4; i++)
        words[i] = (uint32_t)stepper->stacks.core.registers.values[4 + i];
    words[4] = exception_return;
    memcpy(words + count, stack->bytes, stack->size);
    switched.items[1] = (struct raw_stack){stack->pointer - 4 * count, stack->top, (uint8_t *)words,
                                           stack->size + 4 * count, NULL};
    struct backtrace trace;
    unwinder_trace_task(&trace, stepper->code, &switched, 1, 0);
    assert_null(trace.gap);
    assert_int_equal(trace.count, stepper->depth);
    for (uint32_t i = 0; i < trace.count; i++)
        assert_int_equal(trace.addresses[i], stepper->calls[stepper->depth - 1 - i].address);
}

static void note_trap(struct stepper *stepper, const struct raw_core *before)
{
    const uint32_t pc = (uint32_t)before->registers.pc, pointer = pointer_in(stepper, before);
    const uint32_t link = (uint32_t)stepper->stacks.core.registers.values[THUMB_LR];
    const bool is_thumb = stepper->code->is_thumb;
    stepper->calls[stepper->depth++] =
        (struct open_call){is_thumb ? pc + 2 : pc, pc + (is_thumb ? 2 : 4), pointer, true};
    if (!is_thumb) {
        registers_read_core(&stepper->gdb, &stepper->stacks.core);
    } else if (link & 4) { /* QEMU 7 does not give the process stack pointer */
        stepper->stacks.core.task_pointer = (pointer - (link & 16 ? 32 : 104)) & ~7U;
        read_stack(stepper, stepper->stacks.core.task_pointer);
        check_as_switched_out(stepper, link);
    }
}

static bool note_call(struct stepper *stepper, const struct raw_core *before, uint32_t link)
{
    const struct frame_registers *now = &stepper->stacks.core.registers;
    const uint64_t after = now->values[link] & ~UINT64_C(1), pc = before->registers.pc;
    if ((after != pc + 2 && after != pc + 4) ||
        (now->values[link] == before->registers.values[link] && now->pc - pc <= 4))
        return false;
    /* The routines of -msave-restore return with more on the stack. */
    stepper->calls[stepper->depth++] =
        (struct open_call){(uint32_t)after - 2, (uint32_t)after,
                           link == RISCV_T0 ? 0 : pointer_in(stepper, before), false};
    return true;
}

static void follow(struct stepper *stepper, struct tally *tally)
{
    const struct raw_core before = stepper->stacks.core, *now = &stepper->stacks.core;
    const bool traps = is_trap_at(stepper, (uint32_t)before.registers.pc);
    const struct open_call *last = &stepper->calls[stepper->depth - (stepper->depth > 0)];
    step(stepper);
    tally->traps += traps;
    if (traps)
        note_trap(stepper, &before);
    else if (stepper->depth && now->registers.pc == last->resumes_at &&
             pointer_in(stepper, now) >= last->pointer)
        stepper->depth--;
    else if (!note_call(stepper, &before, stepper->code->link) && !stepper->code->is_thumb)
        note_call(stepper, &before, RISCV_T0);
}

static void check(struct stepper *stepper, struct tally *tally)
{
    const struct frame_registers *registers = &stepper->stacks.core.registers;
    const uint32_t pc = (uint32_t)registers->pc;
    struct backtrace trace;
    read_stack(stepper, pointer_in(stepper, &stepper->stacks.core));
    unwinder_trace_core(&trace, stepper->code, &stepper->stacks, 0);
    bool is_true = trace.gap ? trace.count <= stepper->depth : trace.count == stepper->depth + 1;
    for (uint32_t i = 1; is_true && i < trace.count; i++) {
        const struct open_call *call = &stepper->calls[stepper->depth - i];
        is_true = trace.addresses[i] == call->address && trace.was_interrupted[i] == call->is_trap;
    }
    if (!is_true)
        fail_msg("%s: at 0x%x, %u frames for %u calls, and then: %s", stepper->name, pc,
                 trace.count, stepper->depth, trace.gap);
    const uint32_t caller =
        step_caller_by_link(stepper->code, pc, (uint32_t)registers->values[stepper->code->link]);
    uint32_t depth = stepper->depth;
    depth -= depth && !stepper->calls[depth - 1].pointer;
    if (caller && depth && caller != stepper->calls[depth - 1].address)
        fail_msg("%s: at 0x%x, the link register's 0x%x is stale", stepper->name, pc, caller);
    tally->stops++;
    tally->gaps += trace.gap != NULL;
    tally->proved += caller != 0;
}

static void step_through(struct bare_build build, const char *flags, struct tally *tally)
{
    struct stepper stepper = {.name = bare_name(build)};
    struct resolver resolver = {0};
    struct error error;
    bare_link(build, "frames.c", flags);
    const char *source = bare_start(build, true);
    struct byte_line *line = line_open_tcp(source, source + 4, 30 * NS_PER_S, &error);
    assert_ok(line && gdb_open(&stepper.gdb, line, 30 * NS_PER_S, &error) &&
              elf_file_open(&stepper.file, "bare.elf", &error));
    stepper.code = resolver_code(&resolver, "bare.elf");
    assert_non_null(stepper.code);
    registers_read_pc(&stepper.gdb); /* after which QEMU leaves out an old Arm's registers */
    const uint64_t *pc = &stepper.stacks.core.registers.pc;
    for (int count = 0; *pc != symbol(&stepper, "main"); count++) {
        assert_true(count < MOST_STEPS);
        step(&stepper);
    }
    for (int count = 0; *pc != symbol(&stepper, "done"); count++) {
        assert_true(count < MOST_STEPS);
        check(&stepper, tally);
        follow(&stepper, tally);
    }
    gdb_close(&stepper.gdb);
    elf_file_close(&stepper.file);
    resolver_free(&resolver);
    bare_stop(NULL);
}

static void say(const struct tally *tally)
{
    print_message("%u stops, %u gaps, %u traps, %u callers by the link register\n", tally->stops,
                  tally->gaps, tally->traps, tally->proved);
}

TEST(no_stop_gives_a_false_frame_or_a_gap)
{
    struct tally tally = {0};
    struct bare_build build;
    for (size_t i = 0; bare_build_at(i, &build); i++)
        step_through(build, "", &tally);
    say(&tally);
    assert_int_equal(tally.gaps, 0);
    assert_true(tally.traps >= 16 && tally.proved * 10 > tally.stops);
}

TEST(the_same_holds_on_the_main_stack)
{
    struct tally tally = {0};
    step_through((struct bare_build){BARE_M4F, false, "-O2"}, "-DON_MAIN_STACK", &tally);
    assert_int_equal(tally.gaps, 0);
}

/* libgcc has no tables for those. */
TEST(a_stop_in_a_shared_prologue_gives_a_gap)
{
    struct tally tally = {0};
    step_through((struct bare_build){BARE_RV32, false, "-Os"}, "-msave-restore -mno-relax", &tally);
    say(&tally);
    assert_in_range(tally.gaps, 1, tally.stops / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(no_stop_gives_a_false_frame_or_a_gap, bare_stop),
        cmocka_unit_test_teardown(the_same_holds_on_the_main_stack, bare_stop),
        cmocka_unit_test_teardown(a_stop_in_a_shared_prologue_gives_a_gap, bare_stop),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
