/* Reading and instrumenting the configurations of the INMOS C toolsets. */
#include "tests/support/test.h"

#include "base/file.h"
#include "netdesc/formats/load.h"
#include "tests/support/description.h"

#include <stdio.h>

#define ROOT "T800 (memory = 1M) root; connect root.link[0] to host;\n"

static const char farm[] =
    "/* A root, and a grid of workers. /* Comments nest. */ T800 old; */\n"
    "val rows 2; val ports {{1, 3}, {2, 0}};\n"
    "define T805 (memory = 2M, router (routecost = DEFAULT_COST)) tram;\n"
    "processor (type = \"T425\", memory = 1M + 2, reserved = 4K) boss;\n"
    "tram grid[rows][size(\"abc\")]; edge screen[2]; connection cable;\n"
    "grid[0][1] (memory = 128K);\n"
    "connect host, boss.link[1] by cable;\n"
    "connect boss.link[2] to grid[0][0].link[0];\n"
    "connect screen[1] to boss.link[3];\n"
    "rep r = 0 for rows rep c = 0 to size(grid[0]) - 1 {\n"
    "  if c < 2 connect grid[r][c].link[ports[0][0]] to grid[r][c + 1].link[ports[0][1]];\n"
    "  else if (r == 0) connect grid[r][c].link[ports[1][0]], grid[1][c].link[0];\n"
    "  else ;\n"
    "}\n"
    "process (stacksize = 2k, nodebug = TRUE, order (code = -1), location (heap = 0x80001000),\n"
    "  interface (input in, output out[2], float gain = 2f, bias[2] = {1.5e-3f, .5f})) job[2];\n"
    "input keys; connect keys to job[0].in; job[1] (priority = HIGH);\n"
    "use \"job.lku\" for process; place job[0] on boss; place keys on host;";

static struct net net;
static struct error error;
static struct buffer said;
static const struct warnings warnings = {keep_warning, &said};
static const struct net_options options = {.warnings = &warnings};

static bool load_file(const char *path)
{
    net_free(&net);
    buffer_clear(&said);
    return net_load(&net, path, &options, &error);
}

static bool load(const char *text)
{
    write_text("app.cfs", text);
    return load_file("app.cfs");
}

static void assert_refused(const char *text, const char *message)
{
    if (load(text))
        fail_msg("this was accepted:\n%s", text);
    assert_contains(error.text, message);
}

static const char *repeated(const char *start, const char *part, int count, const char *end)
{
    static struct buffer text;
    buffer_clear(&text);
    buffer_add_text(&text, start);
    while (count-- > 0)
        buffer_add_text(&text, part);
    buffer_add_text(&text, end);
    return buffer_text(&text);
}

TEST(hardware_becomes_the_network_and_software_is_passed_over)
{
    assert_ok(load(farm));
    assert_int_equal(net.nodes.count, 7);
    assert_int_equal(net.wires.count, 6);
    assert_true(net.host.node == 0 && net.host.link == 1 && !net.monitor.is_on);
    assert_string_equal(net.nodes.items[4].name, "grid[1][0]");
    assert_wire(&net, "boss", 2, "grid[0][0]", 0);
    assert_wire(&net, "grid[1][1]", 1, "grid[1][2]", 3);
    assert_wire(&net, "grid[0][2]", 2, "grid[1][2]", 0);
    assert_string_equal(net_settings_of(&net, 0)->type, "T425");
    assert_string_equal(net_settings_of(&net, 2)->type, "T805");
    assert_int_equal(net_settings_of(&net, 2)->memory, 128 << 10);
    assert_int_equal(net_settings_of(&net, 3)->memory, 2 << 20);
    assert_string_equal(buffer_text(&said), "");
}

TEST(it_is_told_by_content_however_it_was_saved)
{
    write_text("APP.TXT", "\xEF\xBB\xBFnode (element = \"processor\", type = \"T414\");\r\n"
                          "t414 (memory = 1M);\r\nt414 a;\r\n\x1A");
    assert_ok(load_file("APP.TXT"));
    assert_int_equal(net_settings_of(&net, 0)->memory, 1 << 20);
}

#define SAME_AS_C(expression)                                                                      \
    {                                                                                              \
#expression, (expression)                                                                  \
    }

TEST(expressions_follow_c)
{
    static const struct {
        const char *text;
        int value;
    } rows[] = {SAME_AS_C(2 + 3 * 4 - 10 / 3 % 2),
                SAME_AS_C(-7 / 2 * 10 + -7 % 4),
                SAME_AS_C(~5 + !0 - +010 + 0x1e),
                SAME_AS_C((int)(7 / 2.0 * 3) + (char)321),
                SAME_AS_C('a' + '\n' + '\x10' + '\101' + '\''),
                SAME_AS_C((2 <= 2) + (2 >= 3) * 2 + (1 != 2) * 4 + (3 > 2) * 8),
                {"1 << 2 + 1 | 3 & 6 ^ 1", 11},
                {"1 || 0 && 0", 1},
                {"1 < 2 == 1", 1},
                {"0 ? 1 / 0 : 0 && 1 / 0 ? 5 : 6", 6},
                {"0xFFFFFFFF >> 28", 15},
                {"2K + 1m", 1050624},
                {"{4, 5, 6}[2] + \"AB\"[1] + size({{1, 2, 3}}[0])", 75},
                {"root.memory / size(root.link) + root.type[1]", 262144 + '8'},
                {"TRUE + LOW + high", 2}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_ok(load(repeated(ROOT "val x ", rows[i].text, 1, "; root (memory = 1000 + x);")));
        assert_int_equal(net_settings_of(&net, 0)->memory, 1000 + rows[i].value);
    }
}

TEST(mistakes_are_named_with_their_position)
{
    assert_refused(ROOT "T9000 big;",
                   "app.cfs:2:1: error: 'T9000' is not defined; did you mean 'T800'?\n"
                   "  T9000 big;\n  ^");
    static const char *const rows[][2] = {
        {"processor (type = \"T9000\") p;", "2:19: error: the type \"T9000\" is not supported"},
        {"#define N 4", "2:1: error: #define is not supported"},
        {"process (priority = 1) p; T800 a[p.priority];", "2:34: error: this is not supported"},
        {"T800 a;", "2:6: error: processor a has no memory"},
        {"processor (memory = 1M) a;", "processor a has no type"},
        {"T800 root;", "'root' is already defined, at app.cfs:1"},
        {"val count 2; T800 a[cuont];", "did you mean 'count'"},
        {"val n 4 / 0;\nT800 a[n];", "2:9: error: this divides by zero"},
        {"T800 a[4096M];", "does not fit in 32 bits"},
        {"T800 a[1.5];", "a whole number is needed"},
        {"T800 a[0];", "this size is 0"},
        {"T800 a[12Q];", "this is not a number"},
        {"T800 a[2]; connect a[2].link[0] to root.link[1];", "2:22: error: this subscript is out"},
        {"T800 a[2]; connect a.link[0] to root.link[1];", "'a' is an array"},
        {"connect root.link[1] to root.link[4];", "there is no link 4"},
        {"connect root.link[1] to root.link[0];", "2:25: error: link root.0 is already used"},
        {"edge e, f; connect root.link[1] to e; connect f to root.link[1];", "leads to an edge"},
        {"connect root.link[1] to host;", "the host is already connected"},
        {"connect root to host;", "expected a link, such as root.link[0]"},
        {"input i; connect root.link[1] to i;", "'i' is not a processor"},
        {"val a 1", "expected ';' before the end of the file"},
        {"if 1 { val a 1;", "2:6: error: this block never ends"},
        {"/* open /* */", "2:1: error: this comment never ends"},
        {"val s \"open;", "2:7: error: this quote never ends"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(repeated(ROOT, rows[i][0], 1, ""), rows[i][1]);
    assert_refused("", "there is no processor");
}

TEST(limits_are_named)
{
    assert_refused(ROOT "T800 a[1024][1024];", "1,048,576 nodes");
    assert_refused(ROOT "rep i = 0 for 100000 rep j = 0 for 10000000 ;", "16,777,216 steps");
    assert_refused(repeated(ROOT, "{", 65, ""), "64 levels of nesting");
    assert_refused(repeated(ROOT "val a ", "(-", 33, ""), "64 levels of nesting");
    assert_refused(repeated(ROOT "process ", "(a", 65, ""), "64 levels of nesting");
    assert_refused("#include \"app.cfs\"\n" ROOT, "64 levels of inclusion");
    assert_ok(load(repeated(ROOT, "if 0 ; else ", 200, "root (memory = 5);")));
    assert_int_equal(net_settings_of(&net, 0)->memory, 5);
}

TEST(every_cut_of_a_file_loads_or_is_refused_with_a_position)
{
    char text[sizeof farm];
    for (size_t size = 0; size < sizeof farm; size++) {
        snprintf(text, sizeof text, "%.*s", (int)size, farm);
        if (!load(text))
            assert_contains(error.text, "app.cfs:");
    }
}

TEST(a_missing_include_matters_only_if_the_network_needs_it)
{
#define GONE "#include \"setconf.inc\"\n#include \"gone.inc\"\n"
    assert_ok(load(GONE ROOT "val heap BIG * 2; worker (heapsize = heap) w[COUNT];\n"
                             "rep i = 0 for COUNT if MANUAL place w[i] on root;\n"
                             "connect w[0].in to keys; logger (priority = LOW);"));
    assert_int_equal(net.nodes.count, 1);
    assert_contains(buffer_text(&said), "cannot find gone.inc");
    assert_refused(GONE ROOT "val n COUNT + 1;\nT800 a[n];",
                   "4:7: error: the network depends on 'COUNT', which may be in gone.inc");
    assert_refused(GONE ROOT "if BIG ; else root (memory = 2M);", "depends on 'BIG'");
    assert_refused(GONE ROOT "if BIG val n 1; else val n 2; T800 a[n];", "depends on 'BIG'");
    assert_refused(GONE ROOT "tram a; connect a.link[0] to root.link[1];", "depends on 'tram'");
    assert_refused(GONE ROOT "process p; place p on far;", "depends on 'far'");
    assert_refused(
        GONE ROOT "T800 (memory = 1M) a;",
        "2:10: error: cannot find gone.inc, and without it a processor is not connected");
}

TEST(includes_are_found_through_options_and_isearch_in_any_case)
{
    assert_ok(file_make_folder("my libs/sub", &error));
    write_text("my libs/sub/BOARD.INC", "#include \"size.inc\"\nT800 (memory = bytes) far;\n");
    write_text("my libs/sub/Size.inc", "val bytes 2M;");
    write_text("app.cfs", ROOT "if 1 #include \"SUB\\board.inc\"\n"
                               "connect far.link[0] to root.link[1];");
    assert_contains(run_expecting(1, "vpmt-net", "show", "app.cfs"), "may be in SUB\\board.inc");
    assert_contains(run_expecting(0, "vpmt-net", "show", "app.cfs", "-I", "my libs", "--json"),
                    "2097152");
    run_expecting(0, "vpmt-net", "instrument", "app.cfs", "-I", "my libs", "-o", "mon.cfs");
    assert_ok(file_make_folder("libs/sub", &error));
    write_text("libs/sub/board.inc", "T800 (memory = 3M) far;");
    static const char *const lists[] = {"none/ libs/", "none;my libs\\"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        setenv("ISEARCH", lists[i], 1);
        assert_ok(load_file("app.cfs"));
        assert_int_equal(net_settings_of(&net, 1)->memory, (3 - i) << 20);
    }
    unsetenv("ISEARCH");
}

TEST(the_other_commands_take_include_folders)
{
    assert_ok(file_make_folder("inc", &error));
    write_text("inc/count.inc", "val n 2;");
    write_text("two.cfs", "#include \"count.inc\"\nT800 (memory = 1M) w[n];\n"
                          "connect w[0].link[0] to host; connect w[0].link[1] to w[1].link[0];");
    write_text("rest.c", "#include <vpmt/node.h>\nvoid vpmt_main(void) { vpmt_work(5); }\n");
    write_text("two.net", "node w[2] program=rest.c\nlink w[0].1 w[1].0\nmonitor\n");
    run_expecting(0, "vpmt-sim", "two.net", "-o", "memory");
    assert_contains(run_expecting(1, "vpmt-collect", "memory", "--net", "two.cfs", "-o", "a.vpmt"),
                    "count.inc");
    run_expecting(0, "vpmt-collect", "memory", "--net", "two.cfs", "-I", "inc", "-o", "a.vpmt");
    assert_contains(run_expecting(1, "vpmt-report", "a.vpmt", "--expect", "two.cfs"), "count.inc");
    run_expecting(0, "vpmt-report", "a.vpmt", "--expect", "two.cfs", "-I", "inc");
}

#define instrument(exit_code, ...) run_expecting(exit_code, "vpmt-net", "instrument", __VA_ARGS__)

TEST(instrumenting_only_appends_and_keeps_the_network)
{
    write_text("app.cfs", farm);
    net_free(&net);
    assert_ok(net_load(&net, "app.cfs", &(struct net_options){.add_monitor = true}, &error));
    char *expected = strdup(net_as_json(&net));
    const char *printed = instrument(0, "app.cfs", "-o", "mon.cfs");
    assert_contains(printed, "node grid[0][1] gets a reserve of only 16");
    assert_contains(printed,
                    "  icconf mon.cfs -o mon.cfb\n  icollect mon.cfb -o mon.btl -p mon.map");
    assert_contains(read_text("vpmtmon.c"), "get_param");
    const char *text = read_text("mon.cfs");
    assert_memory_equal(text, farm, strlen(farm));
    assert_contains(text, "  boss (memory = boss.memory - 102402);\n");
    assert_contains(text, "rep vpmt_i = 0 for 4 {\n");
    assert_contains(text, "vpmt_3[vpmt_i] (id = 3 + vpmt_i, base = grid[(2 + vpmt_i) / 3]"
                          "[(2 + vpmt_i) % 3].memory);\n");
    assert_ok(load_file("mon.cfs"));
    for (uint32_t node = 0; node < net.nodes.count; node++)
        assert_int_equal(net_reserve(&net, node), node == 2 ? 16 << 10 : 100 << 10);
    assert_string_equal(buffer_text(&said), "");
    assert_string_equal(net_as_json(&net), expected);
    assert_contains(instrument(0, "mon.cfs"), "nothing needed changing");
    free(expected);
}

TEST(settings_stay_until_they_are_changed)
{
    write_text("app.cfs", ROOT);
    instrument(0, "app.cfs", "--period", "1ms", "--halt-after", "2.0001s", "--mode", "stop",
               "--reserve", "8K");
    assert_contains(read_text("app.cfs"), "period_us 1000;\nval vpmt_halt_after_ms 2001;");
    assert_contains(instrument(0, "app.cfs"), "nothing needed changing");
    instrument(0, "app.cfs", "--halt-after", "0");
    assert_contains(read_text("app.cfs"), "period_us 1000;\nval vpmt_halt_after_ms 0;");
    assert_ok(load_file("app.cfs"));
    assert_true(net.monitor.stops_when_full && net_reserve(&net, 0) == 8192);
    assert_contains(instrument(1, "app.cfs", "--period", "10us"), "50us to 1s");
    assert_contains(instrument(2, "app.cfs", "--period", "0"), "more than 0");
    assert_contains(instrument(1, "app.cfs", "--halt-after", "600h"), "24 days");
    assert_contains(instrument(1, "app.cfs", "--events"), "leave out --events");
    assert_contains(instrument(1, "app.cfs", "--no-profile"), "leave out --no-profile");
    assert_contains(instrument(0, "app.cfs", "--profile", "--no-events"),
                    "nothing needed changing");
}

TEST(a_fold_that_is_out_of_date_is_noticed_and_replaced)
{
    write_text("app.cfs", ROOT);
    instrument(0, "app.cfs");
    assert_ok(load(repeated(read_text("app.cfs"), "", 0,
                            "T414 (memory = 1M) late; connect late.link[0] to root.link[1];")));
    assert_contains(buffer_text(&said), "run 'vpmt-net instrument' on it again");
    instrument(0, "app.cfs");
    assert_contains(read_text("app.cfs"), "root.link[1];\n/*{{{  VPMT monitor");
    assert_ok(load_file("app.cfs"));
    assert_int_equal(net_reserve(&net, 1), 100 << 10);
}

TEST(nodes_that_cannot_have_a_monitor_get_a_notice)
{
    write_text("app.cfs", ROOT "T222 (memory = 64K) narrow; T425 (memory = 4K) tiny;\n"
                               "T800 (memory = 1M) spare; connect root.link[1] to tiny.link[0];\n"
                               "connect root.link[2] to narrow.link[0];");
    const char *printed = instrument(0, "app.cfs", "-o", "long name.cfs");
    assert_contains(printed, "node narrow gets no monitor, as a T222 has 16-bit words");
    assert_contains(printed, "node tiny gets no monitor");
    assert_contains(printed, "node spare gets no monitor, as no wire leads there");
    assert_contains(printed, "icconf 'long name.cfs' -o 'long name.cfb'");
    assert_contains(printed, "give --dos");
    assert_ok(load_file("long name.cfs"));
    for (uint32_t node = 0; node < net.nodes.count; node++)
        assert_int_equal(net_reserve(&net, node), node ? 0 : 100 << 10);
}

TEST(line_ends_and_encoding_are_kept_unless_lf_is_asked_for)
{
    write_text("dos.cfs", "/* caf\xE9 */\r\nT800 (memory = 1M) a;\r\n\x1A");
    instrument(0, "dos.cfs");
    assert_contains(read_text("dos.cfs"), "caf\xE9 */\r\nT800 (memory = 1M) a;\r\n/*{{{");
    assert_contains(read_text("dos.cfs"), "}\r\n/*}}}  VPMT monitor */\r\n\x1A");
    assert_contains(instrument(0, "dos.cfs"), "nothing needed changing");
    instrument(0, "dos.cfs", "--lf");
    assert_null(strchr(read_text("dos.cfs"), '\r'));
    assert_contains(read_text("dos.cfs"), "caf\xE9 */\nT800");
}

TEST(what_is_the_users_is_never_overwritten)
{
    write_text("app.cfs", ROOT "val vpmt_i 1;");
    assert_contains(instrument(1, "app.cfs"), "app.cfs:2:5: error: names that start with vpmt_");
    assert_ok(file_make_folder("mine", &error));
    write_text("mine/app.cfs", ROOT);
    write_text("mine/vpmtmon.c", "changed");
    assert_contains(instrument(1, "mine/app.cfs"), "would be lost");
    assert_string_equal(read_text("mine/vpmtmon.c"), "changed");
    assert_string_equal(read_text("mine/app.cfs"), ROOT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hardware_becomes_the_network_and_software_is_passed_over),
        cmocka_unit_test(it_is_told_by_content_however_it_was_saved),
        cmocka_unit_test(expressions_follow_c),
        cmocka_unit_test(mistakes_are_named_with_their_position),
        cmocka_unit_test(limits_are_named),
        cmocka_unit_test(every_cut_of_a_file_loads_or_is_refused_with_a_position),
        cmocka_unit_test(a_missing_include_matters_only_if_the_network_needs_it),
        cmocka_unit_test(includes_are_found_through_options_and_isearch_in_any_case),
        cmocka_unit_test(the_other_commands_take_include_folders),
        cmocka_unit_test(instrumenting_only_appends_and_keeps_the_network),
        cmocka_unit_test(settings_stay_until_they_are_changed),
        cmocka_unit_test(a_fold_that_is_out_of_date_is_noticed_and_replaced),
        cmocka_unit_test(nodes_that_cannot_have_a_monitor_get_a_notice),
        cmocka_unit_test(line_ends_and_encoding_are_kept_unless_lf_is_asked_for),
        cmocka_unit_test(what_is_the_users_is_never_overwritten),
    };
    unsetenv("ISEARCH");
    const int failures = cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
    net_free(&net);
    return failures;
}
