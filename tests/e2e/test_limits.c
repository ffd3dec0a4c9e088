/* Each limit in docs/reference/limits.md is refused by name, in little memory. */
#include "tests/support/test.h"

#include "base/array.h"
#include "base/output.h"
#include "host/trace/file/chunk.h"
#include "sim/sanitizer.h"
#include "tests/support/trace_builder.h"

#include <stdio.h>
#include <unistd.h>

#define SHOW "vpmt-net", "show"
#define RULES "vpmt-report", "run.vpmt", "--rules"
#define ROOT "T800 (memory = 1M) root; connect root.link[0] to host;\n"
#define NETWORK "NODE p :\nNETWORK\n  DO\n"
#define RULE "problem \"p\" find a type point_to_point "
#define PARAVER "#Paraver (x):100_ns:1(1):1:1(1:1)\n"

/* The file is `start`, `part` that many times with its number for any %d, and `end`. */
struct excess {
    const char *path, *start, *part;
    int count;
    const char *end, *message;
};

/* The shell only sets the limits: processor time enough to tell a refusal from a runaway on any
 * machine, and KB of addresses, which the sanitizers alone would exceed. */
#define run_within(kilobytes, exit_code, ...)                                                      \
    unwrapped(run_expecting(exit_code, "sh", "-c", "ulimit -t 30 && ulimit -v $0 && exec \"$@\"",  \
                            __asan_unpoison_memory_region ? "unlimited" : (kilobytes),             \
                            __VA_ARGS__))
#define run_confined(...) run_within("204800", __VA_ARGS__)

static const char *write_excess(const struct excess *excess)
{
    struct buffer text = {0};
    buffer_add_text(&text, excess->start);
    for (int i = 0; i < excess->count; i++)
        buffer_printf(&text, excess->part, i);
    buffer_add_text(&text, excess->end);
    write_text(excess->path, buffer_text(&text));
    buffer_free(&text);
    return excess->path;
}

#define assert_all_refused(rows, ...)                                                              \
    for (size_t i = 0; i < COUNT_OF(rows); i++) {                                                  \
        const char *said = run_confined(1, __VA_ARGS__, write_excess(&(rows)[i]));                 \
        assert_contains(said, (rows)[i].message);                                                  \
    }

#define assert_refused(message, ...)                                                               \
    do {                                                                                           \
        const char *said = run_confined(1, __VA_ARGS__);                                           \
        assert_contains(said, message);                                                            \
    } while (0)

/* It takes no room on the disk. */
static const char *write_huge(const char *path, const char *start, off_t megabytes)
{
    write_text(path, start);
    assert_int_equal(truncate(path, (megabytes << 20) + 1), 0);
    return path;
}

/* Each of 20 files includes the next twice. */
static const char *write_doubling(const char *extension, const char *include)
{
    static char path[16];
    for (int level = 20; level >= 0; level--) {
        struct buffer text = {0};
        for (int i = 0; i < 2 && level < 20; i++)
            buffer_printf(&text, "%s \"%s\"\n", include, path);
        snprintf(path, sizeof path, "f%d%s", level, extension);
        write_text(path, buffer_text(&text));
        buffer_free(&text);
    }
    return path;
}

TEST(of_our_language)
{
    static const struct excess rows[] = {
        {"a.net", "mesh g 1024x1025", "", 0, "", "1,048,576 nodes"},
        {"a.net", "node a\nnode w[1048576]", "", 0, "", "1,048,576 nodes"},
        {"a.net", "for i in 0..1048576 node w[i]", "", 0, "", "1,048,576 nodes"},
        {"a.net", "node a\nfor i in 0..9999 for j in 0..9999 set a n=1", "", 0, "", "16,777,216"},
        {"a.net", "include a.net", "", 0, "", "64 levels"},
        {"a.net", "", "for i%d in 0..0 ", 65, "node a", "64 levels"},
        {"a.net", "node a n=", "(", 100000, "", "64 levels"},
        {"a.net", "", "let n%d = 1\n", 4097, "", "4,096 names"},
        {"a.net", "node ", "a", 256, "", "255 bytes"},
        {"a.net", "node a", "[1]", 9, "", "8 subscripts"},
        {"a.net", "node a", " parameter%d=1", 257, "", "256 parameters"},
        {"a.net", "node a program=", "p%d.c,", 256, "last.c", "256 program files"},
        {"a.net", "node a cflags=\"", "-DN%d ", 257, "\"", "256 compiler flags"},
        {"a.net", "node a\nlink a.32 a.0", "", 0, "", "0 to 31"},
        {"a.net", "hypercube h 17", "", 0, "", "0 to 16"},
        {"a.net", "node a stack=2G", "", 0, "", "1G"},
        {"a.net", "node a memory=4G\nmonitor reserve=2G", "", 0, "", "1 GB"},
    };
    assert_all_refused(rows, SHOW);
    assert_refused("64 MB", SHOW, write_huge("a.net", "node a", 64));
    assert_refused("64 MB", SHOW, "/dev/zero");
    assert_refused("64 MB", SHOW, write_doubling(".net", "include"));
}

TEST(of_occam_configurations)
{
    static const struct excess rows[] = {
        {"a.pgm", "[1024][1025]NODE p :\n", "", 0, "NETWORK\n  SET p[0][0] (memsize := 1)\n:\n",
         "1,048,576 nodes"},
        {"a.pgm", NETWORK "    DO i = 0 FOR 9999\n      DO j = 0 FOR 9999\n        SKIP\n:\n", "",
         0, "", "16,777,216"},
        {"a.pgm", "#INCLUDE \"a.pgm\"\n", "", 0, "", "64 levels"},
        {"a.pgm", NETWORK "    SET p (memsize := ", "(", 100000, "\n:\n", "64 levels"},
        {"a.pgm", "", "[1]", 65, "NODE q :\nNETWORK\n  SET q (memsize := 1)\n:\n", "64 dimensions"},
    };
    assert_all_refused(rows, SHOW);
    assert_refused("64 MB", SHOW, write_doubling(".pgm", "#INCLUDE"));

    /* The arrays below the limit are made first, and need the room. */
    const struct excess arrays = {"a.pgm", "", "[1000000]EDGE e%d :\n", 5, NETWORK ":\n", NULL};
    const char *said = run_within("1048576", 1, SHOW, write_excess(&arrays));
    assert_contains(said, "4,194,304");

    write_text("a.pgm", "[33]NODE p :\nNETWORK\n  DO\n    CONNECT p[0][link][0] TO HOST\n"
                        "    DO i = 0 FOR 33\n"
                        "      SET p[i] (type, memsize := \"T800\", (i + 2) * (16 * K))\n"
                        "    DO i = 0 FOR 32\n      CONNECT p[i][link][2] TO p[i + 1][link][1]\n:\n"
                        "CONFIG\n  PAR i = 0 FOR 33\n    PROCESSOR p[i]\n      SKIP\n:\n");
    assert_refused("32 sizes", "vpmt-net", "instrument", "a.pgm");
    assert_refused("24 days", "vpmt-net", "instrument", "a.pgm", "--halt-after", "600h");
}

TEST(of_c_configurations)
{
    static const struct excess rows[] = {
        {"a.cfs", ROOT "T800 a[1024][1024];", "", 0, "", "1,048,576 nodes"},
        {"a.cfs", ROOT "rep i = 0 for 9999 rep j = 0 for 9999 ;", "", 0, "", "16,777,216"},
        {"a.cfs", "#include \"a.cfs\"\n", "", 0, "", "64 levels"},
        {"a.cfs", ROOT, "{", 100000, "", "64 levels"},
        {"a.cfs", "val n ", "(", 100000, "", "64 levels"},
        {"a.cfs", "val ", "a", 256, " 1;", "255 characters"},
    };
    assert_all_refused(rows, SHOW);
    assert_refused("64 MB", SHOW, write_doubling(".cfs", "#include"));
}

/* Each would fail for another reason in its second round. */
TEST(runaway_replicators_are_refused_before_the_work)
{
    static const struct excess rows[] = {
        {"a.cfs", ROOT "rep i = 0 for 4000 rep j = 0 for 4000 T800 (memory = 1M) again;", "", 0, "",
         "16,777,216"},
        {"a.pgm",
         NETWORK "    DO i = 0 FOR 4000\n      DO j = 0 FOR 4000\n"
                 "        CONNECT p[link][0] TO p[link][1]\n:\n",
         "", 0, "", "16,777,216"},
    };
    assert_all_refused(rows, SHOW);

    write_text("a.cfs", ROOT "rep i = 0 for 9999 if i == 0 rep j = 0 for 9999 ;");
    run_confined(0, SHOW, "a.cfs");
    write_text("a.pgm", NETWORK "    SET p (type, memsize := \"T800\", 1 * M)\n"
                                "    CONNECT p[link][0] TO HOST\n    DO i = 0 FOR 9999\n      IF\n"
                                "        i = 0\n          DO j = 0 FOR 9999\n            SKIP\n"
                                "        TRUE\n          SKIP\n:\n");
    run_confined(0, SHOW, "a.pgm");
}

TEST(of_rules_and_lists)
{
    struct trace_builder builder;
    builder_begin(&builder, "pipe p 2", 100000);
    for (uint32_t i = 0; i < 2 * 10001; i++)
        builder_event(&builder, i % 2,
                      (struct event){i % 2 ? EVENT_RECEIVE : EVENT_SEND, .start = i, .end = i + 1,
                                     .peer = !(i % 2), .channel = 1, .serial = i / 2});
    builder_save(&builder, "run.vpmt");
    static const struct excess rows[] = {
        {"a.rules", RULE "severity ", "(", 100000, "", "64 deep"},
        {"a.rules", RULE "severity 1", "+1", 500, ";", "1000 terms"},
        {"a.rules", RULE "where 1 = 1", " and 1 = 1", 32, " severity 1;", "32 conditions"},
        {"a.rules", "problem \"", "a", 1024, "\"", "511 bytes"},
        {"a.rules", RULE "find b type point_to_point severity a.send_tag * b.send_tag;", "", 0, "",
         "100,000,000"},
    };
    assert_all_refused(rows, RULES);
    assert_refused("1 MB", RULES, write_huge("a.rules", "", 1));
    assert_refused("64 MB", "vpmt-report", "run.vpmt", "--expect", write_huge("a.txt", "", 64));
}

TEST(of_other_tools_traces)
{
    static const struct excess rows[] = {
        {"a.prv", "#Paraver (x):100_ns:0:1:1(1048577:1)\n", "", 0, "", "1,048,576"},
        {"a.prv", "#Paraver (x):9000000000000000000_ns:0:1:1(1:1)\n", "", 0, "", "73 years"},
        {"a.vef", "VEF3 1048577 0 0 0 0 0 1000\n", "", 0, "", "1,048,576"},
        {"a.vef", "VEF3 2 1 0 0 0 0 1000000\n0 0 1 8 0 9000000000000000 -1\n", "", 0, "",
         "70 years"},
    };
    assert_all_refused(rows, "vpmt-report");
    assert_refused("64 MB", "vpmt-report", write_huge("a.prv", PARAVER, 65));

    write_text("a.prv", PARAVER "1:1:1:1:1:0:60:1\n");
    write_huge("a.pcf", "", 256);
    const char *said = run_confined(0, "vpmt-report", "a.prv");
    assert_contains(said, "256 MB");
}

TEST(of_our_own_files)
{
    struct error error;
    struct output output;
    struct buffer run = {0};
    assert_ok(output_open(&output, "a.vpmt", &error));
    struct chunk_output chunks = {.stream = output.stream};
    chunk_begin_file(&chunks);
    const uint64_t fields[] = {1000, NET_MAX_NODES + 1, 0, 0, 0, 0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        put_varint(&run, fields[i]);
    chunk_write_record(&chunks, CHUNK_RUN, &run, 0, true);
    chunk_end_file(&chunks);
    assert_ok(output_commit(&output, &error));
    buffer_free(&chunks.body);
    buffer_free(&run);
    assert_refused("limit of 1,048,576", "vpmt-report", "a.vpmt");
}

TEST(of_options)
{
    const char *said = run_confined(2, "vpmt-mpi", "-o", "memory", "--reserve", "2G", "true");
    assert_contains(said, "1 GB");
    said = run_confined(2, "vpmt-net", "generate", "a.net", "--target", "mps2-an385", "-o", "made",
                        "--processes", "4097");
    assert_contains(said, "4096");
}

TEST(of_simulated_transputers)
{
    write_text("a.net", "node a type=T800\nlink host a.0");
    write_text("big.net", "node a type=T800 memory=2G\nlink host a.0");
    write_text("a.btl", "\2\1\1");
    char word[509] = {0};
    memset(word, 'a', sizeof word - 1);
    assert_refused("1 GB", "vpmt-sim", "big.net", "--boot", "a.btl", "-o", "memory");
    assert_refused("507", "vpmt-sim", "a.net", "--boot", "a.btl", "-o", "memory", "--", word);
    assert_refused("1024 MB", "vpmt-sim", "a.net", "-o", "memory", "--boot",
                   write_huge("a.btl", "", 1024));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_our_language),
        cmocka_unit_test(of_occam_configurations),
        cmocka_unit_test(of_c_configurations),
        cmocka_unit_test(runaway_replicators_are_refused_before_the_work),
        cmocka_unit_test(of_rules_and_lists),
        cmocka_unit_test(of_other_tools_traces),
        cmocka_unit_test(of_our_own_files),
        cmocka_unit_test(of_options),
        cmocka_unit_test(of_simulated_transputers),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
