/* Making room for the monitor in a .cfs or a .pgm, and the commands that rebuild. */
#include "tests/support/test.h"

#include "base/file.h"
#include "base/output.h"
#include "netdesc/inmos/units.h"

#include <stdio.h>
#include <unistd.h>

enum { K = 1 << 10, HALTS = 0x80, STOPS = 0x100, DIRECT_IO = 0x800 };

struct unit {
    uint32_t code, statics, workspace, vectors, attributes;
    const char *linker;
};

static struct error error;

static void add_number(struct buffer *bytes, size_t number)
{
    const uint8_t longest[] = {253, (uint8_t)number, (uint8_t)(number >> 8),
                               (uint8_t)(number >> 16), (uint8_t)(number >> 24)};
    buffer_add(bytes, longest + (number < 251), number < 251 ? 1 : sizeof longest);
}

/* Moves `part` to the end of `bytes`, after its length. */
static void add_counted(struct buffer *bytes, struct buffer *part)
{
    add_number(bytes, part->size);
    buffer_add(bytes, buffer_text(part), part->size);
    buffer_free(part);
}

/* A record of two numbers, and then any counted `text`. */
static void add_record(struct buffer *bytes, unsigned tag, size_t a, size_t b, struct buffer *text)
{
    struct buffer body = {0};
    add_number(&body, a);
    add_number(&body, b);
    if (text)
        add_counted(&body, text);
    add_number(bytes, tag);
    add_counted(bytes, &body);
}

/* The PROC has the file's name, without its extension. */
static void write_unit(const char *path, struct unit unit)
{
    struct buffer bytes = {0}, body = {0}, text = {0};
    buffer_add(&bytes, "\x1C", 2);
    add_record(&bytes, 2, 0, unit.attributes, NULL);
    buffer_add_text(&text, unit.linker ? unit.linker : "Transputer ilink");
    add_record(&bytes, 20, 0, 1, &text);
    add_record(&bytes, 5, 1, unit.statics / 4, NULL);
    buffer_printf(&text, "%*s", (int)unit.code, "");
    add_counted(&body, &text);
    add_number(&bytes, 6);
    add_counted(&bytes, &body);
    add_number(&text, unit.workspace / 4);
    add_number(&text, unit.vectors / 4);
    buffer_printf(&text, "PROC %.*s()", (int)strcspn(path_name(path), "."), path_name(path));
    add_record(&bytes, 26, 0, 0, &text);
    buffer_add(&bytes, "\x03", 2);
    assert_ok(output_write_file(path, bytes.data, bytes.size, &error));
    buffer_free(&bytes);
}

static struct inmos_unit read_unit(const char *name)
{
    struct inmos_units units = {"app.cfs", "mon.cfs", .options = &(struct net_options){0}};
    const struct inmos_unit unit = inmos_unit(&units, inmos_read_unit(&units, name));
    inmos_free_units(&units);
    return unit;
}

TEST(a_unit_gives_its_sizes_only_if_it_is_whole)
{
    write_unit("whole.lku", (struct unit){300, 2000, 40, 80000, STOPS, "PC ilink 2"});
    const struct inmos_unit unit = read_unit("WHOLE.LKU");
    assert_true(unit.code == 300 && unit.statics == 2000 && unit.workspace == 40 &&
                unit.vectors == 80000);
    assert_true(unit.stops_on_error && unit.is_from_dos && !unit.has_direct_io);
    assert_string_equal(unit.entry, "whole");
    struct buffer bytes = {0};
    assert_ok(file_read("whole.lku", SIZE_MAX, &bytes, &error));
    for (size_t i = 0; i < bytes.size; i++) {
        assert_ok(output_write_file("bad.lku", bytes.data, i, &error));
        assert_false(read_unit("bad.lku").is_known);
        bytes.data[i] = (char)~bytes.data[i];
        assert_ok(output_write_file("bad.lku", bytes.data, bytes.size, &error));
        assert_true(read_unit("bad.lku").code < (int64_t)bytes.size);
        bytes.data[i] = (char)~bytes.data[i];
    }
    buffer_free(&bytes);
    assert_false(read_unit("absent.lku").is_known);
}

#define instrument(exit_code, ...) run_expecting(exit_code, "vpmt-net", "instrument", __VA_ARGS__)
#define assert_lacks(text, part)                                                                   \
    (strstr(text, part) ? fail_msg("\"%s\" is in:\n%s", part, text) : (void)0)

/* Two nodes of 1M, so the monitor takes 112K of each. The software is on line 3. */
static const char *cfs(int exit_code, const char *software)
{
    char *text = string_printf("T800 (memory = 1M) n[2];\n"
                               "connect n[0].link[0] to host; connect n[0].link[1] to "
                               "n[1].link[0];\n%s\n",
                               software);
    write_text("app.cfs", text);
    free(text);
    write_unit("job.lku", (struct unit){.code = 100 * K, .statics = 20 * K});
    return instrument(exit_code, "app.cfs", "-o", "mon.cfs");
}

#define JOB " use \"job.lku\" for p; place p on n[0];"
#define SIZED(stack, heap) "process (stacksize = " stack ", heapsize = " heap ") p;" JOB

TEST(a_heap_that_fills_the_memory_gives_way_once)
{
    assert_contains(cfs(0, SIZED("4K", "896K")), "process p loses 112 KB of a heap of 896 KB, to "
                                                 "make room for the monitor\n");
    assert_contains(read_text("mon.cfs"), "\np (heapsize = p.heapsize - 114688);\n");
    assert_contains(instrument(0, "mon.cfs"), "nothing needed changing");
    assert_contains(instrument(0, "mon.cfs", "--reserve", "10K"), "loses 22 KB of a heap of 896");
    run_expecting(0, "vpmt-net", "show", "mon.cfs");
}

TEST(a_heap_loses_only_what_is_lacking)
{
    assert_contains(cfs(0, SIZED("4K", "800K")), "loses 29 KB");
    assert_lacks(cfs(0, SIZED("4K", "770K")), "warning");
    assert_lacks(read_text("mon.cfs"), ".heapsize");
    assert_contains(cfs(0, SIZED("4K", "770K") "n[0] (reserved = 30K);"), "loses 29 KB");
    assert_lacks(cfs(0, SIZED("4K", "2M")), "warning");
}

TEST(sizes_are_followed_however_they_are_given)
{
    static const char *const rows[] = {
        "process p; p (stacksize = 4K); p (heapsize = n[0].memory - 224K);" JOB,
        "process (stacksize = 4K, heapsize = 800K); process p;" JOB,
        "define lowprocess (stacksize = 4K) a; define a (heapsize = 800K) b; b p;"
        "use \"job.lku\" for a; place p on n[0];",
        "node (element = \"process\", stacksize = 4K, heapsize = 200 * 4K) p;" JOB,
        "val unit \"job.lku\"; PROCESS (stacksize = 4K) p; p (heapsize = 200 * p.stacksize);"
        "use unit for PROCESS; place p on n[1];",
        SIZED("4K", "1K") "if 0 p (heapsize = 2K); else p (heapsize = p.heapsize + 799K);",
        SIZED("4K", "800K") "p (interface (int heapsize = 1), order (heap = -1));"
                            "p.interface (heapsize = 2);"};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_contains(cfs(0, rows[i]), "process p loses 29 KB of a heap of 800 KB");
}

TEST(large_heaps_on_one_node_share_the_loss_and_small_ones_are_spared)
{
    const char *printed =
        cfs(0, "process (stacksize = 1K, heapsize = 420K) w[2][2], idle;"
               "process (stacksize = 1K, heapsize = 10K) p;" JOB
               "use \"job.lku\" for process; rep i = 0 for 4 place w[i / 2][i % 2] on n[i % 2];");
    assert_contains(printed, "process w[0][0] loses 56 KB");
    assert_contains(printed, "process w[1][1] loses 43.5 KB");
    assert_lacks(printed, "process p ");
    assert_lacks(printed, "idle");
    printed = cfs(0, "process (stacksize = 1K, heapsize = 900K) w[2];"
                     "use \"job.lku\" for process; rep i = 0 for 2 place w[i] on n[i];");
    assert_contains(printed, "processes w[0] to w[1] each lose 112 KB");
    assert_contains(read_text("mon.cfs"),
                    "rep vpmt_i = 0 for 2\n  w[vpmt_i] (heapsize = w[vpmt_i].heapsize - 114688);");
}

TEST(without_its_unit_the_code_is_guessed)
{
    assert_contains(cfs(0, "process (stacksize = 4K, heapsize = 800K) p; place p on n[0];"),
                    "loses 112 KB of a heap of 800 KB, to make room for the monitor; that is a "
                    "guess");
    assert_lacks(cfs(0, "process (stacksize = 4K, heapsize = 600K) p; place p on n[0];"),
                 "warning");
    assert_lacks(cfs(0, "process (stacksize = 300K, heapsize = 400K) p; place p on n[0];"),
                 "warning");
}

TEST(a_stack_or_a_modest_heap_is_never_cut)
{
    unlink("mon.cfs");
    const char *printed = cfs(1, SIZED("830K", "10K"));
    assert_contains(printed,
                    "app.cfs:3:10: error: the program takes at least 960 KB of the 1 MB of "
                    "node n[0], which leaves no room");
    assert_contains(printed, "make it 65K smaller, or give --reserve 35K");
    assert_int_not_equal(access("mon.cfs", F_OK), 0);
    assert_lacks(instrument(0, "app.cfs", "--reserve", "35K"), "warning");
    assert_contains(cfs(1, SIZED("500K", "400K")), "make it 112K smaller\n");
    assert_contains(cfs(0, SIZED("790K", "10K")), "may leave no room");
    write_unit("big.lku", (struct unit){.code = 800 * K});
    assert_contains(cfs(1, SIZED("4K", "200K") "use \"big.lku\" for p;"), "leaves no room");
}

TEST(locations_in_a_cfs_are_held_against_the_reserve)
{
#define LOCATED(rest) SIZED("4K", "64K") "n[0] (reserved = 200K);\n" rest
    assert_lacks(cfs(0, LOCATED("p (location (heap = 0x80001000));")), "warning");
    assert_lacks(cfs(0, LOCATED("p.location (heap = 0x80100000, code = 0);")), "warning");
    assert_contains(cfs(1, LOCATED("p.location (static = 0x800E7000);")),
                    "app.cfs:4:13: error: what goes at 0x800e7000 is in the monitor's reserve, "
                    "which starts at 0x800e7000 on node n[0]; move it");
    assert_contains(cfs(1, LOCATED("p (location (heap = 0x800E7000 - 60K));")), "runs into");
    assert_contains(cfs(1, LOCATED("n[1] (reserved = 950K);")),
                    "4:7: error: the reserved memory of node n[1] reaches");
    assert_contains(cfs(0, LOCATED("p (location (code = ELSEWHERE));")), "cannot be worked out");
    assert_lacks(cfs(0, SIZED("4K", "896K") "p.location (heap = 0x80100000);"), "warning");
}

/* The setting is on line 11. */
static const char *pgm(int exit_code, const char *setting, const char *process)
{
    char *text = string_printf("NODE chip, job:\nARC cable:\nNETWORK\n  DO\n"
                               "    SET chip (type, memsize := \"T800\", 1024 * 1024)\n"
                               "    CONNECT chip[link][0] TO HOST WITH cable\n:\n"
                               "MAPPING\n  DO\n    MAP job ONTO chip\n    %s\n:\n"
                               "#USE \"work.cah\"\nCONFIG\n  PROCESSOR job\n    %s\n:\n",
                               setting, process);
    write_text("app.pgm", text);
    free(text);
    return instrument(exit_code, "app.pgm", "-o", "mon.pgm");
}

TEST(occam_that_fills_the_memory_is_refused_with_a_reserve_that_fits)
{
    write_unit("work.cah", (struct unit){.code = 60 * K, .workspace = K, .vectors = 299 * K});
    assert_lacks(pgm(0, "SKIP", "SEQ i = 0 FOR 3\n      work ()"), "warning");
    assert_lacks(pgm(0, "SKIP", "[900000]BYTE screen:\n    PLACE screen AT 0:\n    SKIP"), "warn");
    static const char *const rows[] = {
        "PAR i = 0 FOR 3\n      work ()",
        "[300][256]INT a, b:\n    SEQ\n      work ()\n      work ()",
        "IF\n      FALSE\n        SKIP\n      TRUE\n        PRI PAR\n          work ()\n"
        "          PAR\n            work ()\n            work ()"};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_contains(pgm(1, "SKIP", rows[i]), "app.pgm:5:40: error: the program takes at least "
                                                 "960 KB of the 1 MB of node chip");
    assert_contains(pgm(1, "SKIP", rows[0]), "or give --reserve 41K");
    assert_lacks(instrument(0, "app.pgm", "--reserve", "41K"), "warning");
    assert_contains(instrument(0, "app.pgm"), "nothing needed changing");
}

TEST(locations_in_a_pgm_are_held_against_the_reserve)
{
    const char *printed = pgm(0, "SET chip (reserved, location.ws := 9000, #80001000)", "SKIP");
    assert_lacks(printed, "warning");
    assert_contains(printed, "occonf mon.pgm -b -re -o mon.cfb");
    assert_lacks(pgm(0, "SET chip (location.vs := #80100000)", "SKIP"), "warning");
    assert_contains(pgm(1, "SET chip (location.code := (MOSTNEG INT) + 1000000)", "SKIP"),
                    "app.pgm:11:15: error: what goes at 0x800f4240 is in the monitor's reserve");
    assert_contains(pgm(1, "SET chip (reserved := 950 * 1024)", "SKIP"), "or give --reserve 46K");
    assert_contains(
        pgm(1, "CHAN OF INT c, d:\n    MAP c, d ONTO cable\n    SET chip (reserved := 999999)",
            "SKIP"),
        "the reserved memory");
    assert_contains(pgm(0, "SET chip (location.vs := f (1))", "SKIP"), "cannot be worked out");
}

TEST(the_commands_suit_the_toolset_that_linked_the_units)
{
    write_unit("work.cah", (struct unit){.attributes = HALTS});
    assert_contains(pgm(0, "SKIP", "work ()"), "-ta -h -o vpmtmon.cah\n  occonf mon.pgm -b -o");
    assert_contains(instrument(0, "mon.pgm", "--dos"), "  occonf mon.pgm /b /o mon.cfb\n");
    write_unit("work.cah", (struct unit){.attributes = STOPS | DIRECT_IO, .linker = "PC ilink"});
    assert_contains(instrument(0, "app.pgm", "-o", "a-b.pgm"),
                    "  oc vpmtmon.occ /b /ta /s /a /n /w /o vpmtmon.tah\n"
                    "  ilink vpmtmon.tah /f occama.lnk /ta /s /o vpmtmon.cah\n"
                    "  occonf a-b.pgm /b /s /y /o a-b.cfb\n"
                    "  icollect a-b.cfb /o a-b.btl /p a-b.map\n");
    assert_contains(instrument(1, "app.pgm", "-o", "monitored.pgm"), "DOS cannot open monitored");
    assert_contains(instrument(0, "app.pgm", "-o", "monitored.pgm", "--no-dos"), "-b -s -y -o");
    assert_contains(cfs(0, ""), "  ilink vpmtmon.tco -f startrd.lnk -ta -x -o vpmtmon.lku\n");
    assert_contains(instrument(2, "app.cfs", "--dos", "--no-dos"), "choose one");
    write_text("app.net", "node a\n");
    assert_contains(instrument(1, "app.net", "--dos"), "are for .pgm and .cfs files");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_unit_gives_its_sizes_only_if_it_is_whole),
        cmocka_unit_test(a_heap_that_fills_the_memory_gives_way_once),
        cmocka_unit_test(a_heap_loses_only_what_is_lacking),
        cmocka_unit_test(sizes_are_followed_however_they_are_given),
        cmocka_unit_test(large_heaps_on_one_node_share_the_loss_and_small_ones_are_spared),
        cmocka_unit_test(without_its_unit_the_code_is_guessed),
        cmocka_unit_test(a_stack_or_a_modest_heap_is_never_cut),
        cmocka_unit_test(locations_in_a_cfs_are_held_against_the_reserve),
        cmocka_unit_test(occam_that_fills_the_memory_is_refused_with_a_reserve_that_fits),
        cmocka_unit_test(locations_in_a_pgm_are_held_against_the_reserve),
        cmocka_unit_test(the_commands_suit_the_toolset_that_linked_the_units),
    };
    unsetenv("ISEARCH");
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
