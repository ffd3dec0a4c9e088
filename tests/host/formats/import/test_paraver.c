#include "tests/support/test.h"

#include "base/random.h"
#include "host/analysis/time/time_use.h"
#include "host/formats/import.h"
#include "host/trace/messages.h"

#include <unistd.h>
#include <zlib.h>

#define HEADER "#Paraver (01/02/2024 at 10:30):100_ns:1(2):1:2(1:1,1:1),1\nc:1:1:2:1:2\n"
#define STATES "1:1:1:1:1:0:60:1\n1:2:1:2:1:10:30:1\n1:2:1:2:1:30:100:3\n"

static struct buffer said;
static struct error error;

static struct trace *try_path(const char *path)
{
    buffer_clear(&said);
    return import_open(
        path, &(struct read_options){.warnings = &(struct warnings){keep_warning, &said}}, &error);
}

/* NULL leaves that file out. */
static struct trace *open_texts(const char *prv, const char *pcf, const char *row)
{
    write_text("t.prv", prv);
    pcf ? write_text("t.pcf", pcf) : (void)unlink("t.pcf");
    row ? write_text("t.row", row) : (void)unlink("t.row");
    struct trace *trace = try_path("t.prv");
    assert_ok(trace);
    return trace;
}

static void assert_usage(const struct trace *trace, uint32_t node, int64_t busy, int64_t known)
{
    assert_int_equal(trace_usage(trace, node, 0, INT64_MAX).busy, busy);
    assert_int_equal(trace_usage(trace, node, 0, INT64_MAX).known, known);
}

struct listing {
    const struct run *run;
    struct buffer text;
};

static bool list_event(void *context, const struct event *event)
{
    struct listing *listing = context;
    buffer_printf(&listing->text, "%c %s@%s %d-%d %lld|", "SRPCMG"[event->kind],
                  names_text(&listing->run->texts, event->name),
                  names_text(&listing->run->texts, event->source), (int)event -> start,
                  (int)event -> end, (long long)event -> value);
    return true;
}

static void assert_events(const struct trace *trace, uint32_t node, const char *expected)
{
    struct listing listing = {trace_run(trace), {0}};
    trace_visit_events(trace, node, 0, INT64_MAX, list_event, &listing);
    assert_string_equal(buffer_text(&listing.text), expected);
    buffer_free(&listing.text);
}

TEST(reads_states_names_and_colours)
{
    struct trace *trace = open_texts(HEADER STATES,
                                     "STATES\n1 Busy\n3  Waiting a message\n\n"
                                     "STATES_COLOR\n3 {255, 0,16}\n",
                                     "LEVEL CPU SIZE 1\ncpu\n\nLEVEL THREAD SIZE 2\n親\n親\n");
    const struct run *run = trace_run(trace);
    assert_string_equal(buffer_text(&said), "");
    assert_usage(trace, 0, 60, 100);
    assert_usage(trace, 1, 20, 100);
    assert_string_equal(run->nodes.items[0].name, "親");
    assert_string_equal(run->nodes.items[1].name, "親 1.2.1");
    assert_string_equal(run->states.items[1].name, "Waiting a message");
    assert_int_equal(run->states.items[1].colour, 0xFF0010);
    trace_close(trace);
}

TEST(the_usual_running_state_is_plain_running)
{
    static const char *const labels[] = {NULL, "STATES\n1 Running\n", "STATES\n1 RUNNING\n"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        struct trace *trace = open_texts(HEADER STATES, labels[i], NULL);
        assert_int_equal(trace_run(trace)->states.count, 1);
        assert_false(trace_run(trace)->states.items[0].is_running);
        assert_usage(trace, 0, 60, 100);
        trace_close(trace);
    }
}

/* Two applications of two tasks, each with a barrier on its own communicator 1. */
TEST(waiting_in_a_collective_is_charged_to_its_last_member)
{
    static const int joins[] = {10, 40, 70, 20};
    static const double charges[] = {0, 30, 50, 0};
    struct buffer text = {0};
    buffer_add_text(&text, "#Paraver (x):100_ns:0:2:2(1:1,1:1):2(1:1,1:1)\n");
    for (int i = 0; i < 4; i++) {
        char who[32];
        snprintf(who, sizeof who, "0:%d:%d:1", 1 + i / 2, 1 + i % 2);
        buffer_printf(&text, "1:%s:0:%d:1\n1:%s:%d:100:5\n", who, joins[i], who, joins[i]);
        buffer_printf(&text, "2:%s:%d:50000002:8:50100004:1\n2:%s:100:50000002:0\n", who, joins[i],
                      who);
    }
    struct trace *trace = open_texts(text.data, NULL, NULL);
    struct time_use use;
    assert_ok(time_use_measure(&use, trace, 0, 100, &error));
    for (size_t i = 0; i < COUNT_OF(charges); i++)
        assert_near(use.blame.nodes[i], charges[i], 1e-9);
    time_use_free(&use);
    trace_close(trace);
    buffer_free(&text);
}

TEST(reads_headers_as_tools_write_them)
{
    static const struct {
        const char *header;
        int64_t unit;
    } cases[] = {
        {"#Paraver (1/2/24 at 1:30):100:0:2:1(2:1):2(1:1,2:1)\n", 1000},
        {"#paraver (x):100_ms:2(1,4):2:1(2:1),0:2(1:1,2:2),0\n", 1000000},
        {"#PARAVER (x):100_ns:1(5):2:1(2:1),2(1:1,2:1),3\n", 1},
        {"\xEF\xBB\xBF\r\n#Paraver (x):100_us:1(5):2:1(2:1):2(1:1,2:1) \r\n", 1000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text =
            string_printf("%s\n# note\ni:1:1\n 1 : 0:2:2:2:40:100:1 \r\n", cases[i].header);
        struct trace *trace = open_texts(text, NULL, NULL);
        assert_string_equal(buffer_text(&said), "");
        assert_int_equal(trace_run(trace)->nodes.count, 5);
        assert_string_equal(trace_run(trace)->nodes.items[4].name, "THREAD 2.2.2");
        assert_usage(trace, 4, 60 * cases[i].unit, 100 * cases[i].unit);
        assert_usage(trace, 3, 0, 0);
        trace_close(trace);
        free(text);
    }
}

TEST(reads_numbers_of_every_length)
{
    uint64_t seed = 8;
    struct buffer text = {0}, expected = {0};
    buffer_add_text(&text, HEADER);
    for (int i = 0; i < 640; i++) {
        const uint64_t value = random_next(&seed) >> i % 64;
        buffer_printf(&text, "2:1:1:1:1:100:7:%llu\n", (unsigned long long)value);
        buffer_printf(&expected, "C event 7@ 100-100 %lld|", (long long)value);
    }
    struct trace *trace = open_texts(text.data, NULL, NULL);
    assert_events(trace, 0, expected.data);
    assert_contains(said.data, "does not fit 63 bits");
    trace_close(trace);
    buffer_free(&text);
    buffer_free(&expected);
}

TEST(makes_phases_marks_and_counters_of_unsorted_events)
{
    struct trace *trace =
        open_texts(HEADER "2:1:1:1:1:30:50000002:0\n"
                          "2:1:1:1:1:20:50000002:8:50100001:64:80000001:5\n"
                          "2:1:1:1:1:0:40000001:1\n"
                          "2:2:1:2:1:10:60000019:1:9:1\n2:2:1:2:1:20:60000019:2:9:2\n"
                          "2:2:1:2:1:30:60000019:0\n2:2:1:2:1:100:60000019:0:11:250\n",
                   "EVENT_TYPE\n9 50000002 Collective\nVALUES\n8 MPI_Barrier\n"
                   "EVENT_TYPE\n0 80000001 Line\nVALUES\n5 12 (a.c)\n"
                   "EVENT_TYPE\n6 40000001 Application\nVALUES\n1 Begin\n"
                   "EVENT_TYPE\n0 60000019 Function\n0 9 Step\nVALUES\n1 outer\n2 inner\n"
                   "EVENT_TYPE\n0 11 Load\nPRECISION 2\n",
                   NULL);
    assert_events(trace, 0,
                  "M Application: Begin@ 0-0 0|C event 50100001@ 20-20 64|C Line@ 20-20 5|"
                  "P MPI_Barrier@12 (a.c) 20-30 0|G MPI_Barrier@12 (a.c) 20-30 64|");
    assert_events(trace, 1,
                  "P outer@ 10-20 0|P inner@ 20-30 0|P outer@ 10-100 0|C Load x 1e2@ 100-100 250|"
                  "P inner@ 20-100 0|");
    trace_close(trace);
}

TEST(a_receive_is_nonblocking_if_its_thread_runs_meanwhile)
{
    struct trace *trace = open_texts(HEADER STATES "3:1:1:1:1:61:62:2:1:2:1:5:70:8:42\n"
                                                   "3:1:1:1:1:63:64:2:1:2:1:30:80:0:43\n"
                                                   "3:1:1:1:1:65:66:1:1:1:1:65:67:4:44\n",
                                     NULL, NULL);
    struct messages messages;
    assert_ok(messages_pair(&messages, trace, &error));
    const struct message *items = messages.list.items;
    assert_string_equal(buffer_text(&said), "");
    assert_int_equal(messages.list.count, 3);
    assert_int_equal(items[0].receive.flags, EVENT_NONBLOCKING);
    assert_int_equal(items[0].send.tag, 42);
    assert_int_equal(items[1].receive.flags, 0);
    assert_true(items[2].from == items[2].to && message_is_complete(&items[2]));
    messages_free(&messages);
    trace_close(trace);
}

TEST(names_each_flaw_and_goes_on)
{
    static const char *const cases[][2] = {
        {"1:1:1:1:1:90:70:1\n", "t.prv:6: a state that ends before it begins"},
        {"1:1:1:1:1:50:55:3\n", "as in line 6"},
        {"4:1:2\n", "t.prv:6: a record of type 4"},
        {"3:1:1:1:1:9:8:2:1:2:1:5:70:8:1\n", "t.prv:6: a send or receive that ends before"},
        {"3:1:1:1:1:9:9:2:1:2:1:5:6:8:1\n", "t.prv:6: a message arrives before"},
        {"3:1:1:1:1:9:9:2:1:2:1:5:10:-8:1\n", "t.prv:6: a message's size is negative"},
        {"2:1:1:1:1:900000:1:1\n", "records go on to 900 us"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = string_printf(HEADER STATES "%s", cases[i][0]);
        struct trace *trace = open_texts(text, NULL, NULL);
        assert_contains(buffer_text(&said), cases[i][1]);
        assert_int_equal(trace_usage(trace, 0, 0, 100).busy, 60);
        trace_close(trace);
        free(text);
    }
    struct trace *trace = open_texts(HEADER STATES, "STATES\n1 Busy\nwhat now\n3 Held\n", "a\nb\n");
    assert_contains(said.data, "t.pcf:3: cannot read");
    assert_contains(said.data, "t.row:1: cannot read");
    assert_string_equal(trace_run(trace)->states.items[1].name, "Held");
    trace_close(trace);
}

TEST(refuses_what_it_cannot_read_by_line)
{
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"hello\n", "t.prv:1: a Paraver trace begins"},
        {"#Paraver (x):9:0:1:1(4000000000:1)\n", "1,048,576"},
        {"#Paraver (x):9:0:1:99999999999999999999999(1:1)\n", "1,048,576"},
        {"#Paraver (x):9:0:4000000000:1(1:1)\n", "1,048,576"},
        {"#Paraver (x):9:0:1:2(1:1)\n", "in place of a task's"},
        {"#Paraver (x):9_ps:0:1:1(1:1)\n", "in place of _ns"},
        {"#Paraver (x):9:0:0\n", "no process"},
        {HEADER "1:1:1:3:1:0:5:1\n", "t.prv:3: the header has no thread 1.3.1"},
        {HEADER "1:1:0:1:1:0:5:1\n", "t.prv:3: the header has no thread 0.1.1"},
        {HEADER "1:1:1:1:1:0:5\n", "t.prv:3: a state has 8 fields, not 7"},
        {HEADER "2:1:1:1:1:0:5\n", "t.prv:3: an event has"},
        {HEADER "\n1:1:1:1:1:0.5:5:1\n", "t.prv:4: field 6 is not"},
        {HEADER "2:1:1:1:1:0:5:18446744073709551616\n", "t.prv:3: field 8 is not"},
        {HEADER "1:1:1:1:1:-1:5:1\n", "t.prv:3: the time -1"},
        {HEADER "7:1\n", "t.prv:3: there is no record of type 7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("t.prv", cases[i][0]);
        assert_null(try_path("t.prv"));
        assert_contains(error.text, cases[i][1]);
    }
}

TEST(a_cut_line_is_never_believed)
{
    const char whole[] = HEADER STATES "1:1:1:1:1:60:90:13\n";
    for (size_t size = strlen(HEADER STATES) + 1; size < strlen(whole); size++) {
        char *text = strndup(whole, size);
        struct trace *trace = open_texts(text, NULL, NULL);
        assert_contains(buffer_text(&said), "t.prv:6: the file is cut short");
        assert_usage(trace, 0, 60, 60);
        assert_true(trace_is_damaged(trace));
        assert_int_not_equal(trace_run(trace)->nodes.items[0].status, NODE_FINISHED);
        trace_close(trace);
        free(text);
    }
    struct trace *trace = open_texts(HEADER STATES "1:1:1:1:1:90:100:1", NULL, NULL);
    assert_string_equal(buffer_text(&said), "");
    assert_usage(trace, 0, 70, 100);
    trace_close(trace);
}

#define BEGIN "2:1:1:1:1:0:40000001:1\n2:2:1:2:1:0:40000001:1\n"

TEST(a_cut_at_a_line_end_leaves_the_rest_unknown)
{
    static const struct {
        const char *records;
        int64_t known; /* of thread 1, which runs until 60 */
        bool is_cut;
    } cases[] = {
        {"1:1:1:1:1:0:60:1\n1:2:1:2:1:0:70:1\n", 60, true},
        {"1:1:1:1:1:0:60:1\n1:2:1:2:1:0:70:1\n\n", 100, false},
        {BEGIN STATES, 60, true},
        {BEGIN STATES "2:1:1:1:1:60:40000001:0\n", 100, false},
        {BEGIN "1:1:1:1:1:0:60:1\n2:1:1:1:1:60:40000001:0\n2:2:1:2:1:70:40000001:0\n", 100, false},
        {"#Written by VPMT\n" STATES, 60, true},
        {"#1:CUTTER:ORIGINAL\n1:1:1:1:1:0:60:1\n1:2:1:2:1:0:99:1\n", 60, true},
        {"#1:CUTTER:ORIGINAL\n" STATES, 100, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = string_printf(HEADER "%s", cases[i].records);
        struct trace *trace = open_texts(text, NULL, NULL);
        assert_usage(trace, 0, 60, cases[i].known);
        assert_int_equal(trace_is_damaged(trace), cases[i].is_cut);
        for (size_t node = 0; node < 2; node++)
            assert_int_equal(trace_run(trace)->nodes.items[node].status != NODE_FINISHED,
                             cases[i].is_cut);
        trace_close(trace);
        free(text);
    }
}

TEST(a_conversion_of_a_cut_file_is_incomplete_too)
{
    write_text("t.prv", HEADER "1:1:1:1:1:0:60:1\n");
    run_expecting(0, "vpmt-convert", "t.prv", "t.vpmt");
    run_expecting(0, "vpmt-convert", "t.vpmt", "part.vpmt", "--from", "5ns");
    assert_contains(run_expecting(0, "vpmt-report", "part.vpmt", "--json"), "\"incomplete\"");
}

TEST(reads_many_compressed_blocks_whole_or_cut)
{
    enum { COUNT = 40000 };
    gzFile file = gzopen("z.prv.gz", "wb1");
    gzprintf(file, "#Paraver (x):%d_ns:0:1:1(1:1)\n", 10 * COUNT);
    for (int i = 0; i < COUNT; i++)
        gzprintf(file, "1:0:1:1:1:%d:%d:%d\n", 10 * i, 10 * i + 10, 1 + i % 2);
    assert_int_equal(gzclose(file), Z_OK);
    struct trace *trace = try_path("z.prv.gz");
    assert_ok(trace);
    assert_usage(trace, 0, 5 * COUNT, 10 * COUNT);
    trace_close(trace);

    assert_int_equal(truncate("z.prv.gz", 100000), 0);
    trace = try_path("z.prv.gz");
    assert_ok(trace);
    assert_contains(buffer_text(&said), "cut short");
    const int64_t end = trace_run(trace)->duration;
    assert_in_range(end, COUNT, 9 * COUNT);
    assert_usage(trace, 0, (end + 10) / 20 * 10, end);
    trace_close(trace);
}

TEST(threads_without_states_are_no_fault)
{
    trace_close(open_texts(HEADER "1:1:1:1:1:50:100:1\n", NULL, NULL));
    const char *text = run_expecting(0, "vpmt-report", "t.prv");
    assert_contains(text, "Finished after 100 ns (Paraver): 2 nodes finished.");
    assert_contains(text, "Efficiency 50.0%");
    assert_contains(text, "The means leave out 1 node");
    assert_null(strstr(text, "Time is unknown"));
    assert_null(strstr(text, "that has detail"));
    assert_contains(run_expecting(0, "vpmt-report", "t.prv", "t.prv", "--json"),
                    "\"computation_scalability\": 1,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_states_names_and_colours),
        cmocka_unit_test(the_usual_running_state_is_plain_running),
        cmocka_unit_test(waiting_in_a_collective_is_charged_to_its_last_member),
        cmocka_unit_test(reads_headers_as_tools_write_them),
        cmocka_unit_test(reads_numbers_of_every_length),
        cmocka_unit_test(makes_phases_marks_and_counters_of_unsorted_events),
        cmocka_unit_test(a_receive_is_nonblocking_if_its_thread_runs_meanwhile),
        cmocka_unit_test(names_each_flaw_and_goes_on),
        cmocka_unit_test(refuses_what_it_cannot_read_by_line),
        cmocka_unit_test(a_cut_line_is_never_believed),
        cmocka_unit_test(a_cut_at_a_line_end_leaves_the_rest_unknown),
        cmocka_unit_test(a_conversion_of_a_cut_file_is_incomplete_too),
        cmocka_unit_test(reads_many_compressed_blocks_whole_or_cut),
        cmocka_unit_test(threads_without_states_are_no_fault),
    };
    const int failures = cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
    buffer_free(&said);
    return failures;
}
