/* Real faults on QEMU, and the causes and the stacks that the nodes give for them. */
#include "tests/support/test.h"

#include "tests/support/background.h"
#include "tests/support/one_board.h"
#include "tests/support/reported.h"

#include <stdio.h>

enum { OVERFLOW = 20, OVERFLOW_AND_BLOCK, RESET }; /* as in faults.c */

static const char *const targets[] = {"cortex-m", "riscv"};

static void build(const char *target)
{
    board_build(target, "faults.c", "node n program=faults.c stack=2K\nmonitor\n");
}

/* Collects the run once the node has printed that. */
static void commit(const char *target, int fault, const char *text)
{
    char options[80];
    snprintf(options, sizeof options, "-device loader,addr=%s,data=%d,data-len=4",
             strcmp(target, "riscv") == 0 ? "0x803ffff8" : "0x3ffff8", fault);
    const char *source = board_boot_built(target, options);
    wait_for_logged(PATIENCE_SECONDS, BOARD_SAID, "\n");
    assert_contains(read_text(BOARD_SAID), text);
    unlink("run.vpmt");
    run_expecting(0, "vpmt-collect", source, "--timeout", "30s", "--elf", BOARD_IMAGE);
    board_power_off(NULL);
}

/* The functions of the task's stack, with a space after each. */
static const char *callers_of(const char *task)
{
    static char names[512];
    char key[64];
    snprintf(key, sizeof key, "\"name\": \"%s\"", task);
    const char *at = json_from(json_report("run.vpmt"), "tasks");
    assert_contains(at, key);
    at = json_from(strstr(at, key), "stack");
    const char *end = strpbrk(at, "]\n");
    size_t size = 0;
    names[0] = '\0';
    for (char name[32]; (at = strstr(at + 1, "\"function\": \"")) && at < end && size < 400;)
        if (sscanf(at, "\"function\": \"%31[^\"]", name) == 1)
            size += (size_t)snprintf(names + size, sizeof names - size, "%s ", name);
    return names;
}

/* `causes` are in the order of faults.c. The last one has lost its stack pointer. */
static void assert_causes(const char *target, const char *const *causes)
{
    build(target);
    for (int fault = 0; causes[fault]; fault++) {
        commit(target, fault, causes[fault]);
        assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")), causes[fault]);
        if (causes[fault + 1])
            assert_contains(callers_of("vpmt_main"), "commit vpmt_main ");
        assert_string_equal(callers_of("bystander"), "doze bystander ");
    }
}

TEST(a_cortex_m3_names_each_cause)
{
    assert_causes(
        "cortex-m",
        (const char *[]){
            "HardFault: undefined instruction", "HardFault: jump to an even address, such as NULL",
            "HardFault: jump to an address that holds no code",
            "HardFault: bus error at 0xf0000004", "HardFault: unaligned access",
            "HardFault: division by zero", "HardFault: the FPU or coprocessor is off or absent",
            "BusFault: bus error at 0xf0000008", "HardFault: cannot push to the stack", NULL});
}

TEST(a_risc_v_names_each_cause)
{
    assert_causes("riscv", (const char *[]){"trap: illegal instruction",
                                            "trap: jump to 0x00000000, which holds no code",
                                            "trap: cannot load from 0x70000004",
                                            "trap: cannot store to 0x70000008",
                                            "trap: ecall from machine mode", "trap: breakpoint",
                                            "trap: cannot store to 0xf0000000", NULL});
}

TEST(an_overflow_has_its_callers_and_the_stack_that_it_hit_has_none)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(targets[i]);
        for (int fault = OVERFLOW; fault <= OVERFLOW_AND_BLOCK; fault++) {
            commit(targets[i], fault, "stack overflow");
            assert_string_equal(
                callers_of("vpmt_main"),
                "recurse recurse recurse recurse recurse recurse recurse vpmt_main ");
            assert_string_equal(callers_of("bystander"), "doze "); /* the place of its wait */
        }
    }
}

TEST(a_blocked_process_has_its_stack_after_a_reset_with_no_warning)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        build(targets[i]);
        commit(targets[i], RESET, "is kept");
        assert_string_equal(callers_of("bystander"), "doze bystander ");
        assert_string_equal(callers_of("vpmt_main"), "");
    }
}

#define ON_QEMU(test) cmocka_unit_test_teardown(test, board_power_off)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QEMU(a_cortex_m3_names_each_cause),
        ON_QEMU(a_risc_v_names_each_cause),
        ON_QEMU(an_overflow_has_its_callers_and_the_stack_that_it_hit_has_none),
        ON_QEMU(a_blocked_process_has_its_stack_after_a_reset_with_no_warning),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
