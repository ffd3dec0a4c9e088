/* vpmt-net generate, and building what it writes. */
#include "tests/support/test.h"

#include <stdlib.h>
#include <unistd.h>

#define ODD "a $(b) ${c};#'\"\\ ??\x2F"
#define ODD_QUOTED "a $(b) ${c};#'\\\"\\\\ ??\x2F"

#define generate(exit_code, ...) run_expecting(exit_code, "vpmt-net", "generate", __VA_ARGS__)
#define build(exit_code, folder) run_expecting(exit_code, "make", "-C", folder, "-f", "vpmt.mk")

TEST(the_examples_build_unchanged)
{
    generate(0, source_path("examples/mandelbrot/mandelbrot.net"), "--target", "cortex-m0", "-o",
             "mandelbrot");
    build(0, "mandelbrot");
    generate(0, source_path("examples/deadlock/deadlock.net"), "--target", "cortex-m", "-o", "sum");
    build(0, "sum");
}

TEST(names_and_paths_stay_text_and_programs_keep_their_names_apart)
{
    run_expecting(0, "mkdir", ODD);
    write_text(ODD "word.h", "#define WORD \"from the header\"\n");
    write_text(ODD "one.c", "#include <word.h>\n#include <vpmt/node.h>\nint shared = 1;\n"
                            "void vpmt_main(void) { vpmt_halt(WORD); }\n");
    write_text("two.c", "int shared = 2;\nvoid vpmt_main(void) { shared++; }\n");
    write_text(ODD "app.net", "node \"" ODD_QUOTED "\" program=one.c cflags=-I.\n"
                              "node two program=../two.c\nmonitor\n");
    generate(0, (ODD "app.net"), "--target", "riscv", "-o", "out $(x) #");
    build(0, "out $(x) #");
    const char *strings = run_expecting(0, "strings", "-d", "out $(x) #/vpmt-firmware.elf");
    assert_contains(strings, ODD);
    assert_contains(strings, "from the header");
}

TEST(the_stack_lies_below_the_reserve_and_a_program_cannot_grow_into_it)
{
    write_text("big.c", "volatile char big[SIZE];\nvoid vpmt_main(void) { big[0] = 1; }\n");
    write_text("app.net", "node n program=big.c memory=128K cflags=-DSIZE=4096\nmonitor\n");
    generate(0, "app.net", "--target", "cortex-m", "-o", "fw");
    build(0, "fw");
    const char *symbols = run_expecting(0, "arm-none-eabi-nm", "fw/vpmt-firmware.elf");
    assert_contains(symbols, "20007000 A vpmt_region");
    assert_contains(symbols, "20007000 A vpmt_stack_top");
    write_text("app.net", "node n program=big.c memory=128K cflags=-DSIZE=20000\nmonitor\n");
    generate(0, "app.net", "--target", "cortex-m", "-o", "fw");
    assert_contains(build(2, "fw"), "grow into the monitor's reserve");
}

/* A lone process would otherwise lose an eighth of its reserve to a log that it does not need. */
TEST(an_image_knows_whether_its_programs_have_alts)
{
    static const char *const programs[] = {
        "void vpmt_main(void) {}\n",
        "#include <vpmt/node.h>\nvoid vpmt_main(void) { vpmt_alt(0, 0, 1); }\n"};
    write_text("app.net", "node n program=p.c\nmonitor\n");
    for (size_t has_alt = 0; has_alt < COUNT_OF(programs); has_alt++) {
        write_text("p.c", programs[has_alt]);
        generate(0, "app.net", "--target", "riscv", "-o", "fw");
        build(0, "fw");
        const char *symbols =
            run_expecting(0, "riscv64-unknown-elf-nm", "-P", "fw/vpmt-firmware.elf");
        const char *start = strstr(symbols, "vpmt_alt_start T "),
                   *end = strstr(symbols, "vpmt_alt_end T ");
        assert_true(start && end);
        assert_int_equal(strtoul(strchr(end, 'T') + 1, NULL, 16) >
                             strtoul(strchr(start, 'T') + 1, NULL, 16),
                         has_alt);
    }
}

TEST(few_uarts_go_to_the_ports_in_use)
{
    write_text("p.c", "");
    write_text("app.net", "pipe p 3 program=p.c\n");
    assert_contains(generate(0, "app.net", "--target", "sifive_u", "-o", "fw"), "instrument");
    assert_contains(read_text("fw/vpmt-wiring.txt"),
                    "\n0 0 1 1\n0 1 host\n1 0 2 0\n1 1 0 0\n2 0 1 0\n2 1 console\n");
    generate(0, "app.net", "--target", "sifive_u", "--node", "p[2]", "-o", "fw");
    assert_contains(read_text("fw/vpmt-wiring.txt"), "nothing\n2 0 1 0\n2 1 console\n");
}

TEST(high_links_and_buses_take_uarts_in_order)
{
    write_text("p.c", "void vpmt_main(void) {}\n");
    write_text("app.net", "node n[3] program=p.c\nlink n[0].31 n[1].4\nbus b n[1].9 n[2].0 host\n");
    generate(0, "app.net", "--target", "riscv", "-o", "fw");
    assert_contains(read_text("fw/vpmt-wiring.txt"),
                    "\n0 0 1 0\n0 1 console\n1 0 0 0\n"
                    "1 1 bus 0 host\n2 0 bus 0 host\n2 1 console\n");
    build(0, "fw");
    assert_contains(run_expecting(0, "riscv64-unknown-elf-nm", "fw/vpmt-firmware.elf"),
                    "vpmt_bus_feed");
    generate(0, "app.net", "--target", "riscv", "--node", "n[0]", "-o", "fw");
    build(0, "fw");
    assert_null(
        strstr(run_expecting(0, "riscv64-unknown-elf-nm", "fw/vpmt-firmware.elf"), "vpmt_bus"));
}

TEST(what_cannot_be_built_is_refused_before_anything_is_written)
{
    static const struct {
        const char *description, *target, *says;
        int exit_code;
    } cases[] = {
        {"node n program=p.c\n", "z80", "choose one of cortex-m", 2},
        {"node n\n", "riscv", "n has no program", 1},
        {"node n program=gone.c\n", "riscv", "gone.c", 1},
        {"node n program=p.c laps=4G\n", "riscv", "32-bit", 1},
        {"mesh g 2x2 program=p.c\n", "riscv", "g[0][0] needs 3 UARTs", 1},
        {"node n[257] program=p.c\nbus b n.0\n", "riscv", "takes 256 on one", 1},
    };
    write_text("p.c", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("app.net", cases[i].description);
        assert_contains(
            generate(cases[i].exit_code, "app.net", "--target", cases[i].target, "-o", "refused"),
            cases[i].says);
        assert_int_not_equal(access("refused", F_OK), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_build_unchanged),
        cmocka_unit_test(names_and_paths_stay_text_and_programs_keep_their_names_apart),
        cmocka_unit_test(the_stack_lies_below_the_reserve_and_a_program_cannot_grow_into_it),
        cmocka_unit_test(an_image_knows_whether_its_programs_have_alts),
        cmocka_unit_test(few_uarts_go_to_the_ports_in_use),
        cmocka_unit_test(high_links_and_buses_take_uarts_in_order),
        cmocka_unit_test(what_cannot_be_built_is_refused_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
