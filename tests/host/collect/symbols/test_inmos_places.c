/* Addresses into procedures and lines, and what happens when a file is missing or stale. */
#include "tests/support/test.h"

#include "base/file.h"
#include "tests/support/inmos_node.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORK(number)                                                                               \
    "@object work.tah /home/me/work.occ\n"                                                         \
    "@proc mid 9\n"                                                                                \
    "entry: ajw -2\n"                                                                              \
    "@line 11\n"                                                                                   \
    "@line 12\n"                                                                                   \
    "first: ldc " number "; call inner\n"                                                          \
    "@line 13\n"                                                                                   \
    "second: call stub; ajw 2; back: ret\n"                                                        \
    "@line 14\n"                                                                                   \
    "@record 0\n"                                                                                  \
    "@record 11 C:\\LIB\\part.inc\n"                                                               \
    "@static helper 3\n"                                                                           \
    "inner: ldc 0\n"                                                                               \
    "@line 4\n"                                                                                    \
    "deep: ldc 1; ret\n"                                                                           \
    "@record 1\n"                                                                                  \
    "@proc last 20\n"                                                                              \
    "other: ldc 0; ret\n"                                                                          \
    "table: byte 0x44\n"                                                                           \
    "@stubs\n"                                                                                     \
    "stub: j write\n"                                                                              \
    "@library hostio.lib\n"                                                                        \
    "@proc so.write 100\n"                                                                         \
    "write: ldc 0; ret\n"                                                                          \
    "@library hostio.lib\n"                                                                        \
    "@proc VIRTUAL.IN% 100\n"                                                                      \
    "input: in; ret\n"

static const char *place(const char *label)
{
    return node_place(node_label(label));
}

static enum inmos_owner owner(const char *label)
{
    return inmos_program_place(node.program, node_label(label)).owner;
}

static size_t count_warnings(const char *part)
{
    size_t count = 0;
    for (const char *at = buffer_text(&node.warnings); (at = strstr(at, part)); at++)
        count++;
    return count;
}

static void save(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

TEST(each_byte_of_a_statement_has_its_procedure_file_and_line)
{
    node_build(WORK("1000"));
    assert_string_equal(place("entry"), "mid work.occ:9");
    for (uint32_t at = node_label("first"); at < node_label("second"); at++)
        assert_string_equal(node_place(at), "mid work.occ:12");
    assert_string_equal(place("back"), "mid work.occ:13");
    assert_string_equal(place("inner"), "helper part.inc:3");
    assert_string_equal(place("deep"), "helper part.inc:4");
    assert_string_equal(place("other"), "last work.occ:20");
    const struct inmos_frame frame = inmos_program_place(node.program, node_label("back"));
    assert_int_equal(frame.frame.function_line, 9);
    assert_int_equal(frame.frame.kind, FRAME_CALLED);
    assert_int_equal(frame.owner, INMOS_USER);
    assert_int_equal(node.warnings.size, 0);
}

TEST(a_c_module_counts_its_marks_from_its_start)
{
    node_build("@object app.tco app.c\n"
               "word 0\n"
               "@proc main 5\n"
               "ldc 0\n"
               "@line 70\n"
               "body: ldc 1; last: ret\n"
               "statics: ldc 0; ret\n");
    assert_string_equal(place("body"), "main app.c:70");
    assert_string_equal(place("last"), "main app.c:70");
    assert_string_equal(place("statics"), "app.tco");
}

TEST(stubs_libraries_and_the_compilers_routines_are_not_the_users)
{
    node_build(WORK("1"));
    assert_string_equal(place("table"), "work.tah");
    assert_string_equal(place("stub"), "work.tah");
    assert_int_equal(owner("stub"), INMOS_SUPPORT);
    assert_string_equal(place("write"), "so.write");
    assert_int_equal(owner("write"), INMOS_LIBRARY);
    assert_string_equal(place("input"), "VIRTUAL.IN%");
    assert_int_equal(owner("input"), INMOS_SUPPORT);
    const struct inmos_frame outside = inmos_program_place(node.program, NODE_CODE - 1);
    assert_string_equal(outside.frame.function, "0x80001fff");
    assert_int_equal(outside.frame.kind, FRAME_ADDRESS);
    assert_int_equal(outside.owner, INMOS_NO_CODE);
}

#define PLAIN(source)                                                                              \
    "@object app.tco " source "\n"                                                                 \
    "@proc ChanIn%c 1\n"                                                                           \
    "call hidden; shown: ret\n"                                                                    \
    "@static hidden 2\n"                                                                           \
    "hidden: ldc 0; within: ret\n"                                                                 \
    "@proc tail 3\n"                                                                               \
    "ldc 0; j jumped\n"                                                                            \
    "@proc between 4\n"                                                                            \
    "ret\n"                                                                                        \
    "@static jumped 5\n"                                                                           \
    "jumped: ret\n"

TEST(a_function_with_no_name_is_never_taken_for_its_neighbour)
{
    node_build(PLAIN("-"));
    assert_string_equal(place("shown"), "ChanIn");
    assert_string_equal(place("within"), "app.tco+0x3");
    node_build(PLAIN("--"));
    assert_string_equal(place("shown"), "ChanIn");
    assert_string_equal(place("within"), "app.tco");
    assert_string_equal(place("jumped"), "app.tco");
    assert_int_equal(owner("within"), INMOS_USER);
}

TEST(without_its_object_files_a_unit_still_names_its_entry_and_modules)
{
    node_build(WORK("1"));
    assert_int_equal(unlink("work.tah") | unlink("hostio.lib"), 0);
    assert_true(node_open());
    assert_string_equal(place("back"), "mid");
    assert_string_equal(place("deep"), "work.tah");
    assert_string_equal(place("write"), "hostio.lib(so.write)");
    assert_int_equal(owner("deep"), INMOS_USER);
    assert_int_equal(owner("stub"), INMOS_SUPPORT);
    assert_int_equal(owner("input"), INMOS_SUPPORT);
    assert_int_equal(count_warnings("cannot read"), 1);
    assert_contains(buffer_text(&node.warnings), "cannot read work.tah");
}

TEST(without_its_linked_unit_code_has_the_units_name)
{
    node_build(WORK("1"));
    assert_int_equal(unlink("app.cah"), 0);
    assert_int_equal(mkfifo("app.cah", 0600), 0); /* reading this would never end */
    assert_true(node_open());
    assert_int_equal(unlink("app.cah"), 0);
    assert_string_equal(place("deep"), "app.cah");
    assert_contains(buffer_text(&node.warnings), "cannot read app.cah");
}

TEST(an_object_that_was_compiled_again_gives_no_lines)
{
    node_build(WORK("1"));
    struct built_unit other = build_unit("other.cah", WORK("2"));
    built_unit_free(&other);
    assert_true(node_open());
    assert_string_equal(place("first"), "mid");
    assert_string_equal(place("write"), "so.write");
    assert_int_equal(count_warnings("work.tah does not match"), 1);
}

TEST(a_node_is_not_found_if_its_memory_has_other_code)
{
    node_build(WORK("1"));
    assert_null(inmos_build_find(node.build, "m", &node.memory));
    assert_non_null(inmos_build_find(node.build, "N", &node.memory));
    node.lost = (struct address_range){NODE_CODE, NODE_END};
    assert_false(node_open());
    node.lost = (struct address_range){0, 0};
    static const char *const sources[] = {WORK("2"), WORK("1; word 0")};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct built_unit other = build_unit("app.cah", sources[i]);
        built_unit_free(&other);
        assert_false(node_open());
        assert_contains(buffer_text(&node.warnings), "app.cah does not match");
    }
}

TEST(a_process_with_no_name_does_not_take_that_of_the_one_before)
{
    node_build(WORK("1"));
    const struct built_row rows[] = {
        {"n", "System.process.b", &node.unit, NODE_CODE, NODE_WORKSPACE, NODE_WORKSPACE + 24},
        {"n", "", &node.unit, NODE_CODE, NODE_WORKSPACE, NODE_CODE}};
    build_map("app.map", rows, COUNT_OF(rows), "");
    assert_true(node_open());
    assert_string_equal(inmos_program_space_owner(node.program, NODE_WORKSPACE), "(program)");
}

TEST(an_object_that_is_cut_anywhere_gives_no_lines)
{
    struct buffer whole = {0};
    struct error error;
    node_build(WORK("1"));
    assert_ok(file_read("work.tah", 1 << 16, &whole, &error));
    for (size_t size = 0; size < whole.size; size++) {
        save("work.tah", whole.data, size);
        assert_true(node_open());
        assert_string_equal(node_place(NODE_CODE), "mid");
        assert_int_equal(count_warnings("work.tah"), 1);
    }
    buffer_free(&whole);
}

TEST(a_record_of_an_unknown_kind_discredits_the_others)
{
    node_build("@object app.tah app.occ\n@proc app 1\n@record 60 1\nret\n");
    assert_string_equal(node_place(NODE_CODE), "app");
}

TEST(files_are_found_as_dos_leaves_them_and_along_isearch)
{
    node_build(WORK("1"));
    assert_int_equal(mkdir("libs", 0700), 0);
    assert_int_equal(rename("app.cah", "APP.CAH") | rename("work.tah", "WORK.TAH") |
                         rename("hostio.lib", "libs/HOSTIO.LIB"),
                     0);
    setenv("ISEARCH", "nowhere/;libs/", 1);
    struct buffer map = {0};
    buffer_printf(&map,
                  "Memory map for 'n' processor 0 T800\r\n"
                  "Load Start is 800000A0,  HALT ON ERROR, Minimum memory size is 9496 \r\n"
                  "  HIGH priority INITSYSTEM process 'Init.system' \r\n"
                  "    Code from 'd:\\libs\\sysproc.lib', file offset 7894\r\n"
                  "                     #80001F00  #80002100       512\r\n"
                  "  LOW priority USER process 'n_p' \r\n"
                  "    Code from 'c:\\work\\app.cah', file offset 2\r\n"
                  "                     #80002000  #%08zX       1\r\n"
                  "      Entry address  #80002000 \r\n"
                  "    Invocation stack #800000A0  #800000C0        32\r\n"
                  "  Parameter data     #80003000  #80003100       256\r\n"
                  "\x1a  Heap           #80003100  #80009000\r\n",
                  NODE_CODE + node.unit.text.size);
    save("app.map", map.data, map.size);
    buffer_free(&map);
    assert_true(node_open());
    assert_string_equal(place("deep"), "helper part.inc:4");
    assert_string_equal(place("write"), "so.write");
    assert_int_equal(node.warnings.size, 0);
    assert_string_equal(node_place(0x80001F00), "Init.system");
    assert_int_equal(inmos_program_place(node.program, 0x800020FF).owner, INMOS_SYSTEM);
    assert_int_equal(unlink("APP.CAH") | unlink("WORK.TAH"), 0);
}

TEST(the_tools_units_are_known_by_their_files_even_if_those_are_missing)
{
    node_build(WORK("1"));
    struct built_unit router = build_unit("sysvlink.lib", "@object r.tco r.c\n@proc mux 1\nret");
    struct built_unit monitor = build_unit("VPMTMON.CAH", "@object m.tah m.occ\n@proc mon 1\nret");
    struct built_unit io = build_unit("occonfio.lib", "@object io.tah io.occ\n@proc io 1\nret");
    const struct built_row rows[] = {{"n", "io", &io, 0x80003200, 0, 0},
                                     {"n", "%ROUTER[0]", &router, 0x80003000, 0, 0},
                                     {"n", "monitor", &monitor, 0x80003100, 0, 0},
                                     {"n", "a", &node.unit, NODE_CODE, 0, 0},
                                     {"n", "b", &node.unit, NODE_CODE, 0, 0}};
    build_map("app.map", rows, COUNT_OF(rows), "");
    node_load(&router, 0x80003000);
    node_load(&monitor, 0x80003100);
    node_load(&io, 0x80003200);
    assert_int_equal(unlink("sysvlink.lib") | unlink("io.tah"), 0);
    assert_true(node_open());
    assert_int_equal(inmos_program_place(node.program, 0x80003000).owner, INMOS_ROUTER);
    assert_int_equal(inmos_program_place(node.program, 0x80003100).owner, INMOS_MONITOR);
    assert_int_equal(inmos_program_place(node.program, 0x80003200).owner, INMOS_SUPPORT);
    assert_string_equal(node_place(0x80003100), "mon");
    assert_string_equal(place("back"), "mid work.occ:13");
    assert_int_equal(node.warnings.size, 0);
    built_unit_free(&io);
    built_unit_free(&router);
    built_unit_free(&monitor);
}

TEST(a_file_that_is_no_map_is_refused)
{
    struct error error;
    write_text("bad.map", "Connect HOST to processor 0 link 0\n");
    assert_null(inmos_build_open("bad.map", NULL, &error));
    assert_contains(error.text, "bad.map lists no processor");
    write_text("bad.map", "Memory map for processor 0 T800\nMemory map for processor 0 T800\n");
    assert_null(inmos_build_open("bad.map", NULL, &error));
    assert_contains(error.text, "bad.map:2:1: error: this processor is listed twice");
    assert_null(inmos_build_open("none.map", NULL, &error));
    assert_contains(error.text, "none.map");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_byte_of_a_statement_has_its_procedure_file_and_line),
        cmocka_unit_test(a_c_module_counts_its_marks_from_its_start),
        cmocka_unit_test(stubs_libraries_and_the_compilers_routines_are_not_the_users),
        cmocka_unit_test(a_function_with_no_name_is_never_taken_for_its_neighbour),
        cmocka_unit_test(without_its_object_files_a_unit_still_names_its_entry_and_modules),
        cmocka_unit_test(without_its_linked_unit_code_has_the_units_name),
        cmocka_unit_test(an_object_that_was_compiled_again_gives_no_lines),
        cmocka_unit_test(a_node_is_not_found_if_its_memory_has_other_code),
        cmocka_unit_test(a_process_with_no_name_does_not_take_that_of_the_one_before),
        cmocka_unit_test(an_object_that_is_cut_anywhere_gives_no_lines),
        cmocka_unit_test(a_record_of_an_unknown_kind_discredits_the_others),
        cmocka_unit_test(files_are_found_as_dos_leaves_them_and_along_isearch),
        cmocka_unit_test(the_tools_units_are_known_by_their_files_even_if_those_are_missing),
        cmocka_unit_test(a_file_that_is_no_map_is_refused),
    };
    return cmocka_run_group_tests(tests, scratch_enter, node_tear_down);
}
