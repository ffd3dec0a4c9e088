#include "tests/support/test.h"

#include "tests/support/description.h"

#include <ctype.h>
#include <strings.h>

static const char example[] = "node root program=farmer.c memory=1M  # the farmer\n"
                              "let N = 8\n"
                              "node w[N] program=worker.c,fft.c rounds=100\n"
                              "link host root.0\n"
                              "link root.1 w[0].0 speed=20M\n"
                              "for i in 0..N-2 link w[i].1 w[i+1].0\n"
                              "mesh g 16x16 program=jacobi.c\n"
                              "ring r 8 program=token.c\n"
                              "monitor reserve=100K mode=ring\n";

static const struct net_settings *first_settings(const char *text)
{
    return net_settings_of(described(text), 0);
}

TEST(the_usual_statements_build_a_network)
{
    const struct net *net = described(example);
    assert_int_equal(net->nodes.count, 1 + 8 + 256 + 8);
    assert_int_equal(net->wires.count, 8 + 480 + 8);
    assert_int_equal(net->settings.count, 4);
    assert_true(net_leads_to_host(net, 0, 0));
    assert_int_equal(net->wires.items[0].bits_per_second, 20000000);
    assert_wire(net, "w[6]", 1, "w[7]", 0);
    assert_wire(net, "g[3][4]", 0, "g[2][4]", 2);
    assert_wire(net, "g[3][4]", 1, "g[3][5]", 3);
    assert_wire(net, "r[7]", 1, "r[0]", 3);
    assert_string_equal(net_settings_of(net, 1)->programs.items[1], "fft.c");
    assert_int_equal(net_reserve(net, 5), 102400);
}

TEST(shapes_have_their_links_even_when_tiny)
{
    assert_wire(described("ring r 1"), "r[0]", 1, "r[0]", 3);
    assert_int_equal(described("ring r 2")->wires.count, 2);
    assert_int_equal(described("pipe p 1")->wires.count, 0);
    assert_int_equal(described("torus t 2x2")->wires.count, 8);
    assert_wire(described("torus t 3x4"), "t[0][1]", 0, "t[2][1]", 2);
    assert_wire(described("tree t 7"), "t[2]", 2, "t[6]", 0);
    assert_wire(described("tree t 13 fanout=3"), "t[1]", 3, "t[6]", 0);
    assert_wire(described("hypercube h 4"), "h[5]", 3, "h[13]", 3);
    assert_wire(described("hypercube h 7"), "h[5]", 6, "h[69]", 6);
    assert_wire(described("tree t 40 fanout=31"), "t[0]", 31, "t[31]", 0);
    assert_wire(described("star s 33"), "s[0]", 31, "s[32]", 0);
    assert_int_equal(described("star s 1")->wires.count, 0);
    assert_int_equal(described("hypercube h 0")->nodes.count, 1);
    assert_true(described("ring r 3 buffered speed=1M")->wires.items[2].is_buffered);
}

TEST(a_bus_takes_single_ends_whole_arrays_and_further_lines)
{
    const struct net *net =
        described("node ctrl\nnode d[3]\nnode e[4]\n"
                  "bus field ctrl.31 d.0 host speed=1M latency=5us\n"
                  "for i in 0..3 bus side[i%2] e[3-i].(i+4) speed=2M\nBUS FIELD e[0].0");
    assert_contains(net_as_description(net),
                    "link host ctrl.31\n"
                    "bus field ctrl.31 d[0].0 d[1].0 d[2].0 e[0].0 speed=1M latency=5000ns\n"
                    "bus side[0] e[3].4 e[1].6 speed=2M\nbus side[1] e[2].5 e[0].7 speed=2M\n");
    assert_ptr_equal(net_bus_on(net, 4, 7), &net->buses.items[2]);
    assert_ptr_equal(net_host_bus(net), &net->buses.items[0]);
    assert_non_null(net_host_bus(described("node n[2]\nbus b n.0\nlink n[1].0 host")));
    assert_non_null(net_host_bus(described("node n\nhost n.0\nbus b n.0")));
}

TEST(bus_star_and_latency_are_still_free_as_names_and_parameters)
{
    const struct net *net = described("let bus = 7\nnode bus bus=bus latency=3\nnode star\n"
                                      "ring r 2 latency=2*bus s=1\nlink bus.0 star.bus");
    assert_wire(net, "bus", 0, "star", 7);
    assert_int_equal(net_settings_of(net, 0)->parameters.items[1].value, 3);
    assert_int_equal(net_settings_of(net, 2)->parameters.items[0].value, 14);
    assert_int_equal(net->wires.items[0].latency_ns, 0);
    net = described("ring r 2 latency=2 us\npipe p 2 latency=3*1.5ms");
    assert_int_equal(net->wires.items[1].latency_ns, 2000);
    assert_int_equal(net->wires.items[2].latency_ns, 4500000);
    assert_int_equal(net_settings_of(net, 0)->parameters.count, 0);
}

TEST(sizes_and_values_are_expressions)
{
    assert_int_equal(described("let N=3\nmesh g NxN")->nodes.count, 9);
    assert_int_equal(described("let MAX=3\nlet NX=2\nmesh g MAXXNX")->nodes.count, 6);
    assert_int_equal(described("let N=3\nmesh g (N+1) x N*2")->nodes.count, 24);
    const struct net_settings *settings =
        first_settings("let N=3\nnode a p = N * 2 b=-1%N q=1<<N memory=N*1 MB offset=N*1.5us "
                       "drift=-N/2 speed=20MHz");
    assert_int_equal(settings->parameters.items[0].value, 6);
    assert_int_equal(settings->parameters.items[1].value, 2);
    assert_int_equal(settings->parameters.items[2].value, 8);
    assert_int_equal(settings->memory, 3 << 20);
    assert_int_equal(settings->offset_ns, 4500);
    assert_near(settings->drift_ppm, -1.5, 0);
    assert_int_equal(settings->cpu_hz, 20000000);
}

TEST(loops_nest_and_may_declare_single_nodes)
{
    const struct net *net = described("node g[2][3]\nnode b\nfor i in 0..1 node w[i] n=i\n"
                                      "for r in 0..1 for c in 0..1 \\\n link g[r][c].1 g[r,c+1].3\n"
                                      "for i in 1..0 link no.0 such.0\nlink w[0].1 b.0");
    assert_int_equal(net->nodes.count, 9);
    assert_wire(net, "g[1][1]", 1, "g[1][2]", 3);
    assert_wire(net, "w[0]", 1, "b", 0);
}

TEST(set_changes_only_what_it_names_and_keeps_nothing_stale)
{
    const struct net *net = described("mesh g 16x16 load=1 memory=2M\n"
                                      "for k in 1..9 for r in 0..15 for c in 0..15 "
                                      "set g[r][c] load=k*1000+r*16+c\n"
                                      "set g load=2\nset g[3][4] load=5");
    assert_int_equal(net->settings.count, 2);
    assert_int_equal(net_settings_of(net, 52)->parameters.items[0].value, 5);
    assert_int_equal(net_settings_of(net, 52)->memory, 2 << 20);
    assert_int_equal(net_settings_of(net, 53)->parameters.items[0].value, 2);
}

TEST(capitals_mean_the_same_network)
{
    char capitals[sizeof example];
    for (size_t i = 0; i < sizeof example; i++)
        capitals[i] = (char)toupper(example[i]);
    char *expected = strdup(net_as_json(described(example)));
    assert_int_equal(strcasecmp(net_as_json(described(capitals)), expected), 0);
    free(expected);
    write_text("main.c", "");
    assert_string_equal(first_settings("NODE A PROGRAM=MAIN.C")->programs.items[0], "main.c");
    assert_wire(described("node Été\nnode 親機\nlink ÉTÉ.0 親機.1"), "Été", 0, "親機", 1);
    assert_wire(described("node a\nnode A\nlink a.0 A.1"), "a", 0, "A", 1);
}

TEST(flags_split_as_users_expect)
{
    static const char *const expected[] = {"-O2", "-g", "-Imy lib", "-Wl,-z", "-DA=\"b\"", "-w"};
    const struct net_settings *settings =
        first_settings("node a cflags=-O2,-g -I\"my lib\" -Wl,-z, \"-DA=\\\"b\\\"\u00A0-w\" n=1");
    assert_int_equal(settings->cflags.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_string_equal(settings->cflags.items[i], expected[i]);
}

TEST(a_written_description_loads_as_the_same_network)
{
    write_text(
        "once.net",
        net_as_description(described(
            "node \"a \\\"#\u3000\" program=\"/x y/a.c\" cflags=\"-I'/it''s' -g\" type=t800\n"
            "node \"host\" memory=4097 reserve=3K stack=8K clock=32768 cpu=5M offset=-1ms "
            "drift=1/3 at=1/3,-7 low=-9223372036854775808\n"
            "ring 輪 7 buffered speed=115200\ntorus g 2x3\nlink \"host\".port 輪[2].0\n"
            "bus \"host\" g.17 \"host\".0 latency=1ns\nlink g[0][0].31 輪[0].10 latency=1h\n"
            "host 輪[3]\nmonitor reserve=6000 mode=stop events=on on_reset=continue")));
    char *expected = strdup(net_as_json(described(read_text("app.net"))));
    assert_string_equal(net_as_json(described(read_text("once.net"))), expected);
    assert_string_equal(net_as_description(described(read_text("app.net"))), read_text("once.net"));
    free(expected);
}

TEST(errors_name_the_position_the_cause_and_the_remedy)
{
    static const char *const cases[][2] = {
        {"ring r 3\nnode a\nlink a.0 r[1].1", "app.net:3:10: error: link r[1].1 is already used"},
        {"node a\nlink a.0 a.32", "2:12: error: link number 32 is out of range"},
        {"node a\nlink a.0 a.0", "used twice"},
        {"node root\nhost rot", "did you mean 'root'?\n  host rot\n       ^"},
        {"node w[2]\nfor i in 0..1 link w[i].1 w[i+1].0", "from w[0] to w[1]"},
        {"node a\nnode a", "already a node"},
        {"for i in 0..2 node p[i]\nbus b p.0", "such as p[0], one by one or in a loop"},
        {"node n[2]\nbus b n.0\nset b speed=1M", "'b' is a bus"},
        {"node a\nhost a\nlink a.1 host", "already attached, at app.net:2"},
        {"nod a", "did you mean 'node'"},
        {"node a progam=a.c", "did you mean 'program'"},
        {"node a speed=20M", "cpu=20MHz"},
        {"node a n=1.5", "not a whole number"},
        {"node a n=1 N=2", "given twice"},
        {"node a n=1/0", "divides by zero"},
        {"node a n=1<<70", "too large"},
        {"node a offset=5", "needs a unit"},
        {"node a program=\"a.c", "never closed"},
        {"let S=20M\nring r 2 speed=S", "is a size"},
        {"hypercube h 17", "give 0 to 16"},
        {"star s 34", "33 nodes at most"},
        {"tree t 9 fanout=32", "from 1 to 31"},
        {"node n[2]\nlink n[0].0 n[1].0 latency=5", "needs a unit"},
        {"ring r 2 latency=-1us", "a time from 0 to 1h"},
        {"ring r 2 latncy=1us", "did you mean 'latency'"},
        {"node n[2]\nbus n[0].0 n[1].0", "2:5: error: a bus needs a name"},
        {"node n[2]\nbus host n.0", "a bus needs a name"},
        {"node n[2]\nbus b n", "which link of n?"},
        {"node n[2]\nbus b n.port", "a port cannot be on a bus"},
        {"node n[2]\nbus b n.0 n[1].1", "2:11: error: n[1] is already on bus b"},
        {"node n[2]\nbus b n.0\nlink n[0].0 n[1].1",
         "3:6: error: link n[0].0 is already used: it is on bus b"},
        {"pipe p 2\nbus b p.1", "link p[0].1 is already used: it leads to p[1]"},
        {"node n[2]\nbus b n[0].0\nbus c n[1].0", "2:5: error: bus b joins nothing"},
        {"node n\nbus b host", "bus b joins nothing"},
        {"node n[2]\nbus b n.0 buffered", "a bus takes speed= and latency="},
        {"node n[2]\nbus b n.0 speed=1M\nbus b speed=2M", "already has another speed"},
        {"node n[2]\nhost n[1]\nbus b host n.0", "already attached, at app.net:2"},
        {"mesh g 0x4", "give 1 or more"},
        {"node a\nnode b memory=64K\nmonitor", "does not fit in node 'b'"},
        {"node a\nmonitor reserve=1K", "too small"},
        {"# nothing", "no nodes"},
        {"mesh g 4294967296x4294967296", "limit of 1,048,576 nodes"},
        {"node a\nfor i in 0..9999 for j in 0..9999 set a n=1", "limit of 16,777,216 steps"},
        {"include app.net", "limit of 64 levels"},
        {"include absent.net", "-I"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_description_refused(cases[i][0], cases[i][1]);
}

TEST(a_near_miss_is_warned_of_once)
{
    struct buffer said = {0};
    const struct warnings warnings = {keep_warning, &said};
    struct net net;
    struct error error;
    write_text("app.net", "for i in 0..3 node w[i] memroy=1M seed=1 block=2 stage=3 dt=4 shift=5\n"
                          "ring r 2 latency=6 late=7");
    assert_ok(net_load(&net, "app.net", &(struct net_options){.warnings = &warnings}, &error));
    assert_contains(buffer_text(&said), "app.net:1:25: warning: 'memroy'");
    assert_null(strstr(strchr(said.data, '\n'), "warning"));
    net_free(&net);
    buffer_free(&said);
}

TEST(a_memory_that_was_written_differs_from_the_same_default)
{
    write_text("once.net",
               net_as_description(described("node n[3]\nset n[1] memory=1M\nset n x=1")));
    const struct net *net = described(read_text("once.net"));
    for (uint32_t id = 0; id < 3; id++)
        assert_int_equal(net_settings_of(net, id)->is_memory_given, id == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_statements_build_a_network),
        cmocka_unit_test(shapes_have_their_links_even_when_tiny),
        cmocka_unit_test(a_bus_takes_single_ends_whole_arrays_and_further_lines),
        cmocka_unit_test(bus_star_and_latency_are_still_free_as_names_and_parameters),
        cmocka_unit_test(sizes_and_values_are_expressions),
        cmocka_unit_test(loops_nest_and_may_declare_single_nodes),
        cmocka_unit_test(set_changes_only_what_it_names_and_keeps_nothing_stale),
        cmocka_unit_test(capitals_mean_the_same_network),
        cmocka_unit_test(flags_split_as_users_expect),
        cmocka_unit_test(a_written_description_loads_as_the_same_network),
        cmocka_unit_test(errors_name_the_position_the_cause_and_the_remedy),
        cmocka_unit_test(a_near_miss_is_warned_of_once),
        cmocka_unit_test(a_memory_that_was_written_differs_from_the_same_default),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
