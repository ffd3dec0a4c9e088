/* vpmt-sim as a command: its files, its cache, signals and failures. */
#include "tests/support/test.h"

#include "base/process.h"
#include "tests/support/simulation.h"

#include <sys/stat.h>
#include <unistd.h>

#define SIM(exit_code, ...) run_expecting(exit_code, "vpmt-sim", "a.net", "-o", __VA_ARGS__)

static void write_ring(const char *source)
{
    write_text("a.net", "let N = 2\nring r N program=p.c\nmonitor events=on\n");
    write_program("p.c", source);
}

TEST(the_seed_alone_decides_the_bytes)
{
    write_ring("void vpmt_main(void) { int n = rand() % 999; srand(time(NULL));\n"
               "  vpmt_work(n + rand() % 999); vpmt_mark(\"m\"); vpmt_in(3, &n, sizeof n); }");
    assert_contains(SIM(0, "one", "-D", "N=5"),
                    "r[0] waits to receive from r[4] on link 3 at p.c:2, and each");
    run_expecting(0, "sh", "-c", "cd one && vpmt-sim ../a.net -o ../two -DN=5");
    run_expecting(0, "cmp", "one/vpmt-memory.bin", "two/vpmt-memory.bin");
    SIM(0, "two", "-DN=5", "--seed", "1");
    run_expecting(1, "cmp", "one/vpmt-memory.bin", "two/vpmt-memory.bin");
}

TEST(a_run_replaces_the_last_and_nothing_else)
{
    struct stat dump;
    write_ring("void vpmt_main(void) { puts(\"hello\"); }");
    assert_string_equal(SIM(0, "out", "-q"), "");
    assert_int_equal(stat("out/vpmt-memory.bin", &dump), 0);
    assert_int_equal(dump.st_size, 2 * VPMT_DEFAULT_RESERVE);
    write_text("out/notes", "mine");
    write_text("a.net", "node a program=p.c\n");
    assert_contains(SIM(0, "out"), "vpmt-net instrument a.net");
    assert_string_equal(run_expecting(0, "ls", "-A", "out"), "notes\nvpmt-network.net\n");
    assert_contains(SIM(1, "out/notes"), "cannot make the folder out/notes");
}

TEST(the_cache_notices_headers_and_flags)
{
    write_ring("#include \"p.h\"\n#warning compiled\n#ifndef B\n#define B 0\n#endif\n"
               "void vpmt_main(void) { printf(\"sum %d\\n\", A + B); }");
    setenv("XDG_CACHE_HOME", "cache", 1);
    write_text("p.h", "#define A 1\n");
    assert_contains(SIM(0, "out"), "compiled");
    assert_null(strstr(SIM(0, "out"), "compiled"));
    write_text("p.h", "#define A 2\n");
    assert_contains(SIM(0, "out"), "r[1]: sum 2\n");
    assert_contains(run_expecting(0, "env", "CC=cc -DB=5", "vpmt-sim", "a.net", "-o", "out"),
                    "sum 7");
    assert_contains(run_expecting(0, "env", "XDG_CACHE_HOME=p.h", "vpmt-sim", "a.net", "-o", "out"),
                    "sum 2");
}

TEST(a_program_that_cannot_run_is_explained)
{
    write_ring("void vpmt_main(void) {\n  nonsense; }");
    assert_contains(SIM(1, "none"), "p.c:2:3: error:");
    write_ring("int main(void) { return 0; }");
    assert_contains(SIM(1, "none"), "p.c has no vpmt_main");
    write_ring("void helper(void); void vpmt_main(void) { helper(); }");
    assert_contains(SIM(1, "none"), "p.c uses helper, which is not defined");
    write_text("a.net", "node a program=absent.c\n");
    assert_contains(SIM(1, "none"), "absent.c");
    write_text("a.net", "node a\n");
    assert_contains(SIM(1, "none"), "node a has no program");
    assert_contains(run_expecting(2, "vpmt-sim", "a.net"), "-o DIR");
    assert_int_equal(access("none", F_OK), -1);
}

static void check_interruption(const char *loop, int signal)
{
    struct error error;
    int ends[2];
    pid_t process;
    char *source = string_printf(
        "void vpmt_main(void) { vpmt_work(1); fputs(\"go\\n\", stderr); vpmt_work(1); %s }", loop);
    write_ring(source);
    free(source);
    assert_int_equal(pipe(ends), 0);
    assert_ok(process_start((const char *[]){"vpmt-sim", "a.net", "-o", "memory", NULL},
                            (int[]){-1, -1, ends[1]}, &process, &error));
    close(ends[1]);
    FILE *messages = fdopen(ends[0], "r");
    char line[256];
    assert_non_null(fgets(line, sizeof line, messages));
    kill(process, signal);
    bool tells_why = false;
    while (fgets(line, sizeof line, messages))
        tells_why |= strstr(line, "interrupted at") != NULL;
    fclose(messages);
    assert_int_equal(process_wait(process), 0);
    assert_true(tells_why);
    assert_int_equal(saved_region(1)->frozen, VPMT_FROZEN_BY_HOST);
}

TEST(a_signal_ends_an_endless_run_and_keeps_the_memory)
{
    check_interruption("for (;;);", SIGINT);
    check_interruption("for (;;) vpmt_sleep(1);", SIGTERM);
    check_interruption("int ends[2]; while (!pipe(ends) && read(ends[0], ends, 1));", SIGINT);
}

TEST(the_simulator_lends_a_program_none_of_its_own_names)
{
    write_ring("#include <err.h>\n#include <errno.h>\n"
               "void vpmt_main(void) { errno = EDOM; warn(\"sensor %d\", 7); }");
    assert_contains(SIM(0, "out"), "r[1]: vpmt-sim: sensor 7: Numerical argument out of domain\n");
    /* A name with a version is a library's own variable, such as stdout. */
    assert_string_equal(run_expecting(0, "sh", "-c",
                                      "nm -D --defined-only \"$(command -v vpmt-sim)\" | "
                                      "cut -d' ' -f3 | grep -Ev '^vpmt_|^__asan_|@'"),
                        "__wrap___sanitizer_cov_trace_pc\n");
}

/* The limit comes once the run has begun, since a sanitizer could not start under it. */
static void check_out_of_memory(const char *statement)
{
    char *source = string_printf(
        "#include <sys/resource.h>\nvoid nap(void *unused) { vpmt_sleep(9); }\nvoid *volatile "
        "kept;\n"
        "void vpmt_main(void) { unsigned long pages;\n"
        "  vpmt_assert(fscanf(fopen(\"/proc/self/statm\", \"r\"), \"%%lu\", &pages) == 1);\n"
        "  const rlim_t most = pages * getpagesize() + (64 << 20);\n"
        "  if (vpmt_id() == 0) setrlimit(RLIMIT_AS, &(struct rlimit){most, most});\n"
        "  %s; }",
        statement);
    write_ring(source);
    free(source);
    const char *text =
        run_expecting(1, "env", "ASAN_OPTIONS=allocator_may_return_null=1:detect_leaks=0",
                      "vpmt-sim", "a.net", "-o", "short", "-DN=200");
    assert_contains(text, "error: out of memory");
    assert_null(strstr(text, "halted"));
    assert_int_equal(access("short/vpmt-memory.bin", F_OK), -1);
}

TEST(a_host_that_runs_out_of_memory_blames_no_node)
{
    check_out_of_memory("for (int i = 0; i < 999; i++) vpmt_spawn(nap, NULL)");
    check_out_of_memory("vpmt_out(1, &pages, 1 << 30)");
    check_out_of_memory("vpmt_assert(kept = malloc(1 << 30))");
#ifndef __SANITIZE_ADDRESS__
    write_ring("void vpmt_main(void) {}");
    assert_contains(
        run_expecting(1, "sh", "-c", "ulimit -v 500000; vpmt-sim a.net -o short -DN=999"),
        "error: out of memory");
#endif
}

static void check_rebuilt(const char *keys, const char *archiver)
{
    char *net = string_printf("node a program=p.c%s\n", keys);
    write_text("a.net", net);
    for (int version = 1; version <= 2; version++) {
        char *build = string_printf("mkdir -p lib && cd lib && rm -f libv.a && "
                                    "echo 'int version(void) { return %d; }' > v.c && "
                                    "cc -fPIC -c v.c && %s libv.a v.o",
                                    version, archiver);
        run_expecting(0, "sh", "-c", build);
        assert_contains(SIM(0, "out"), version == 1 ? "a: version 1\n" : "a: version 2\n");
        free(build);
    }
    assert_null(strstr(SIM(0, "out"), "compiled"));
    free(net);
}

TEST(the_cache_notices_whatever_is_linked)
{
    setenv("XDG_CACHE_HOME", "cache", 1);
    write_program("p.c", "#warning compiled\nint version(void);\n"
                         "void vpmt_main(void) { printf(\"version %d\\n\", version()); }");
    check_rebuilt(" cflags=\"-Llib -lv\"", "ar rcs");
    check_rebuilt(" cflags=\"-L lib -l:libv.a\"", "ar rcsT");
    check_rebuilt(" cflags=-Wl,lib/v.o", "true");
    check_rebuilt(",lib/libv.a", "ar rcsT");
}

TEST(the_report_names_what_could_not_be_costed_and_the_examples_have_none)
{
    write_ring("volatile int sink; void vpmt_main(void) { sink = getpid(); }");
    assert_contains(unwrapped(run_expecting(0, "vpmt-run", "a.net")), "no simulated time: getpid.");
    write_text("a.net", "node a program=p.c\n");
    assert_contains(SIM(0, "out"), "no simulated time: getpid.");

    static const char *const examples[] = {"deadlock", "drives", "mandelbrot", "pipeline",
                                           "stencil"};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        char *net = string_printf("examples/%s/%s.net", examples[i], examples[i]);
        run_expecting(0, "vpmt-sim", source_path(net), "-o", "out", "-q");
        assert_int_equal(access("out/vpmt-notes.txt", F_OK), -1);
        free(net);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seed_alone_decides_the_bytes),
        cmocka_unit_test(a_run_replaces_the_last_and_nothing_else),
        cmocka_unit_test(the_cache_notices_headers_and_flags),
        cmocka_unit_test(a_program_that_cannot_run_is_explained),
        cmocka_unit_test(a_signal_ends_an_endless_run_and_keeps_the_memory),
        cmocka_unit_test(the_simulator_lends_a_program_none_of_its_own_names),
        cmocka_unit_test(a_host_that_runs_out_of_memory_blames_no_node),
        cmocka_unit_test(the_cache_notices_whatever_is_linked),
        cmocka_unit_test(the_report_names_what_could_not_be_costed_and_the_examples_have_none),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
