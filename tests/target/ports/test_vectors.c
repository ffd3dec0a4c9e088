/* vpmt_vectors.h on QEMU. In every case the firmware checks that its handlers work as before. */
#include "tests/support/test.h"

static void assert_run(const char *machine, const char *flags, const char *expected)
{
    char *command = string_printf(
        "cd \"$1\" && arm-none-eabi-gcc -mthumb %s -std=c99 -ffreestanding -Wall -Wextra "
        "-Wconversion -Werror -I. -Itarget/include -nostdlib -ffunction-sections "
        "-Wl,--gc-sections -T tests/target/ports/firmware/vectors.ld "
        "tests/target/ports/firmware/vectors.c tests/bench/firmware/console.c target/monitor/*.c "
        "-lgcc -o \"$OLDPWD/vectors.elf\"",
        flags);
    run_expecting(0, "sh", "-c", command, "sh", source_path("."));
    free(command);
    assert_contains(run_expecting(0, "qemu-system-arm", "-M", machine, "-nodefaults", "-display",
                                  "none", "-semihosting", "-kernel", "vectors.elf"),
                    expected);
}

TEST(handlers_are_counted_but_for_one_that_looks_for_its_frame)
{
    assert_run("mps2-an385", "-mcpu=cortex-m3 -Os", "moved, SysTick twice, IRQ 12 twice, end");
    assert_run("mps2-an385", "-mcpu=cortex-m0plus -Os", "moved, SysTick twice, IRQ 12 twice, end");
}

TEST(the_table_stays_on_a_cortex_m0)
{
    assert_run("microbit", "-mcpu=cortex-m0 -Os", "left, end");
}

TEST(the_table_stays_if_the_firmware_keeps_it_in_ram)
{
    assert_run("mps2-an385", "-mcpu=cortex-m3 -Os -DWITH_TABLE_IN_RAM", "left, end");
}

TEST(the_table_stays_if_the_lock_lets_some_interrupts_in)
{
    assert_run("mps2-an385", "-mcpu=cortex-m3 -Os -DWITH_BASEPRI", "left, end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handlers_are_counted_but_for_one_that_looks_for_its_frame),
        cmocka_unit_test(the_table_stays_on_a_cortex_m0),
        cmocka_unit_test(the_table_stays_if_the_firmware_keeps_it_in_ram),
        cmocka_unit_test(the_table_stays_if_the_lock_lets_some_interrupts_in),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
