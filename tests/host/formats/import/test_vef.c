#include "tests/support/test.h"

#include "base/file.h"
#include "base/output.h"
#include "host/formats/import.h"
#include "host/trace/messages.h"
#include "tests/support/collected.h"

#include <unistd.h>

/* A tick is 2 ns. */
static const char ping_pong[] = "VEF3 3 3 1 1 3 0 2000\n"
                                "C0 0 1 2\n"
                                "10 0 1 100 4 500 -1\n"
                                "11 1 0 200 6 250 10\n"
                                "12 0 0 0 2 0 11\n"
                                "G0 0 1 0 8 0 1 50 12\n"
                                "G0 0 1 1 0 8 1 0 11\n"
                                "G0 0 1 2 0 8 0 100 -1\n";

static struct buffer said;
static struct trace *trace;
static struct error error;

static int forget(void **state)
{
    (void)state;
    trace_close(trace);
    trace = NULL;
    buffer_free(&said);
    return 0;
}

/* A byte takes 1 ns, and arrives 30 ns later. */
static bool try_path(const char *path)
{
    forget(NULL);
    const struct read_options options = {.warnings = &(struct warnings){keep_warning, &said},
                                         .latency_ns = 30,
                                         .bits_per_second = 8000000000};
    trace = import_open(path, &options, &error);
    return trace;
}

static const struct run *replayed(const char *text)
{
    write_text("a.vef", text);
    assert_ok(try_path("a.vef"));
    return trace_run(trace);
}

static int64_t busy(uint32_t node)
{
    return trace_usage(trace, node, 0, INT64_MAX).busy;
}

TEST(a_replay_has_the_times_that_its_records_imply)
{
    const struct run *run = replayed(ping_pong);
    assert_string_equal(buffer_text(&said), "");
    assert_contains(run->notes.items[0], "30 ns and 8 Gbit/s");
    assert_int_equal(run->duration, 1000 + 100 + 30 + 500 + 200 + 30 + 100 + 8 + 2 * 30);
    assert_true(busy(0) == 1100 && busy(1) == 500 && busy(2) == 200);
    struct messages messages;
    assert_ok(messages_pair(&messages, trace, &error));
    assert_int_equal(messages.list.count, 2);
    const struct message *reply = &messages.list.items[1];
    assert_true(reply->from == 1 && reply->to == 0 && reply->send.bytes == 200);
    assert_true(reply->send.start == 1630 && reply->send.end == 1830);
    assert_true(reply->receive.start == 1100 && reply->receive.end == 1860);
    messages_free(&messages);
}

TEST(the_report_takes_the_network_and_states_it)
{
    write_text("a.vef", ping_pong);
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "a.vef")), "1 us and 10 Gbit/s");
    assert_contains(
        run_expecting(0, "vpmt-report", "a.vef", "--json", "--latency", "0", "--bandwidth", "8G"),
        "\"duration_ns\": 1908,");
    assert_contains(run_expecting(0, "vpmt-report", "--help"), "NAME.vef");
}

TEST(a_dependency_that_is_never_met_blocks_its_task)
{
    const struct run *run = replayed("VEF3 5 4 1 1 1 0 1000\nC0 3 4\n"
                                     "0 0 1 8 2 5 1\n1 1 0 8 2 5 0\n"
                                     "2 2 0 8 0 5 -1\n3 2 0 8 2 5 99\nG0 0 0 3 0 0 0 9 -1\n");
    const struct run_wait *waits = run->waits.items;
    assert_int_equal(run->waits.count, 4);
    assert_true(waits[0].kind == WAIT_RECEIVE && waits[0].peer == 1 && waits[1].peer == 0);
    assert_true(waits[3].kind == WAIT_COLLECTIVE && waits[3].peer == 4);
    assert_true(run->nodes.items[2].status == NODE_BLOCKED && run->nodes.items[2].since == 13);
    assert_int_equal(run->nodes.items[4].status, NODE_FINISHED);
    assert_contains(buffer_text(&said), "a.vef:6 depends on");
    assert_contains(run_expecting(0, "vpmt-report", "a.vef", "--json"), "\"deadlock\"");
}

TEST(defects_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {"0 0 2 8 0 0 -1", "4:5: error: the receiver must be a whole number from 0 to 1"},
        {"0 0 1 8.5 0 0 -1", "4:7: error: the size"},
        {"0 0 1 8 8 0 -1", "4:9: error: the kind"},
        {"0 0 1 8 0 0", "4:12: error: the line ends too soon"},
        {"0 0 1 8 0 0 -1 7", "4:16: error: the line should end"},
        {"5 0 1 8 0 0 -1", "4:1: error: this id came before"},
        {"G0 1 0 0 0 0 0 0 -1", "4:4: error: there is no such communicator"},
        {"G0 0 0 1 0 0 0 0 -1", "4:8: error: this task is not in"},
        {"0 0 1 8 0 999999999999999999 -1", "70 years"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text =
            string_printf("VEF3 2 2 1 0 0 0 9000\nC0 0\n5 0 1 8 0 0 -1\n%s\n", cases[i][0]);
        write_text("a.vef", text);
        free(text);
        assert_false(try_path("a.vef"));
        assert_contains(error.text, cases[i][1]);
    }
}

TEST(a_file_cut_anywhere_warns_and_blames_no_task)
{
    for (size_t size = strcspn(ping_pong, "C"); size < strlen(ping_pong) - 1; size++) {
        char *text = strndup(ping_pong, size);
        const struct run *run = replayed(text);
        free(text);
        assert_contains(buffer_text(&said), "cut short");
        assert_true(trace_is_damaged(trace));
        assert_int_equal(run->waits.count, 0);
        assert_true(busy(0) == 0 || busy(0) == 1000 || busy(0) == 1100);
    }
}

TEST(it_reads_as_people_save_it)
{
    assert_int_equal(replayed("\xEF\xBB\xBF\r\nvef3\t2 1 0 0 0 0 1000\r\n\r\n# note\r\n"
                              " 0\t0 1  10 0 5 -1")
                         ->duration,
                     45);
    assert_string_equal(buffer_text(&said), "");
}

/* Call i starts at 100 i + 60 after `start`, and lasts 40. */
static void write_calls(const char *path, size_t size, size_t count, uint64_t start)
{
    uint8_t bytes[40 * 20] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t byte = 0; byte < 8; byte++) {
            bytes[i * size + byte] = (uint8_t)((start + 100 * i + 60) >> 8 * byte);
            bytes[i * size + 8 + byte] = (uint8_t)((start + 100 * i + 100) >> 8 * byte);
        }
        bytes[i * size + 32] = 7;
    }
    assert_ok(output_write_file(path, bytes, size * count, &error));
}

TEST(a_raw_folder_is_aligned_whatever_its_padding)
{
    assert_ok(file_make_folder("raw", &error));
    write_text("raw/VEFT.main", "Node:a:RI:1700000000000000500:RF:0:TI:90000000000:TF:90000002100\n"
                                "Node:b:RI:1700000000000000000:RF:0:TI:5000:TF:6700\n");
    write_calls("raw/0.veft", 34, 20, 90000000000); /* the two files have one size */
    write_calls("raw/1.veft", 40, 17, 5000);
    const char *const paths[] = {"raw", "raw/VEFT.main", "raw/1.veft"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_ok(try_path(paths[i]));
        assert_int_equal(trace_run(trace)->duration, 2600);
        assert_true(busy(0) == 20 * 60 + 100 && busy(1) == 17 * 60);
        assert_int_equal(span_at(trace, 0, TRACK_PROCESSOR, 570).start, 560);
        assert_string_equal(trace_run(trace)->states.items[0].name, "MPI call 7");
    }
    assert_int_equal(truncate("raw/1.veft", 130), 0);
    assert_ok(try_path("raw"));
    assert_contains(buffer_text(&said), "1.veft is cut short after 3 calls");
    assert_int_equal(trace_usage(trace, 1, 0, 2600).known, 300);
    write_text("raw/VEFT.main", "\nNode:a:RI:5:TF:9\n");
    assert_false(try_path("raw"));
    assert_contains(error.text, "VEFT.main:2:1: error: this task needs TI:");
    unlink("raw/VEFT.main");
    unlink("raw/0.veft");
    assert_ok(try_path("raw"));
    assert_int_equal(trace_run(trace)->nodes.items[0].status, NODE_MISSING);
    assert_int_equal(busy(1), 120);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_has_the_times_that_its_records_imply),
        cmocka_unit_test(the_report_takes_the_network_and_states_it),
        cmocka_unit_test(a_dependency_that_is_never_met_blocks_its_task),
        cmocka_unit_test(defects_are_named_with_their_line),
        cmocka_unit_test(a_file_cut_anywhere_warns_and_blames_no_task),
        cmocka_unit_test(it_reads_as_people_save_it),
        cmocka_unit_test_teardown(a_raw_folder_is_aligned_whatever_its_padding, forget),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
