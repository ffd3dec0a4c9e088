/* Names come back as they were written. */
#include "tests/support/test.h"

#include "tests/support/background.h"

#define PHASE "a phase whose name is a good deal longer than its field"
#define COUNTER "a counter whose name is a good deal longer than its field"

static int set_up(void **state)
{
    if (scratch_enter(state) != 0)
        return -1;
    write_text("a.net",
               "node \"=a\" program=p.c\nnode \"'=a\" program=p.c\nnode \"-b c\" program=p.c\n"
               "link \"=a\".1 \"'=a\".3\nlink \"'=a\".1 \"-b c\".3\nmonitor events=on\n");
    write_text("p.c", "#include <vpmt/node.h>\nvoid vpmt_main(void) {\n"
                      "    char byte = 0;\n"
                      "    vpmt_phase(\"" PHASE "\");\n"
                      "    vpmt_counter(\"" COUNTER "\", 1);\n"
                      "    if (vpmt_wired(3)) vpmt_in(3, &byte, 1);\n"
                      "    if (vpmt_wired(1)) vpmt_out(1, &byte, 1);\n"
                      "}\n");
    run_expecting(0, "vpmt-run", "a.net");
    return 0;
}

static void assert_names_are_whole(const char *trace)
{
    run_expecting(0, "vpmt-convert", trace, "run.csv");
    assert_contains(read_text("run.csv"), "\"" PHASE "\"");
    assert_contains(read_text("run.csv"), "\"" COUNTER "\"");
}

TEST(long_names_come_from_memory_and_over_a_serial_line)
{
    assert_names_are_whole("run.vpmt");
    pid_t server =
        start_logged((const char *[]){"vpmt-sim", "a.net", "--serve", "port", NULL}, "log");
    wait_for_logged(PATIENCE_SECONDS, "log", "serving on");
    run_expecting(0, "vpmt-collect", "port", "--baud", "921600", "-o", "serial.vpmt");
    stop_process(&server, SIGINT);
    assert_names_are_whole("serial.vpmt");
}

TEST(our_own_matrix_is_what_a_run_is_expected_to_do)
{
    run_expecting(0, "sh", "-c", "vpmt-report run.vpmt --matrix --csv >matrix.csv");
    assert_contains(read_text("matrix.csv"), "\"'=a\",\"''=a\"");
    run_expecting(0, "vpmt-report", "run.vpmt", "--expect", "matrix.csv", "--fail-on",
                  "unexpected_pair,silent_pair");
    run_expecting(0, "sed", "-i", "s/\"//g", "matrix.csv"); /* as a spreadsheet saves it */
    run_expecting(0, "vpmt-report", "run.vpmt", "--expect", "matrix.csv", "--fail-on",
                  "unexpected_pair,silent_pair");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_names_come_from_memory_and_over_a_serial_line),
        cmocka_unit_test(our_own_matrix_is_what_a_run_is_expected_to_do),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
