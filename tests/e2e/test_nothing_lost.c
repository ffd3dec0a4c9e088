/* No command damages a file that exists, leaves litter, or lets a name be more than text. */
#include "tests/support/test.h"

#include "base/array.h"
#include "base/file.h"
#include "base/output.h"
#include "base/process.h"
#include "base/text.h"
#include "tests/support/background.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define AWKWARD "-=a 'b\" $(touch hit) `touch hit`;#%s\\ \033[31m\n\xff"
#define AWKWARD_NODE "\"=a\\\"b\\\\ $(touch hit) */ ?\?/ %s\""

static const char program[] = "#include <vpmt/node.h>\n#include \"work.h\"\n"
                              "void vpmt_main(void) { vpmt_work(WORK); }\n";

static int set_up(void **state)
{
    if (scratch_enter(state) != 0 || !file_make_folder("tmp", &(struct error){0}))
        return -1;
    setenv("TMPDIR", "tmp", true);
    char *description = string_printf("# %2000s\npipe p 9 program=p.c\nmonitor\n", "long");
    write_text("a.net", description);
    free(description);
    write_text("p.c", program);
    write_text("work.h", "#define WORK 10\n");
    run_expecting(0, "vpmt-sim", "a.net", "-o", "memory");
    run_expecting(0, "vpmt-collect", "memory", "-o", "run.vpmt");
    return 0;
}

/* Every name below here, and the checksum of every file. The caller frees it. */
static char *list_files(void)
{
    return strdup(
        run_expecting(0, "sh", "-c", "(find . && find . -type f -exec cksum {} +) | sort"));
}

static void assert_files_are(char *before)
{
    char *after = list_files();
    assert_string_equal(before, after);
    free(before);
    free(after);
}

static void assert_changes_nothing(const char *script, int exit_code, const char *message)
{
    char *before = list_files();
    const char *said = run_expecting(exit_code, "sh", "-c", script);
    assert_contains(said, message);
    assert_files_are(before);
}

static void assert_survives_a_full_disk(const char *command, const char *message)
{
    char *script = string_printf("ulimit -f 1; %s", command);
    assert_changes_nothing(script, 1, message);
    free(script);
}

TEST(a_full_disk_changes_nothing)
{
    static const char *const commands[] = {
        "vpmt-net instrument a.net --events",
        "vpmt-net instrument a.net -o new.net",
        "vpmt-net generate a.net --target riscv --processes 2 -o fw",
        "vpmt-sim a.net -o memory",
        "vpmt-run a.net",
        "vpmt-collect memory",
        "vpmt-convert run.vpmt old.vpmt",
        "vpmt-convert run.vpmt new.json",
    };
    write_text("old.vpmt", "old");
    run_expecting(0, "vpmt-net", "generate", "a.net", "--target", "cortex-m", "-o", "fw");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_survives_a_full_disk(commands[i], "free some space");
}

TEST(generated_files_change_together)
{
    run_expecting(0, "vpmt-net", "generate", "a.net", "--target", "cortex-m", "-o", "all");
    run_expecting(0, "ln", "-sf", "/dev/full", "all/vpmt-program-1.txt");
    assert_changes_nothing("vpmt-net generate a.net --target riscv -o all", 1, "free some space");
}

TEST(pictures_and_movies_replace_nothing_else)
{
    write_text("old.png", "old");
    write_text("old.gif", "old");
    write_text("my.rules", "problem \"p\" find a type point_to_point severity 0;");
    assert_int_equal(symlink("/dev/full", "full.mkv"), 0);
    assert_survives_a_full_disk("vpmt-view run.vpmt --size 200x200 --screenshot old.png", "space");
    assert_survives_a_full_disk("vpmt-view run.vpmt --size 200x200 --length 50ms --movie old.gif",
                                "ffmpeg");
    assert_changes_nothing("vpmt-view run.vpmt --size 200x200 --length 50ms --movie full.mkv", 1,
                           "ffmpeg");
    assert_changes_nothing("vpmt-view run.vpmt --rules my.rules --screenshot ./my.rules", 2,
                           "would be lost");
}

TEST(no_output_replaces_an_input)
{
    static const struct {
        const char *command;
        int exit_code;
    } slips[] = {
        {"vpmt-run a.net -o p.c", 2},
        {"vpmt-run a.net -o tmp/../work.h", 2},
        {"vpmt-run a.net -o program.vpmt", 2},
        {"vpmt-run top.net -o a.net", 2},
        {"vpmt-collect memory --net top.net -o a.net", 1},
        {"vpmt-collect memory --net a.net -o ./a.net", 1},
        {"vpmt-collect memory --elf image.vpmt -o tmp/../image.vpmt", 1},
        {"vpmt-collect dumps -o dumps/board.bin", 1},
        {"vpmt-collect dumps -o dumps/vpmt-notes.txt", 1},
        {"vpmt-sim memory/vpmt-network.net -o memory/.", 1},
        {"vpmt-sim a.net --boot memory/vpmt-memory.bin -o memory", 1},
        {"vpmt-net instrument a.net -o program.vpmt", 1},
        {"vpmt-net instrument top.cfs -o ./part.cfs", 1},
        {"vpmt-net instrument top.pgm -o ./part.inc", 1},
        {"vpmt-net generate nodes.net --target riscv -o .", 1},
        {"vpmt-net generate a.net --target riscv --board vpmt.c --uarts 5 -o .", 1},
    };
    write_text("top.net", "include a.net\n");
    write_text("top.cfs", "#include \"part.cfs\"\nconnect root.link[0] to host;\n");
    write_text("part.cfs", "T800 (memory = 1M) root;\n");
    char *ring = string_printf("#INCLUDE \"part.inc\"\n%s",
                               read_text(source_path("examples/transputer-ring/ring.pgm")));
    write_text("top.pgm", ring);
    free(ring);
    write_text("part.inc", "VAL spare IS 1 :\n");
    write_text("nodes.net", "node n program=vpmt-nodes.c\n");
    run_expecting(0, "sh", "-ec",
                  "ln -s p.c program.vpmt; mkdir dumps; cp memory/vpmt-memory.bin dumps/board.bin; "
                  "touch dumps/vpmt-notes.txt; "
                  "for name in image.vpmt vpmt-nodes.c vpmt.c vpmt.ld; do cp p.c $name; done");
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        char *before = list_files();
        const char *said = run_expecting(slips[i].exit_code, "sh", "-c", slips[i].command);
        if (!strstr(said, "would be lost"))
            assert_contains(said, "is an input");
        assert_files_are(before);
    }
    assert_changes_nothing("vpmt-net instrument top.cfs -o vpmtmon.c", 1, "monitor's own name");
}

TEST(a_trace_of_any_name_replaces_a_trace)
{
    for (int time = 0; time < 2; time++)
        run_expecting(0, "vpmt-collect", "memory", "-o", "plain");
    run_expecting(0, "cmp", "plain", "run.vpmt");
}

TEST(a_kill_during_a_write_leaves_nothing)
{
    const int nameless = open(".", O_TMPFILE | O_WRONLY, 0600);
    if (nameless < 0)
        skip(); /* a hidden draft stays on such a file system */
    close(nameless);
    char *before = list_files();
    const pid_t writer = fork();
    if (writer == 0) {
        struct output output;
        struct error error;
        if (output_open(&output, "run.vpmt", &error) && fputs("half", output.stream) >= 0 &&
            output_flush(&output, &error))
            raise(SIGKILL);
        _exit(1);
    }
    assert_int_equal(process_wait(writer), 128 + SIGKILL);
    assert_files_are(before);
}

TEST(a_run_that_is_terminated_before_it_begins_leaves_nothing)
{
    assert_int_equal(mkfifo("unwritten.net", 0600), 0);
    char *before = list_files();
    struct error error;
    pid_t run;
    assert_ok(process_start((const char *[]){"vpmt-run", "unwritten.net", NULL},
                            (int[]){-1, -1, -1}, &run, &error));
    wait_until(*run_expecting(0, "ls", "tmp"));
    kill(run, SIGTERM);
    assert_int_equal(process_wait(run), 128 + SIGTERM);
    assert_files_are(before);
}

static const char *assert_is_plain(const char *text)
{
    for (const char *at = text; *at;) {
        const uint32_t code_point = text_next(&at);
        if (code_point == '\033' || (code_point == TEXT_REPLACEMENT && at[-1] == '\xff'))
            fail_msg("an escape or a malformed byte is in:\n%s", text);
    }
    return text;
}

#define run_plainly(exit_code, ...) assert_is_plain(run_expecting(exit_code, __VA_ARGS__))

TEST(awkward_names_stay_text)
{
    static const char net[] = AWKWARD "/a.net", run[] = AWKWARD ".vpmt";
    static const char lib[] = AWKWARD "/lib", json[] = AWKWARD ".json";
    run_expecting(0, "mkdir", "--", AWKWARD);
    run_expecting(0, "mkdir", "--", lib);
    run_expecting(0, "cp", "--", "work.h", lib);
    write_text(AWKWARD "/@p $x.c", program);
    write_text(net, "node " AWKWARD_NODE " program=\"@p $x.c\" cflags=-Ilib\n");

    const char *said = run_plainly(0, "vpmt-sim", "-o", AWKWARD, "--", net);
    assert_contains(said, "vpmt-net instrument ./'-=a");
    run_plainly(0, "vpmt-net", "instrument", "--", net);
    run_plainly(0, "vpmt-net", "show", "--", net);
    said = run_plainly(0, "vpmt-net", "show", "--json", "--", net);
    assert_contains(said, AWKWARD_NODE);
    said = run_plainly(0, "vpmt-net", "show", "--dot", "--", net);
    assert_contains(said, AWKWARD_NODE);
    run_plainly(0, "vpmt-run", "-o", run, "--", net);
    said = run_plainly(0, "vpmt-report", "--csv", "--", run);
    assert_contains(said, "\"'=a\"\"b\\ $(touch hit)");
    run_plainly(0, "vpmt-report", "--", run, run);
    run_plainly(0, "vpmt-report", "--json", "--", run, run);
    run_plainly(0, "vpmt-report", "--csv", "--", run, run);
    run_plainly(1, "vpmt-report", "--", AWKWARD "/none");
    run_plainly(0, "vpmt-convert", "--", run, json);
    assert_is_plain(read_text(json));

    run_plainly(0, "vpmt-net", "generate", "--target", "cortex-m", "-o", AWKWARD, "--", net);
    run_expecting(0, "make", "-s", "-C", AWKWARD, "-f", "vpmt.mk");
    assert_int_equal(access(AWKWARD "/vpmt-firmware.elf", F_OK), 0);
    assert_string_equal(run_expecting(0, "find", ".", "-name", "hit"), "");
}

TEST(a_folder_is_not_taken_for_the_system_root)
{
    run_expecting(0, "sh", "-ec", "mkdir -p =d/lib; cp p.c =d; cp work.h =d/lib");
    write_text("=d/a.net", "node n program=p.c cflags=-Ilib\n");
    run_expecting(0, "vpmt-sim", "=d/a.net", "-o", "=d");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_changes_nothing),
        cmocka_unit_test(generated_files_change_together),
        cmocka_unit_test(pictures_and_movies_replace_nothing_else),
        cmocka_unit_test(no_output_replaces_an_input),
        cmocka_unit_test(a_trace_of_any_name_replaces_a_trace),
        cmocka_unit_test(a_kill_during_a_write_leaves_nothing),
        cmocka_unit_test(a_run_that_is_terminated_before_it_begins_leaves_nothing),
        cmocka_unit_test(awkward_names_stay_text),
        cmocka_unit_test(a_folder_is_not_taken_for_the_system_root),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
