/* Reading and instrumenting occam configurations. */
#include "tests/support/test.h"

#include "base/file.h"
#include "netdesc/formats/load.h"
#include "tests/support/description.h"

#include <stdio.h>

#define HARDWARE                                                                                   \
    "[3]NODE p :\nARC host :\nNETWORK chain\n  DO\n    CONNECT HOST TO p[0][link][0] WITH host\n"  \
    "    DO i = 0 FOR 3\n      SET p[i] (type, memsize := \"T800\", 2 * M) -- each\n"              \
    "    DO i = 0 FOR 2\n      CONNECT p[i][link][2] TO p[i + 1][link][1]\n:\n"
#define SOFTWARE "CONFIG\n  CHAN OF SP in :\n  PAR\n    PROCESSOR p[0]\n      main (in)\n:\n"
#define IN_NETWORK(lines) "[2]NODE p :\nNETWORK\n  DO\n" lines ":\n"

static struct net net;
static struct error error;
static struct buffer said;
static const struct warnings warnings = {keep_warning, &said};
static const struct net_options options = {.warnings = &warnings};

static bool load(const char *text)
{
    net_free(&net);
    buffer_clear(&said);
    write_text("app.pgm", text);
    return net_load(&net, "app.pgm", &options, &error);
}

static void assert_refused(const char *text, const char *message)
{
    if (load(text))
        fail_msg("this was accepted:\n%s", text);
    assert_contains(error.text, message);
}

static bool load_memsize(const char *expression)
{
    char text[512];
    snprintf(text, sizeof text,
             "VAL t IS [[1, 2, 3], [4, 5, 6]] :\nVAL n IS 2 :\nVAL INT n IS n + 1 :\nNODE p :\n"
             "NETWORK\n  SET p (type, memsize := \"T414\", %s)\n:\n",
             expression);
    return load(text);
}

TEST(expressions_follow_occam)
{
    static const struct {
        const char *text;
        int64_t value;
    } rows[] = {{"(n * K) + 1", 3073},
                {"(M / 7) - (M \\ 7)", 149792},
                {"-((-7) REM 4)", 3},
                {"#1F0 /\\ (~#30)", 0x1C0},
                {"(12 \\/ 5) >< 1", 12},
                {"(12 BITOR 5) BITAND (BITNOT 1)", 12},
                {"#80000000 >> 28", 8},
                {"1 << n", 8},
                {"(MOSTPOS INT) TIMES (MOSTPOS INT)", 1},
                {"(MOSTNEG INT) MINUS 1", INT32_MAX},
                {"INT (((MOSTPOS INT) PLUS 1) AFTER 9)", 1},
                {"t[1][2]", 6},
                {"(SIZE t) + (SIZE t[0])", 5},
                {"[t[1] FROM 1 FOR 2][1]", 6},
                {"SIZE [t[0] FROM 1]", 2},
                {"SIZE [t[0] FOR 1]", 1},
                {"INT 'A'", 65},
                {"'*n'(INT)", 10},
                {"INT \"a*#7F*\"\"[1]", 127},
                {"SIZE \"a--*\n    *b\"", 4},
                {"n +\n    -- why\n    4", 7},
                {"INT (#100000000(INT64) / 2147483648(INT64))", 2},
                {"INT ((n >= 3) AND (n <= 3) AND (NOT (n <> 3)))", 1},
                {"INT ((n > 2) OR (t[n][0] < 0))", 1},
                {"INFINITE.COST + LOW", 1000002}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_ok(load_memsize(rows[i].text));
        if (net_settings_of(&net, 0)->memory != rows[i].value)
            fail_msg("%s gave %lld", rows[i].text, (long long)net_settings_of(&net, 0)->memory);
    }
    static const char *const mistakes[][2] = {
        {"1 + 2 * 3", "6:41: error: no operator comes before"},
        {"M * M", "overflows 32 bits"},
        {"1 / 0", "divides by zero"},
        {"t[2][0]", "subscript 2 is out of range"},
        {"[t FROM 1 FOR 2]", "FROM 1 FOR 2 is out of range"},
        {"2M", "'2M' is not supported"},
        {"INT ROUND 1.5(REAL32)", "ROUND is not supported"},
        {"BYTE 256", "does not fit"},
        {"TRUE", "expected a number"},
        {"0", "this memsize is 0"},
        {"size", "is not declared"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        assert_false(load_memsize(mistakes[i][0]));
        assert_contains(error.text, mistakes[i][1]);
    }
}

TEST(only_the_networks_nodes_are_physical)
{
    assert_ok(load("#OPTION \"V\"\r\n--{{{  hardware\r\nNODE task :\r\n[2][2]NODE g :\r\n"
                   "[2]EDGE out :\r\nPROTOCOL P\r\n  CASE\r\n    stop\r\n:\r\nNETWORK\r\n  DO\r\n"
                   "    DO r = 0 FOR 2\r\n      row IS g[r] :\r\n      DO\r\n"
                   "\tCONNECT row[0][link][1] TO\r\n\t  row[1][link][3]\r\n"
                   "        DO c = 0 FOR SIZE row\r\n\t  VAL types IS [\"T425\", \"T805\"] :\r\n"
                   "\t  SET row[c] (type, root,\r\n\t\tmemsize := types[c], FALSE, K << r)\r\n"
                   "    IF\r\n      IF i = 0 FOR 4\r\n        (i * i) > 2\r\n"
                   "          CONNECT g[0][0][link][i] TO g[1][0][link][0]\r\n"
                   "      TRUE\r\n        STOP\r\n    CONNECT out[1] TO g[1][1][link][2]\r\n"
                   "    CONNECT g[1][1][link][0] TO HOST\r\n:\r\n--}}}\r\nMAPPING\r\n  DO\r\n"
                   "    MAP task ONTO g[0][1] PRI HIGH\r\n"
                   "    SET task (order.code, nodebug := -1, TRUE)\r\n"
                   "    SET g[0][0] (routecost, linkquota := MAX.COST, 2)\r\n:\r\n"));
    assert_string_equal(buffer_text(&said), "");
    assert_int_equal(net.nodes.count, 4);
    assert_int_equal(net.wires.count, 3);
    assert_wire(&net, "g[1][0]", 1, "g[1][1]", 3);
    assert_wire(&net, "g[0][0]", 2, "g[1][0]", 0);
    assert_true(net.host.node == 3 && net.host.link == 0);
    assert_string_equal(net_settings_of(&net, 1)->type, "T805");
    assert_int_equal(net_settings_of(&net, 2)->memory, 2048);
    assert_false(net.monitor.is_on);
}

TEST(what_is_missing_matters_only_if_the_network_needs_it)
{
    assert_ok(load("#INCLUDE \"occonf.inc\"\n#INCLUDE \"gone.inc\"\nVAL x IS gone + 1.5 :\n"
                   "[x]NODE task :\n" HARDWARE "MAPPING\n  MAP task[0] ONTO p[0]\n:\n"));
    assert_int_equal(net.nodes.count, 3);
    assert_string_equal(buffer_text(&said), "");
    assert_refused("#INCLUDE \"hostio.inc\"\n#INCLUDE \"gone.inc\"\nVAL M IS gone :\n" HARDWARE,
                   "app.pgm:3:10: error: 'gone' is not declared, and may be in \"gone.inc\",");
    assert_refused(IN_NETWORK("    #INCLUDE \"wires.inc\"\n"), "cannot find \"wires.inc\"");
    assert_refused("#INCLUDE \"net.inc\"\n" SOFTWARE, "cannot find \"net.inc\"");
    assert_ok(load(HARDWARE "NODE task :\nMAPPING\n  MAP task ONTO p[3]\n:\n"));
    assert_contains(buffer_text(&said), "subscript 3 is out of range");
}

TEST(mistakes_and_limits_are_named_where_they_stand)
{
    static const char *const rows[][2] = {
        {IN_NETWORK("    SET p[0] (memsiz := 1)\n"), "4:15: error: there is no attribute"},
        {IN_NETWORK("    SET p[0] (type := \"T9000\")\n"), "\"T9000\" is not supported"},
        {IN_NETWORK("    SET p[1] (type := \"T800\")\n"), "p[1] has no memsize"},
        {IN_NETWORK("    SET p[1] (memsize, memsize := 1, 2)\n"), "is set already"},
        {IN_NETWORK("    CONNECT p[0][link][1] TO p[0][link][1]\n"), "is connected already"},
        {IN_NETWORK("    CONNECT p[0][link][4] TO HOST\n"), "use 0 to 3"},
        {IN_NETWORK("    IF\n      FALSE\n        SKIP\n"), "no choice of this IF is true"},
        {IN_NETWORK("    SKIP\n      SKIP\n"), "5:7: error: this is indented too far"},
        {IN_NETWORK("    SKIP\n   SKIP\n"), "lines up with nothing"},
        {IN_NETWORK("    DO i = 0 FOR M * K\n      SKIP\n"), "limit of 16,777,216 steps"},
        {"[K][K][2]NODE p :\nNETWORK\n  SET p[0][0][0] (root := TRUE)\n:\n", "1,048,576 nodes"},
        {"NETWORK\n  SKIP\n", "this NETWORK is not closed"},
        {"#INCLUDE \"APP.PGM\"\n", "64 levels of inclusion"},
        {"#IF TRUE\n" HARDWARE, "1:1: error: the directive #IF is not supported"},
        {"PLACED PAR\n  PROCESSOR 0 T4\n    main ()\n", "outside a CONFIG is not supported"},
        {"INT FUNCTION M (VAL INT a) IS a :\n" HARDWARE, "8:46: error: 'M' is a variable"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(rows[i][0], rows[i][1]);
    char deep[80] = "";
    memset(deep, '(', sizeof deep - 1);
    assert_false(load_memsize(deep));
    assert_contains(error.text, "64 levels of nesting");
}

#define instrument(exit_code, ...) run_expecting(exit_code, "vpmt-net", "instrument", __VA_ARGS__)

/* Also checks that the network stays the same, and that a second run changes nothing.
 * `option` may be NULL. */
static const char *instrumented(const char *text, const char *option)
{
    assert_ok(load(text));
    struct net before = net;
    buffer_add_text(&said, instrument(0, "app.pgm", "-o", "out.pgm", option));
    assert_contains(instrument(0, "out.pgm"), "nothing needed changing");
    assert_ok(net_load(&net, "out.pgm", NULL, &error));
    assert_true(net.monitor.is_on);
    assert_int_equal(net.nodes.count, before.nodes.count);
    for (uint32_t i = 0; i < net.nodes.count; i++) {
        assert_string_equal(net.nodes.items[i].name, before.nodes.items[i].name);
        assert_int_equal(net_links_in_use(&net, i), net_links_in_use(&before, i));
        for (uint32_t link = 0; link < NET_LINKS; link++)
            assert_int_equal(link_index_get(&net.links, i, link, LINK_WIRE),
                             link_index_get(&before.links, i, link, LINK_WIRE));
        assert_int_equal(net_settings_of(&net, i)->memory, net_settings_of(&before, i)->memory);
    }
    net_free(&before);
    return read_text("out.pgm");
}

TEST(instrumenting_adds_to_the_text_and_removes_nothing)
{
    const char *text = instrumented(HARDWARE SOFTWARE, NULL);
    assert_contains(text, "\"T800\", (2 * M) - vpmt.reserves[1]) -- each\n");
    assert_contains(text, "\n  PAR\n    #USE \"vpmtmon.cah\"");
    assert_contains(text, "      PAR vpmt.i = 0 FOR 3\n        PROCESSOR p[vpmt.i]\n"
                          "          vpmt.monitor (vpmt.i, 1994752, 102400,\n");
    const char *original = HARDWARE SOFTWARE;
    for (; *text; text++)
        original += *text == *original;
    assert_string_equal(original, "");
    assert_int_equal(net_reserve(&net, 2), 102400);
    assert_contains(read_text("vpmtmon.occ"), "PROC vpmt.monitor");

    const struct net_options adding = {.add_monitor = true};
    net_free(&net);
    assert_ok(net_load(&net, "app.pgm", &adding, &error));
    assert_int_equal(net_reserve(&net, 2), 102400);
}

TEST(settings_last_until_they_are_changed)
{
    const char *text = instrumented(HARDWARE SOFTWARE, "--reserve=16K");
    text = instrumented(instrumented(text, "--mode=stop"), "--halt-after=2s");
    assert_true(net.monitor.stops_when_full && net_reserve(&net, 0) == 16384);
    text = instrumented(text, "--period=500us");
    assert_true(net.monitor.stops_when_full && net_reserve(&net, 0) == 16384);
    assert_contains(text, "VAL vpmt.period.us IS 500 :\nVAL vpmt.halt.after.ms IS 2000 :\nNETWORK");
    text = instrumented(text, "--reserve=0");
    assert_int_equal(net_reserve(&net, 0), 0);
    assert_contains(text, "\"T800\", 2 * M) -- each\n");
    assert_null(strstr(text, "vpmt.monitor"));
}

TEST(each_node_gets_the_reserve_that_suits_it_under_the_name_that_config_sees)
{
    const char *text = instrumented(
        "NODE small :\r\n[3]NODE p :\r\nVAL sizes IS [M, 4 * K, 128 * K] :\r\nNETWORK\r\n  DO\r\n"
        "    SET small (type, memsize := \"T222\", 64 * K)\r\n    DO i = 0 FOR 3\r\n"
        "      SET p[i] (memsize, type := sizes[i], \"T425\")\r\n:\r\nlast IS p[2] :\r\n"
        "CONFIG\r\n  PAR i = 0 FOR 1\r\n    PROCESSOR last\r\n      SEQ\r\n\tmain ()\r\n:\r\n",
        NULL);
    static const int64_t reserves[] = {0, 102400, 0, 16384};
    for (uint32_t i = 0; i < COUNT_OF(reserves); i++)
        assert_int_equal(net_reserve(&net, i), reserves[i]);
    assert_contains(buffer_text(&said), "node small gets no monitor");
    assert_contains(text, "PROCESSOR last\r\n        vpmt.monitor (3, 114688, 16384,\r\n");
    assert_contains(text, "PROCESSOR p[0]\r\n        vpmt.monitor (1, 946176, 102400,\r\n");
    assert_contains(text,
                    "\r\n    PAR i = 0 FOR 1\r\n      PROCESSOR last\r\n        SEQ\r\n\t  main");
    assert_null(strchr(instrumented(text, "--lf"), '\r'));
}

TEST(an_included_file_that_needs_changes_is_copied)
{
    static const char set[] = "DO\n  SET p[0] (type, memsize := \"T800\", M)\n";
    write_text("SET.INC", set);
    write_text("soft.inc", SOFTWARE);
    write_text("other.inc", "VAL n IS 1 :\n");
    const char *text = instrumented(
        "#INCLUDE \"other.inc\"\n" IN_NETWORK("    #INCLUDE \"set.inc\"\n") "#INCLUDE \"soft.inc\"",
        NULL);
    assert_contains(text,
                    "    --{{{  #INCLUDE \"set.inc\"\n    DO\n      SET p[0] (type, memsize := "
                    "\"T800\", (M) - vpmt.reserves[1])\n    --}}}\n:\n");
    assert_contains(text, "vpmt.monitor (0, 946176, 102400,");
    assert_contains(buffer_text(&said), "soft.inc needs changes");
    assert_null(strstr(buffer_text(&said), "other.inc"));
    assert_string_equal(read_text("SET.INC"), set);

    assert_ok(file_make_folder("away", &error));
    assert_contains(instrument(0, "app.pgm", "-o", "away/a.pgm"),
                    "other.inc, which is not beside it");
}

TEST(what_cannot_be_instrumented_says_why)
{
    static const char *const rows[][2] = {
        {HARDWARE, "there is no CONFIG"},
        {HARDWARE "#INCLUDE \"gone.inc\"\n", "cannot find \"gone.inc\""},
        {HARDWARE "VAL p IS 3 :\n" SOFTWARE, "CONFIG cannot name p[0]"},
        {HARDWARE "CONFIG\n  PAR\n    #USE \"vpmtmon.cah\"\n    PROCESSOR p[0]\n      mine ()\n:\n",
         "15:7: error: this is in the monitors' PAR"},
        {IN_NETWORK("    DO i = 0 FOR 2\n      SET p[i] (type, memsize := [\"T222\", \"T800\"][i], "
                    "64 * K)\n") SOFTWARE,
         "give each kind a SET of its own"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_text("app.pgm", rows[i][0]);
        const char *printed = instrument(1, "app.pgm");
        assert_contains(printed, rows[i][1]);
        assert_string_equal(read_text("app.pgm"), rows[i][0]);
    }
}

TEST(a_file_cut_anywhere_is_read_or_refused_with_its_name)
{
    char text[2048];
    const size_t size =
        (size_t)snprintf(text, sizeof text, "%s", instrumented(HARDWARE SOFTWARE, NULL));
    for (size_t cut = size; cut-- > 0;) {
        text[cut] = '\0';
        if (!load(text))
            assert_contains(error.text, "app.pgm");
    }
}

TEST(the_format_is_told_by_content)
{
    net_free(&net);
    write_text("app.txt", "NODE logical :\n" HARDWARE);
    assert_ok(net_load(&net, "app.txt", NULL, &error));
    assert_wire(&net, "p[1]", 2, "p[2]", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_follow_occam),
        cmocka_unit_test(only_the_networks_nodes_are_physical),
        cmocka_unit_test(what_is_missing_matters_only_if_the_network_needs_it),
        cmocka_unit_test(mistakes_and_limits_are_named_where_they_stand),
        cmocka_unit_test(instrumenting_adds_to_the_text_and_removes_nothing),
        cmocka_unit_test(settings_last_until_they_are_changed),
        cmocka_unit_test(each_node_gets_the_reserve_that_suits_it_under_the_name_that_config_sees),
        cmocka_unit_test(an_included_file_that_needs_changes_is_copied),
        cmocka_unit_test(what_cannot_be_instrumented_says_why),
        cmocka_unit_test(a_file_cut_anywhere_is_read_or_refused_with_its_name),
        cmocka_unit_test(the_format_is_told_by_content),
    };
    const int failures = cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
    net_free(&net);
    buffer_free(&said);
    return failures;
}
