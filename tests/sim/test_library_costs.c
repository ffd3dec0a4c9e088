/* Library calls take simulated time that follows their work, or the notes name them. */
#include "tests/support/test.h"

#include "tests/support/simulation.h"

#include <unistd.h>

#define NS_PER_CYCLE 10

/* A statement, with texts `a` and `b` of `n` letters, and n fives in `number`. */
static void write_measured(const char *const *statements, size_t count)
{
    struct buffer source = {0};
    buffer_add_text(
        &source,
        "#include <complex.h>\n"
        "char a[40001], b[40001], number[40001], *end; volatile long sink; volatile size_t n;\n"
        "volatile double x = 0.5; struct { char bytes[4000]; } large[2];\n"
        "struct { char bytes[200]; } small[2];\n"
        "void *(*volatile filler)(void *, int, size_t) = memset;\n"
        "void prepare(size_t size) { n = size; memset(a, 0, sizeof a); memset(a, 'a', n);\n"
        "  memcpy(b, a, sizeof a); memset(number, '5', n); number[n] = 0; }\n"
        "#define TIME(size, ...) prepare(size); start = vpmt_time(); __VA_ARGS__; "
        "took = vpmt_time() - start; printf(\"%lu\\n\", took);\n"
        "void vpmt_main(void) { unsigned long start, took;\n");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&source, "TIME(4000, %s) TIME(40000, %s)\n", statements[i], statements[i]);
    buffer_add_text(&source, "}");
    write_program("p.c", source.data);
    buffer_free(&source);
}

struct cost_row {
    const char *statement;
    long cycles[2]; /* for an n of 4,000 and of 40,000 */
};

/* At 1 MHz a cycle is a microsecond. The call itself and the blocks around it add a few. */
static void check_costs(const char *flags, const struct cost_row *rows, size_t count)
{
    const char *statements[32];
    for (size_t i = 0; i < count; i++)
        statements[i] = rows[i].statement;
    write_measured(statements, count);
    char *net = string_printf("node n program=p.c cpu=1MHz cflags=\"-w %s\"\n", flags);
    const char *line = simulate_with(net, (struct sim_options){0}).output;
    free(net);
    for (size_t i = 0; i < 2 * count; i++, line = strchr(line, '\n') + 1) {
        const long cycles = strtol(line + strlen("n:"), NULL, 10),
                   least = rows[i / 2].cycles[i % 2];
        if (cycles < least || cycles > least + 24)
            fail_msg("%s took %ld cycles, not %ld", statements[i / 2], cycles, least);
    }
    assert_string_equal(saved_notes(), "");
}

TEST(a_cost_follows_the_work)
{
    static const struct cost_row rows[] = {
        {"memcpy(a, b, n)", {1000, 10000}},
        {"memmove(a + 1, a, n)", {1000, 10000}},
        {"filler(a, 0, n)", {1000, 10000}},
        {"sink = memcmp(a, b, n)", {1000, 10000}},
        {"sink = memcmp(a, number, n)", {0, 0}},
        {"sink = strlen(a)", {4000, 40000}},
        {"sink = strcmp(a, b)", {4000, 40000}},
        {"sink = strcmp(a, number)", {0, 0}},
        {"strcpy(a, b)", {4000, 40000}},
        {"sink = !strchr(a, 'z')", {4000, 40000}},
        {"sink = !strtok(a, \",\")", {4000, 40000}},
        {"sink = snprintf(a, sizeof a, \"%.*s\", (int)n, b)", {80100, 800100}},
        {"sink = sscanf(a, \"%c\", b)", {4300, 40300}},
        {"sink = strtol(number, &end, 10)", {32016, 320016}},
        {"sink = strtod(number, NULL) > 0", {160080, 1600080}},
        {"end = calloc(n, 1)", {1040, 10040}},
        {"end = strdup(a)", {4040, 40040}},
    };
    check_costs("", rows, COUNT_OF(rows));
    check_costs("-O2 -D_FORTIFY_SOURCE=2", rows, COUNT_OF(rows));
}

TEST(what_a_compiler_would_do_in_place_costs_the_same)
{
    static const struct cost_row rows[] = {
        {"large[0] = large[1]", {1000, 1000}},
        {"memcpy(a, b, 4000)", {1000, 1000}},
        {"memset(a, 0, 4000)", {1000, 1000}},
        {"small[0] = small[1]", {50, 50}},
        {"x = sqrt(x)", {24, 24}},
    };
    check_costs("", rows, COUNT_OF(rows));
    assert_string_equal(simulate_program("node a program=p.c cflags=-w\n",
                                         "#ifdef __clang__\n#define sqrt(x) 3\n#endif\n"
                                         "double root = sqrt(9);\n"
                                         "void vpmt_main(void) { printf(\"%g\", root); }")
                            .output,
                        "a: 3\n");
}

TEST(mathematics_costs_by_the_function_and_the_type)
{
    static const struct cost_row rows[] = {
        {"x = pow(x, 0.3)", {120, 120}},
        {"x = powf(x, 0.3F)", {60, 60}},
        {"x = powl(x, 0.3L)", {240, 240}},
        {"x = erf(x)", {96, 96}},
        {"x = creal(cexp(x))", {240, 240}},
        {"sink = ((__int128)sink << 70) / (__int128)(n + 1)", {48, 48}},
    };
    check_costs("", rows, COUNT_OF(rows));
}

TEST(sorting_costs_its_comparisons_and_scales_with_the_processor)
{
    write_program("p.c", "char words[1024][4]; void vpmt_main(void) {\n"
                         "  qsort(words, 1024, 4, (int (*)(const void *, const void *))strcmp); }");
    const struct sim_options none = {0};
    const int64_t usual = simulate_with("node a program=p.c\n", none).end_ns;
    /* Sorting what is in order takes between n and n log n comparisons, of 8 cycles each. */
    assert_in_range(usual / NS_PER_CYCLE - 1024 * 10 * 9, 1023 * 8, 2 * 1024 * 10 * 8);
    assert_int_equal(simulate_with("node a program=p.c cpu=10MHz\n", none).end_ns, 10 * usual);
}

TEST(the_notes_name_only_the_uncosted_calls_that_were_made)
{
    write_program("p.c",
                  "#include <locale.h>\nvolatile int sink; void vpmt_main(void) {\n"
                  "  if (vpmt_param(\"odd\", 0)) sink = getpid() + !setlocale(LC_ALL, NULL);\n"
                  "  if (vpmt_param(\"never\", 0)) sink = getppid(); }");
    simulate_with("node a program=p.c\nnode b program=p.c odd=1\n", (struct sim_options){0});
    assert_contains(saved_notes(), "could not be costed, and took no simulated time: ");
    assert_contains(saved_notes(), "getpid");
    assert_contains(saved_notes(), "not on one node: setlocale.");
    assert_null(strstr(saved_notes(), "getppid"));
    simulate_with("node a program=p.c\n", (struct sim_options){0});
    assert_int_equal(access("memory/vpmt-notes.txt", F_OK), -1);
}

TEST(a_library_without_block_counting_is_named)
{
    write_text("filter.c",
               "#include <stdlib.h>\n#include <time.h>\nint unused(void) { return 1; }\n"
               "int spare(void) { return 2; }\n"
               "long filter(char *block) { struct timespec t = {2, 0};\n"
               "  free(realloc(block, 999)); nanosleep(&t, NULL); return time(NULL); }\n");
    run_expecting(
        0, "sh", "-c",
        "cc -fPIC -c filter.c && ar rcs libplain.a filter.o && "
        "cc -shared filter.o -o libshared.so && "
        "cc -fPIC -fsanitize-coverage=trace-pc -c filter.c && ar rcs libhooked.a filter.o");
    write_program("p.c", "long filter(char *); int spare(void); int (*table[])(void) = {spare};\n"
                         "void vpmt_main(void) { printf(\"%ld\", filter(malloc(9))); }");
    static const char *const nets[] = {"node a program=p.c cflags=\"-L. -lplain\"\n",
                                       "node a program=p.c cflags=./libshared.so\n",
                                       "node a program=p.c cflags=\"-L. -lhooked\"\n"};
    for (size_t i = 0; i < COUNT_OF(nets); i++) {
        assert_string_equal(simulate_with(nets[i], (struct sim_options){0}).output, "a: 2\n");
        if (strstr(nets[i], "hooked"))
            assert_string_equal(saved_notes(), "");
        else
            assert_contains(saved_notes(),
                            strstr(nets[i], "shared") ? "time: filter. " : "time: filter, spare. ");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cost_follows_the_work),
        cmocka_unit_test(what_a_compiler_would_do_in_place_costs_the_same),
        cmocka_unit_test(mathematics_costs_by_the_function_and_the_type),
        cmocka_unit_test(sorting_costs_its_comparisons_and_scales_with_the_processor),
        cmocka_unit_test(the_notes_name_only_the_uncosted_calls_that_were_made),
        cmocka_unit_test(a_library_without_block_counting_is_named),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
