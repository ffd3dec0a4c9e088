/* Text that is not UTF-8 is harmless where it is not used, and an error with a remedy elsewhere. */
#include "tests/support/test.h"

#include <stdio.h>

/* Latin-1, a box in CP437, and Shift-JIS that ends in the byte of a backslash. */
#define FOREIGN "caf\xE9 \xC9\xCD\xBB \x83\x5C\x95\x5C"

#define NETWORK                                                                                    \
    "NODE p:\nNETWORK\n  DO\n    SET p (type, memsize := \"T800\", 1 * M)\n:\n"                    \
    "CONFIG\n  PROCESSOR p\n    SKIP\n:\n"

static void assert_not_utf8(const char *said, const char *path, const char *position)
{
    char words[100];
    snprintf(words, sizeof words, "%s:%s: error: this is not UTF-8", path, position);
    assert_contains(said, words);
    assert_contains(said, "iconv -f CP1252 -t UTF-8");
}

static void assert_refused(const char *path, const char *text, const char *position)
{
    write_text(path, text);
    assert_not_utf8(run_expecting(1, "vpmt-net", "show", path), path, position);
}

static const char *instrumented(const char *path, const char *text)
{
    write_text(path, text);
    run_expecting(0, "vpmt-net", "instrument", path);
    run_expecting(0, "vpmt-net", "show", path);
    return read_text(path);
}

TEST(comments_in_any_encoding_are_kept)
{
    assert_string_equal(instrumented("a.net", "#" FOREIGN "\r\nnode a \\ #" FOREIGN
                                              "\r\n x=1 #" FOREIGN "\r\n\x1A"),
                        "#" FOREIGN "\r\nnode a \\ #" FOREIGN "\r\n x=1 #" FOREIGN "\r\n"
                        "monitor reserve=100K mode=ring\r\n\x1A");
    assert_contains(instrumented("a.cfs", "/*" FOREIGN "*/ //" FOREIGN "\nT800 (memory = 1M) a;\n"),
                    "/*" FOREIGN "*/ //" FOREIGN "\nT800");
    assert_contains(instrumented("a.pgm", "--" FOREIGN "\n" NETWORK), "--" FOREIGN "\nNODE");

    write_text("part.inc", "--" FOREIGN "\n" NETWORK);
    assert_contains(instrumented("b.pgm", "#INCLUDE \"part.inc\"\n"), "--" FOREIGN "\nNODE");
    run_expecting(0, "sh", "-c", "echo '#INCLUDE \"part.inc\"' | iconv -t UTF-16 >c.pgm");
    run_expecting(0, "vpmt-net", "instrument", "c.pgm");
    assert_contains(run_expecting(0, "iconv", "-f", "UTF-16", "-t", "UTF-8", "c.pgm"),
                    "--caf\uFFFD");
}

TEST(so_is_text_that_the_network_does_not_depend_on)
{
    assert_contains(
        instrumented("d.pgm", "#COMMENT \"" FOREIGN "\"\nVAL s IS \"" FOREIGN "\":\n" NETWORK),
        "VAL s IS \"" FOREIGN "\":");
    assert_contains(instrumented("d.cfs", "val s \"caf\xE9\"; T800 (memory = 1M) a;"), "caf\xE9");
    write_text("d.map", FOREIGN "\nMemory map for 'a' processor 0 T800\n");
    assert_contains(run_expecting(0, "vpmt-net", "show", "d.map"), "1 node");
}

TEST(elsewhere_a_description_must_be_utf8)
{
    assert_refused("e.net", "node a\nnode \"\x95\x5C\"\n", "2:7");
    assert_refused("e.net", "node é \\ #\xE9\n program=caf\xE9.c\n", "2:13");
    assert_refused("e.net", "node a\nfor i in 1..0 node\xA0x\n", "2:19");
    assert_refused("e.cfs", "/*\x80\x80*/ T800 (memory = 1M) caf\xE9;", "1:30");
    assert_refused("e.cfs", "val s \"\x95\x5C\";", "1:8");
    assert_refused("e.cfs", "processor (type = \"T\xE9\") a;", "1:19");
    assert_refused("e.cfs", "#include \"\xE9.inc\"\nT800 (memory = 1M) a;", "1:11");
    assert_refused("e.pgm", "VAL caf\xE9 IS 1:\n" NETWORK, "1:8");
    assert_refused("e.pgm", "#INCLUDE \"\xE9.inc\"\n" NETWORK, "1:11");
    assert_refused("e.pgm", "VAL t IS \"\xE9\":\nNODE p:\nNETWORK\n  SET p (type := t)\n:\n",
                   "1:10");
    assert_refused("e.map", "Memory map for 'caf\xE9' processor 0 T800\n", "1:20");
    assert_refused("e.ispy", "# Part Link0\n0\xA0T800 [ HOST ... ... ... ]\n", "2:2");
}

static void simulate(void)
{
    write_text("idle.c", "#include <vpmt/node.h>\nvoid vpmt_main(void) { vpmt_work(1000); }\n");
    write_text("two.net", "node caf\u00E9 program=idle.c\nnode u\u0308 program=idle.c\n"
                          "link CAFE\u0301.0 \u00FC.0\nmonitor\n");
    run_expecting(0, "vpmt-sim", "two.net", "-o", "memory");
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
}

TEST(pairs_and_rules_follow_the_same_rule)
{
    simulate();
    write_text("pairs", "#" FOREIGN "\nfrom,to,note\n0,1," FOREIGN "\n1,0 #" FOREIGN "\n");
    run_expecting(0, "vpmt-report", "run.vpmt", "--expect", "pairs");
    write_text("pairs", "0 caf\xE9\n");
    assert_not_utf8(run_expecting(1, "vpmt-report", "run.vpmt", "--expect", "pairs"), "pairs",
                    "1:6");

    write_text("rules", "#" FOREIGN "\nproblem \"a\" find a type point_to_point severity 1;");
    run_expecting(0, "vpmt-report", "run.vpmt", "--rules", "rules");
    write_text("rules", "problem \"caf\xE9\" find a type point_to_point severity 1;");
    assert_not_utf8(run_expecting(1, "vpmt-report", "run.vpmt", "--rules", "rules"), "rules",
                    "1:13");
}

TEST(a_name_may_be_typed_in_either_normal_form)
{
    simulate();
    write_text("pairs", "cafe\u0301 -> \u00FC\n");
    assert_contains(unwrapped(run_expecting(0, "vpmt-report", "run.vpmt", "--expect", "pairs")),
                    "caf\u00E9 was expected to send to u\u0308");
    run_expecting(0, "vpmt-convert", "run.vpmt", "part.csv", "--nodes", "CAFE\u0301*,\u00FC");
    assert_contains(read_text("part.csv"), "caf\u00E9");
    assert_contains(read_text("part.csv"), "u\u0308");
}

TEST(a_memory_folder_loads_whatever_bytes_its_paths_hold)
{
    simulate();
    write_text("memory/vpmt-network.net", "node caf\u00E9 program=\"/caf\xE9/idle.c\"\n"
                                          "node \"\xFC\"\nlink caf\u00E9.0 \xFC.0\nmonitor\n");
    run_expecting(0, "vpmt-net", "show", "memory/vpmt-network.net");
    run_expecting(0, "vpmt-collect", "memory", "-o", "old.vpmt");
}

TEST(other_tools_traces_still_open)
{
    write_text("a.prv", "#Paraver (x):10_ns:1(1):1:1(1:1)\n1:1:1:1:1:0:10:1\n");
    write_text("a.row", "#" FOREIGN "\nLEVEL THREAD SIZE 1\ncaf\xE9\n");
    assert_contains(run_expecting(0, "vpmt-convert", "a.prv", "a.csv"), "a.row:3:4: warning: ");
    assert_contains(read_text("a.csv"), "\"caf?\"");

    write_text("a.vef", "VEF3 2 1 0 0 0 0 1000 #" FOREIGN "\n0 0 1 8 0 0 -1\n");
    run_expecting(0, "vpmt-report", "a.vef");
    write_text("a.vef", "VEF3 2 1 0 0 0 0 1000\n0\xA0 0 1 8 0 0 -1\n");
    assert_not_utf8(run_expecting(1, "vpmt-report", "a.vef"), "a.vef", "2:2");
}

TEST(no_copy_is_written_that_could_not_be_read_back)
{
    run_expecting(0, "mkdir", "caf\xE9");
    write_text("caf\xE9/x.net", "node a program=p.c\n");
    assert_contains(run_expecting(1, "vpmt-net", "instrument", "caf\xE9/x.net", "-o", "y.net"),
                    "rename that folder");
    run_expecting(0, "vpmt-net", "instrument", "caf\xE9/x.net", "-o", "caf\xE9/y.net");
    run_expecting(0, "vpmt-net", "show", "caf\xE9/y.net");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_in_any_encoding_are_kept),
        cmocka_unit_test(so_is_text_that_the_network_does_not_depend_on),
        cmocka_unit_test(elsewhere_a_description_must_be_utf8),
        cmocka_unit_test(pairs_and_rules_follow_the_same_rule),
        cmocka_unit_test(a_name_may_be_typed_in_either_normal_form),
        cmocka_unit_test(a_memory_folder_loads_whatever_bytes_its_paths_hold),
        cmocka_unit_test(other_tools_traces_still_open),
        cmocka_unit_test(no_copy_is_written_that_could_not_be_read_back),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
