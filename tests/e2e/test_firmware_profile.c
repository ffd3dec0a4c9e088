/* Profiles of real images on QEMU, whose clock counts instructions. */
#include "tests/support/test.h"

#include "tests/support/background.h"
#include "tests/support/one_board.h"
#include "tests/support/reported.h"

#include <stdio.h>

enum { PARTS = 4, SAMPLE_HZ = 500 };

static const char *source;

/* Gives the microseconds that the program says each part took. */
static void run_shares(const char *target, const char *description, double took[PARTS])
{
    board_build(target, "shares.c", description);
    source = board_boot_built(target, "");
    wait_for_logged(PATIENCE_SECONDS, BOARD_SAID, ".\n");
    char *rest = strstr(read_text(BOARD_SAID), "took") + strlen("took");
    for (int part = 0; part < PARTS; part++)
        took[part] = strtod(rest, &rest);
}

/* Gives the report. */
static const char *collect_profile(const char *image)
{
    unlink("run.vpmt");
    run_expecting(0, "vpmt-collect", source, "--timeout", "30s", "--elf", image);
    return json_report("run.vpmt", "--profile");
}

static double function_ns(const char *report, const char *function, const char *figure)
{
    const char *profile = json_from(report, "profile");
    char key[64];
    snprintf(key, sizeof key, "\"function\": \"%s\"", function);
    assert_contains(profile, key);
    return json_figure(strstr(profile, key), figure);
}

static void assert_known_shares(const char *target, const char *description)
{
    static const char *const callers[PARTS] = {"heavy", "light", "ask_for_work", "clear"};
    static const char *const functions[PARTS] = {"heavy", "light", "ask_for_work", "memset"};
    double took[PARTS];
    run_shares(target, description, took);
    const char *report = collect_profile(BOARD_IMAGE);
    const double point = json_figure(json_node(report, "n"), "busy_ns") / 100;
    for (int part = 0; part < PARTS; part++) {
        const double share = function_ns(report, functions[part], "self_ns") / point;
        const double known = took[part] * NS_PER_US / point;
        print_message("%s: %.1f%% for %.1f%%\n", functions[part], share, known);
        assert_near(share, known, 2);
        assert_near(function_ns(report, callers[part], "total_ns") / point, known, 2);
    }
}

TEST(known_shares_come_back_from_a_cortex_m3_in_step_with_the_samples)
{
    assert_known_shares("cortex-m",
                        "node n program=shares.c turns=25000 period=2000\nmonitor profile=on\n");
}

TEST(known_shares_come_back_from_a_risc_v_in_step_with_the_tick)
{
    assert_known_shares("riscv",
                        "node n program=shares.c turns=25000 period=1000\nmonitor profile=on\n");
}

/* QEMU leaves out the 24 cycles that an exception takes to enter and leave. */
static double sampling_cost(const char *node)
{
    const char *const monitors[] = {"monitor", "monitor profile=on"};
    double took[2][PARTS];
    for (int i = 0; i < 2; i++) {
        char description[128];
        snprintf(description, sizeof description, "%s\n%s\n", node, monitors[i]);
        run_shares("cortex-m", description, took[i]);
        board_power_off(NULL);
        const char *names = run_expecting(0, "arm-none-eabi-nm", BOARD_IMAGE);
        assert_int_equal(strstr(names, "_sampl") || strstr(names, "_profile_"), i);
    }
    const double instructions = (1 - took[0][0] / took[1][0]) * 1e9 / 32 / SAMPLE_HZ;
    const double cost = (instructions * 1.5 + 24) * SAMPLE_HZ / 48e6;
    print_message("a sample takes %.0f instructions, and all take %.2f%%\n", instructions,
                  cost * 100);
    return cost;
}

TEST(sampling_costs_a_48_mhz_cortex_m3_under_half_a_percent)
{
    assert_true(sampling_cost("node n program=shares.c turns=20000") < 0.005);
    assert_true(sampling_cost("node n program=shares.c turns=20000 only=4") < 0.005);
}

TEST(a_board_with_no_timer_builds_unless_it_is_to_profile)
{
    char *board = string_printf("#define vpmt_board_sample_after unused_1\n"
                                "#define vpmt_board_is_sampling unused_2\n"
                                "#include \"%s\"\n",
                                source_path("target/ports/cortex-m/mps2-an385.c"));
    assert_non_null(board);
    write_text("old.c", board);
    free(board);
    run_expecting(0, "cp", source_path("target/ports/cortex-m/mps2-an385.ld"), "old.ld");
    for (int profiles = 0; profiles < 2; profiles++) {
        write_text("app.net", profiles ? "node n program=shares.c\nmonitor profile=on\n"
                                       : "node n program=shares.c\nmonitor\n");
        run_expecting(0, "cp", source_path("tests/e2e/programs/shares.c"), ".");
        run_expecting(0, "vpmt-net", "generate", "app.net", "--target", "cortex-m", "--board",
                      "old.c", "--uarts", "5", "-o", "fw");
        const char *said = run_expecting(2 * profiles, "make", "-C", "fw", "-f", "vpmt.mk");
        if (profiles)
            assert_contains(said, "profile=on needs a timer");
    }
}

TEST(firmware_with_its_own_loop_is_sampled)
{
    char *image = string_printf("ELF=%s/sampler.elf", getcwd((char[256]){0}, 256));
    run_expecting(0, "make", "-C", source_path("examples/own-loop"), image, "DEFINES=-DPROFILE");
    free(image);
    source = board_boot(false, "sampler.elf", 0, "");
    wait_for_logged(PATIENCE_SECONDS, BOARD_SAID, "$10000\n");
    const char *report = collect_profile("sampler.elf");
    assert_near(function_ns(report, "take_sample", "self_ns"), 300 * MS, 10 * MS);
}

#define ON_QEMU(test) cmocka_unit_test_teardown(test, board_power_off)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_QEMU(known_shares_come_back_from_a_cortex_m3_in_step_with_the_samples),
        ON_QEMU(known_shares_come_back_from_a_risc_v_in_step_with_the_tick),
        ON_QEMU(sampling_costs_a_48_mhz_cortex_m3_under_half_a_percent),
        cmocka_unit_test(a_board_with_no_timer_builds_unless_it_is_to_profile),
        ON_QEMU(firmware_with_its_own_loop_is_sampled),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
