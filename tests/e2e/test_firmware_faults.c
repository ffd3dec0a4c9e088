/* Real faults on QEMU, and the causes that the nodes give for them. */
#include "tests/support/test.h"

#include "tests/support/background.h"
#include "tests/support/one_board.h"

#include <stdio.h>

/* `causes` are in the order of faults.c. */
static void assert_causes(const char *target, const char *word, const char *const *causes)
{
    board_build(target, "faults.c", "node n program=faults.c\nmonitor\n");
    for (int fault = 0; causes[fault]; fault++) {
        char options[80];
        snprintf(options, sizeof options, "-device loader,addr=%s,data=%d,data-len=4", word, fault);
        const char *source = board_boot_built(target, options);
        wait_for_logged(PATIENCE_SECONDS, BOARD_SAID, "\n");
        assert_contains(read_text(BOARD_SAID), causes[fault]);
        run_expecting(0, "vpmt-collect", source, "--timeout", "30s", "--elf", BOARD_IMAGE);
        assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt")), causes[fault]);
        unlink("run.vpmt");
        board_power_off(NULL);
    }
}

TEST(a_cortex_m3_names_each_cause)
{
    assert_causes(
        "cortex-m", "0x3ffff8",
        (const char *[]){
            "HardFault: undefined instruction", "HardFault: jump to an even address, such as NULL",
            "HardFault: jump to an address that holds no code",
            "HardFault: bus error at 0xf0000004", "HardFault: unaligned access",
            "HardFault: division by zero", "HardFault: the FPU or coprocessor is off or absent",
            "HardFault: cannot push to the stack", "BusFault: bus error at 0xf0000008", NULL});
}

TEST(a_risc_v_names_each_cause)
{
    assert_causes("riscv", "0x803ffff8",
                  (const char *[]){
                      "trap: illegal instruction", "trap: jump to 0x00000000, which holds no code",
                      "trap: cannot load from 0x70000004", "trap: cannot store to 0x70000008",
                      "trap: ecall from machine mode", "trap: breakpoint",
                      "trap: cannot store to 0xf0000000", NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_cortex_m3_names_each_cause, board_power_off),
        cmocka_unit_test_teardown(a_risc_v_names_each_cause, board_power_off),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
