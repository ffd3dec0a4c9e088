/* vpmt-collect on the pty of vpmt-sim --serve, and on a TCP port that leads to it. */
#include "tests/support/test.h"

#include "base/process.h"
#include "base/units.h"
#include "host/collect/sources/line.h"
#include "tests/support/background.h"
#include "tests/support/loopback.h"
#include "tests/support/simulation.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAST "921600"
#define PIECES "run.vpmt.0.pieces"

static pid_t simulator;

#define serve(...)                                                                                 \
    serve_list((const char *[]){"vpmt-sim", "app.net", "--serve", "port", __VA_ARGS__, NULL})

static void serve_list(const char *const *arguments)
{
    simulator = start_logged(arguments, "sim.log");
    wait_or_say(PATIENCE_SECONDS, access("port", F_OK) == 0, "vpmt-sim does not serve:\n%s",
                read_text("sim.log"));
}

static int stop_serving(void **state)
{
    (void)state;
    stop_process(&simulator, SIGINT);
    return 0;
}

static int write_app(void **state)
{
    if (scratch_enter(state) != 0)
        return -1;
    write_program("p.c", "void vpmt_main(void) { for (int i = 0; i < 1500; i++) {"
                         "vpmt_work(10 + 10 * vpmt_id()); vpmt_sleep(20); } }");
    write_text("app.net", "mesh g 2x2 program=p.c\nmonitor\n");
    return 0;
}

/* The clocks are compared once more over the lines, so only the nodes' own times must agree. */
static void assert_same_as_from_memory(void)
{
    run_expecting(0, "vpmt-sim", "app.net", "-o", "memory");
    run_expecting(0, "vpmt-collect", "memory", "-o", "direct.vpmt");
    char *direct = strdup(run_expecting(0, "vpmt-report", "direct.vpmt"));
    assert_non_null(direct);
    const char *table = strstr(direct, "\nnode ");
    assert_non_null(table);
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"), table);
    free(direct);
}

TEST(a_noisy_port_gives_the_same_run_as_memory)
{
    serve("--noise", "0.0005", "--loss", "0.0005", "--console", "0.001");
    assert_contains(run_expecting(0, "vpmt-collect", "port", "--baud", FAST, "--net", "app.net"),
                    "4 nodes finished");
    assert_same_as_from_memory();
}

TEST(waiting_and_rearming_work)
{
    serve("-q");
    assert_contains(run_expecting(0, "vpmt-collect", "port", "--baud", FAST, "--wait", "--rearm"),
                    "4 nodes finished");
    assert_same_as_from_memory();
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"), " 15.06 ms");
    run_expecting(0, "vpmt-collect", "port", "--baud", FAST);
    assert_null(strstr(run_expecting(0, "vpmt-report", "run.vpmt"), " 15.06 ms"));
}

TEST(a_dead_node_makes_the_trace_partial)
{
    serve("--dead", "g[0][1]");
    const char *said = run_expecting(3, "vpmt-collect", "port", "--baud", FAST, "--net", "app.net",
                                     "--timeout", "1s");
    assert_contains(said, "g[0][1] is missing: it does not answer on g[");
    assert_contains(said, "1 node missing, 3 finished");
}

TEST(a_noisy_bus_is_collected_past_a_dead_member)
{
    run_expecting(0, "vpmt-net", "instrument", source_path("examples/drives/drives.net"), "-o",
                  "drives.net");
    serve_list((const char *[]){"vpmt-sim", "drives.net", "--serve", "port", "--noise", "0.0002",
                                "--dead", "drive[4]", NULL});
    const char *said = run_expecting(3, "vpmt-collect", "port", "--baud", FAST, "--net",
                                     "drives.net", "--timeout", "1s", "-o", "bus.vpmt");
    assert_contains(said, "drive[4] is missing: it does not answer on bus field");
    assert_contains(said, "1 node missing, 6 finished");
}

/* The text from the key to the end of its list. The caller frees it. */
static char *list_in_report(const char *trace, const char *key)
{
    const char *list = strstr(run_expecting(0, "vpmt-report", trace, "--json", "--profile"), key);
    assert_non_null(list);
    return strndup(list, strcspn(list, "]"));
}

TEST(stacks_and_the_profile_are_those_from_memory)
{
    static const char *const keys[] = {"\"stack\": [", "\"profile\": ["};
    write_program("deep.c", "__attribute__((noinline)) void fetch(void) {\n"
                            "char c; vpmt_work(20000); vpmt_in(vpmt_channel(), &c, 1); }\n"
                            "void vpmt_main(void) { fetch(); vpmt_work(1); }");
    write_text("deep.net", "ring n 2 program=deep.c\nmonitor profile=on\n");
    serve_list(
        (const char *[]){"vpmt-sim", "deep.net", "--serve", "port", "--noise", "0.0005", NULL});
    run_expecting(0, "vpmt-collect", "port", "--baud", FAST, "-o", "served.vpmt");
    run_expecting(0, "vpmt-sim", "deep.net", "-o", "deep");
    run_expecting(0, "vpmt-collect", "deep", "-o", "deep.vpmt");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        char *served = list_in_report("served.vpmt", keys[i]),
             *direct = list_in_report("deep.vpmt", keys[i]);
        assert_contains(served, "\"fetch\"");
        assert_string_equal(served, direct);
        free(served);
        free(direct);
    }
}

/* Acts as a serial server until the collector hangs up, or `limit` bytes have gone to it. Then it
 * sends the collector the signal, or hangs up if that is 0. Gives the collector's exit code. */
static int collect_over_tcp(size_t limit, int signal_number)
{
    struct error error;
    const struct listener listener = listen_on_loopback("tcp");
    const pid_t collector =
        start_logged((const char *[]){"vpmt-collect", listener.source, NULL}, "said");
    struct byte_line *port = line_open_serial("port", 921600, &error);
    assert_non_null(port);
    assert_int_equal(poll(&(struct pollfd){listener.socket, POLLIN, 0}, 1, 60000), 1);
    const int client = accept(listener.socket, NULL, NULL);
    for (size_t passed = 0, size; passed < limit; passed += size) {
        char bytes[256];
        const ssize_t asked = recv(client, bytes, sizeof bytes, MSG_DONTWAIT);
        if (asked == 0)
            break;
        assert_ok(asked < 0 || port->write(port, bytes, (size_t)asked, &error));
        assert_ok(
            port->read(port, bytes, sizeof bytes, port->now(port) + NS_PER_MS, &size, &error));
        if (send(client, bytes, size, MSG_NOSIGNAL) < 0)
            break;
    }
    if (signal_number)
        kill(collector, signal_number);
    else
        shutdown(client, SHUT_RDWR);
    const int exit_code = process_wait(collector);
    close(client);
    close(listener.socket);
    port->close(port);
    return exit_code;
}

static void assert_resumes_after(int signal_number, const char *cause)
{
    serve("-q");
    assert_int_equal(collect_over_tcp(36000, signal_number), 3);
    assert_contains(read_text("said"), cause);
    assert_contains(read_text("said"), "kept in " PIECES);
    assert_contains(run_expecting(0, "vpmt-report", "run.vpmt"), "missing");
    assert_int_equal(collect_over_tcp(SIZE_MAX, 0), 0);
    assert_int_not_equal(access(PIECES, F_OK), 0);
    assert_same_as_from_memory();
}

TEST(tcp_resumes_after_ctrl_c)
{
    assert_resumes_after(SIGINT, "interrupted");
}

TEST(tcp_resumes_after_a_lost_connection)
{
    assert_resumes_after(0, "the server closed the connection");
}

static void assert_refused(const char *source, const char *baud, const char *cause)
{
    assert_contains(run_expecting(1, "vpmt-collect", source, "--baud", baud, "--timeout", "500ms",
                                  "-o", "none.vpmt"),
                    cause);
    assert_int_not_equal(access("none.vpmt", F_OK), 0);
}

TEST(each_trouble_with_a_port_is_named)
{
    struct error error;
    serve("--dead", "g[0][0]");
    assert_refused("port", FAST, "the root does not answer on port");
    assert_refused("port", "12345", "cannot run at 12345 baud");
    struct byte_line *other = line_open_serial("port", 9600, &error);
    assert_non_null(other);
    assert_refused("port", FAST, "port is busy");
    other->close(other);
    assert_int_equal(chmod("port", 0), 0);
    if (access("port", R_OK) != 0) /* nothing stops the superuser */
        assert_refused("port", FAST, "dialout");
    assert_refused("/dev/vpmt-no-such-port", FAST, "there is no device");
    assert_refused("/dev/null", FAST, "is not a serial port");
    assert_refused("tcp:127.0.0.1", FAST, "needs a host and a port");
    const struct listener listener = listen_on_loopback("tcp");
    shutdown(listener.socket, SHUT_RDWR);
    assert_refused(listener.source, FAST, "refused the connection");
    close(listener.socket);
}

TEST(closing_a_port_leaves_dtr_up)
{
    struct error error;
    serve("-q");
    run_expecting(0, "stty", "-F", "port", "hupcl");
    for (int time = 0; time < 2; time++) {
        struct byte_line *line = line_open_serial("port", 9600, &error);
        assert_ok(line);
        assert_int_equal(line->has_raised_dtr, time == 0);
        line->close(line);
        assert_contains(run_expecting(0, "stty", "-F", "port", "-a"), "-hupcl");
    }
}

/* Sends every byte back with those bits flipped, as if the far end ran at another rate or echoed.
 */
static const char *collect_from_mirror(uint8_t flipped)
{
    const struct listener listener = listen_on_loopback("tcp");
    const pid_t collector = start_logged(
        (const char *[]){"vpmt-collect", listener.source, "--timeout", "1s", NULL}, "said");
    const int client = accept(listener.socket, NULL, NULL);
    for (uint8_t byte; read(client, &byte, 1) == 1;)
        send(client, &(uint8_t){byte ^ flipped}, 1, MSG_NOSIGNAL);
    assert_int_equal(process_wait(collector), 1);
    close(client);
    close(listener.socket);
    return read_text("said");
}

TEST(garbage_and_echoes_are_told_apart)
{
    assert_contains(collect_from_mirror(0xF0), "the baud rate is probably wrong");
    assert_contains(collect_from_mirror(0), "only sends our requests back");
}

#define served(test) cmocka_unit_test_teardown(test, stop_serving)

int main(void)
{
    const struct CMUnitTest tests[] = {
        served(a_noisy_port_gives_the_same_run_as_memory),
        served(stacks_and_the_profile_are_those_from_memory),
        served(waiting_and_rearming_work),
        served(a_dead_node_makes_the_trace_partial),
        served(a_noisy_bus_is_collected_past_a_dead_member),
        served(tcp_resumes_after_ctrl_c),
        served(tcp_resumes_after_a_lost_connection),
        served(each_trouble_with_a_port_is_named),
        served(closing_a_port_leaves_dtr_up),
        cmocka_unit_test(garbage_and_echoes_are_told_apart),
    };
    return cmocka_run_group_tests(tests, write_app, scratch_leave);
}
