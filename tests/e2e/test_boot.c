/* vpmt-sim --boot and --linkops. */
#include "tests/support/test.h"

#include "base/output.h"
#include "base/process.h"
#include "tests/support/background.h"
#include "tests/support/booted.h"
#include "tests/support/inmos_build.h"

#include <arpa/inet.h>
#include <unistd.h>
#include <vpmt/linkops.h>
#include <vpmt/memory.h>

#define BOOT(exit_code, ...)                                                                       \
    run_expecting(exit_code, "vpmt-sim", "a.net", "--boot", "a.btl", __VA_ARGS__)

/* Asks for its command line, and sends that slice, of 5 bytes, back to standard output. */
#define ECHO_ARGUMENTS                                                                             \
    "ldc 0x280006; stl 0; ldc 0; stl 1; ldlp 0; ldc OUT0; ldc 8; out\n"                            \
    "ldlp 11; ldc IN0; ldc 10; in\n"                                                               \
    "ldc 0x10D000C; stl 10; ldl 11; ldc 0xFF000000; and; stl 11\n"                                 \
    "ldlp 10; ldc OUT0; ldc 14; out; ldlp 0; ldc IN0; ldc 8; in\n"

#define TELL_EXIT(status)                                                                          \
    "ldc 0x230006; stl 0; ldc " status "; stl 1\n"                                                 \
    "ldlp 0; ldc OUT0; ldc 3; out; ldlp 1; ldc OUT0; ldc 5; out\n"                                 \
    "ldlp 0; ldc IN0; ldc 8; in\n"

#define EXIT(status) TELL_EXIT(status) "stopp"

static pid_t simulator;

static void write_app(const char *program, const char *trailer)
{
    struct buffer bytes = {0};
    struct error error;
    write_text("a.net", "node a type=T800\nlink host a.0\n");
    add_bootable(&bytes, program);
    buffer_add_text(&bytes, trailer);
    assert_ok(output_write_file("a.btl", bytes.data, bytes.size, &error));
    buffer_free(&bytes);
}

TEST(a_program_is_served_and_its_status_counts)
{
    write_app(ECHO_ARGUMENTS EXIT("999999999"), "");
    assert_contains(BOOT(0, "--", "-o", "xy"), "-o xyvpmt-sim: exited at");
    write_app(EXIT("7"), "");
    assert_contains(BOOT(1, "--observe", "-o", "failed"), "exited with status 7");
    run_expecting(0, "vpmt-collect", "failed", "-o", "run.vpmt");
}

/* Gives the report's JSON. */
static const char *observe(int exit_code, const char *program)
{
    write_app(program, "");
    BOOT(exit_code, "--observe", "-o", "observed");
    run_expecting(0, "vpmt-collect", "observed", "-o", "run.vpmt");
    return run_expecting(0, "vpmt-report", "run.vpmt", "--json");
}

TEST(a_failure_is_in_the_verdict_with_its_status)
{
    assert_contains(observe(1, EXIT("3")),
                    "\"reason\": \"the program told the host that it failed, with status 3\"");
    assert_contains(run_expecting(1, "vpmt-report", "run.vpmt", "--fail-on", "faults"),
                    "Halted after");
    assert_contains(observe(1, TELL_EXIT("-999999999") "spin: j spin"),
                    "with status -999999999 (sps.failure or EXIT_FAILURE)");
    assert_contains(observe(1, TELL_EXIT("3") "seterr"),
                    "; and the program told the host that it failed");
    assert_contains(observe(0, EXIT("0")), "Finished after");
    run_expecting(0, "vpmt-report", "run.vpmt", "--fail-on", "faults");
}

#define STUCK "ajw -2; mint; stl 1\nldlp 1; ldc 101; outword; ajw 2; ret\n"

/* Where add_bootable() puts a program. */
#define CODE 0x80001000U

TEST(a_map_of_one_processor_is_the_roots_whatever_its_name)
{
    struct built_unit unit =
        build_unit("a.lku", "@object a.tco a.occ\n@proc lonely 3\n@channel c 2 1\n@line 5\n" STUCK);
    const struct built_row rows[] = {{"", "", &unit, CODE, CODE - 0xC00, CODE},
                                     {"other", "p", &unit, CODE, CODE - 0xC00, CODE}};
    write_app(STUCK "align", "");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        build_map("a.map", &rows[i], 1, "");
        const char *said = BOOT(0, "--observe", "-o", "named");
        assert_contains(said, "a waits to send on channel c at a.occ:5");
        assert_null(strstr(said, "warning"));
    }
    write_app("ldc 0; " STUCK "align", "");
    assert_contains(BOOT(0, "--observe", "-o", "named"), "a.map is not of what ran there");
    build_map("a.map", rows, COUNT_OF(rows), "");
    assert_contains(BOOT(0, "--observe", "-o", "named"), "a.map has no processor of that name");
    assert_int_equal(unlink("a.map"), 0);
    built_unit_free(&unit);
}

TEST(with_no_logs_a_success_is_only_that_unless_a_node_halts)
{
    write_app(TELL_EXIT("999999999") "ldlp 0; ldc IN1; ldc 4; in", "");
    write_text("a.net",
               "node a type=T800\nnode spare type=T800\nlink host a.0\nlink a.1 spare.0\n");
    const char *said = BOOT(0, "-q");
    assert_contains(said, ": the program succeeded\n");
    assert_null(strstr(said, "spare"));
    write_app(TELL_EXIT("999999999") "seterr", "");
    assert_contains(BOOT(0, "-q"), "a halted");
    write_app(EXIT("3"), "");
    assert_contains(BOOT(1, "-q"), "to learn more, add --observe -o DIR");
}

TEST(a_standstill_a_halt_and_a_limit_are_results)
{
    write_app("ldlp 0; ldc IN1; ldc 4; in", "");
    assert_contains(BOOT(0, "-o", "out"), "add --observe");
    assert_contains(BOOT(0, "-q"), "1 node blocked; to learn more, add --observe -o DIR\n");
    write_app("seterr", "");
    assert_contains(BOOT(0, "-q"), "1 node halted; a halted");
    write_app("spin: j spin", "");
    assert_contains(BOOT(0, "--until", "5ms"), "at 5 ms");
    assert_contains(BOOT(0, "--until", "5us"), "before the run was stopped");
}

/* Gives when a loop of a fixed number of cycles ended. The description goes through --net. */
static double end_of_loop_ms(const char *description)
{
    write_app("ldc 100000; stl 2; again: ldl 2; adc -1; stl 2; ldl 2; eqc 0; cj again\n" EXIT(
                  "999999999"),
              "");
    write_text("a.net", description);
    write_text("a.net", run_expecting(0, "vpmt-net", "show", "a.net", "--net"));
    const char *said = strstr(BOOT(0, "--observe", "-o", "timed"), "exited at ");
    assert_non_null(said);
    return strtod(said + strlen("exited at "), NULL);
}

TEST(a_stated_speed_holds_even_if_it_is_the_default_of_other_nodes)
{
    const double unstated = end_of_loop_ms("node a type=T800\nlink host a.0\n");
    assert_null(strstr(read_text("timed/" VPMT_FOLDER_NETWORK), "cpu="));
    assert_near(end_of_loop_ms("node a type=T800 cpu=20MHz\nlink host a.0\n"), unstated, 0);
    assert_near(end_of_loop_ms("node a type=T800\nset a cpu=100MHz\nlink host a.0\n"), unstated / 5,
                unstated / 100);
    assert_contains(read_text("timed/" VPMT_FOLDER_NETWORK), "cpu=100MHz");
}

TEST(bytes_left_on_the_host_link_are_reported)
{
    write_app("stopp", "more");
    assert_contains(BOOT(1, "-q"), "check that it was built for these nodes");
    assert_contains(BOOT(1, "--dead", "a"), "took only 0 of");
    write_app("ldc 99; stl 0; ldlp 0; ldc OUT0; ldc 4; out; stopp", "");
    assert_contains(BOOT(0, "-q"), "the last 4 bytes from the root made no whole iserver request");
    write_text("a.btl", "");
    assert_contains(BOOT(1, "-q"), "a.btl is empty");
}

TEST(options_that_do_not_fit_are_refused)
{
    write_app("stopp", "");
    assert_contains(BOOT(2, "--serve", "port"), "are for C programs");
    assert_contains(BOOT(2, "--linkops", "65536"), "65535 at most");
    assert_contains(BOOT(2, "--env", "=1"), "--env needs a name");
    assert_contains(BOOT(1, "--dead", "b"), "there is no node b");
    assert_contains(BOOT(1, "--folder", "a.net"), "a.net is not a folder");
    assert_contains(run_expecting(2, "vpmt-sim", "a.net", "-o", "x", "--observe"), "need --boot");
    assert_contains(run_expecting(2, "vpmt-sim", "a.net", "-o", "x", "y"), "too many");
}

/* Opens a connection, sends the packets in one piece, and expects those replies. */
static void visit(int port, const char *packets, size_t size, const char *replies, size_t expected)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(client, (const struct sockaddr *)&address, sizeof address), 0);
    char bytes[256] = VPMT_LINKOPS_GREETING;
    bytes[VPMT_LINKOPS_GREETING_BYTES] = VPMT_LINKOPS_OPEN;
    memcpy(bytes + VPMT_LINKOPS_OPEN_BYTES, packets, size);
    size += VPMT_LINKOPS_OPEN_BYTES;
    assert_int_equal(write(client, bytes, size), size);
    shutdown(client, SHUT_WR);
    assert_int_equal(recv(client, bytes, sizeof bytes, MSG_WAITALL),
                     VPMT_LINKOPS_OPENED_BYTES + expected);
    assert_memory_equal(bytes + VPMT_LINKOPS_OPENED_BYTES, replies, expected);
    close(client);
}

TEST(one_client_after_another_finds_what_the_run_left)
{
    static const char *const arguments[] = {"vpmt-sim",  "a.net", "--boot", "a.btl",
                                            "--linkops", "0",     NULL};
    static const char prefix[] = "linkops:127.0.0.1:";
    static const char peek[] = "\0\7\6\0\0\0\0\0\x0A\3\0\1\1\0\x20\0\x80\0\7\4\0\1\0\4";
    write_app("ldc 0x64636261; ldc 0x80002000; stnl 0; stopp", "");
    simulator = start_logged(arguments, "log");
    wait_for_logged(30, "log", "Ctrl+C");
    const char *source = strstr(read_text("log"), prefix);
    assert_non_null(source);
    const int port = (int)strtol(source + strlen(prefix), NULL, 10);
    visit(port, "\0\1", 2, "", 0);
    for (int client = 0; client < 2; client++)
        visit(port, peek, sizeof peek - 1, "\0\6\x43\0\0\5\0\x08\x44\0abcd", 14);
    char number[8];
    snprintf(number, sizeof number, "%d", port);
    assert_contains(BOOT(1, "--linkops", number), "--linkops 0 picks a free one");
    kill(simulator, SIGINT);
    const int exit_code = process_wait(simulator);
    simulator = 0;
    assert_int_equal(exit_code, 0);
    assert_contains(read_text("log"), "was dropped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_is_served_and_its_status_counts),
        cmocka_unit_test(a_failure_is_in_the_verdict_with_its_status),
        cmocka_unit_test(a_map_of_one_processor_is_the_roots_whatever_its_name),
        cmocka_unit_test(with_no_logs_a_success_is_only_that_unless_a_node_halts),
        cmocka_unit_test(a_standstill_a_halt_and_a_limit_are_results),
        cmocka_unit_test(a_stated_speed_holds_even_if_it_is_the_default_of_other_nodes),
        cmocka_unit_test(bytes_left_on_the_host_link_are_reported),
        cmocka_unit_test(options_that_do_not_fit_are_refused),
        cmocka_unit_test(one_client_after_another_finds_what_the_run_left),
    };
    const int failures = cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
    stop_process(&simulator, SIGTERM);
    return failures;
}
