/* One command records a program in any language, under either MPI, and misses none of its calls. */
#include "tests/support/test.h"

#include "base/text.h"
#include "tests/support/mpi.h"

#include <ctype.h>
#include <fnmatch.h>

#define PROGRAMS "tests/e2e/programs/mpi/"

static double count_of(const char *json, const char *function)
{
    return figure_after(json, phrase("{\"name\": \"%s\"", function).text, "count");
}

static void assert_sums_were_recorded(int exit_code)
{
    assert_int_equal(exit_code, 0);
    assert_string_equal(read_text("job.log"), "the sum is 42\n");
    const char *json =
        unwrapped(run_expecting(0, "vpmt-report", "run.vpmt", "--json", "--fail-on", "faults"));
    assert_near(count_of(json, "MPI_Send"), 10, 0);
    assert_near(count_of(json, "MPI_Allreduce"), 10, 0);
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Both sends pass through one place in a binding. */
static void assert_sends_have_their_lines(const char *source)
{
    run_expecting(0, "vpmt-convert", "run.vpmt", "run.json");
    char *trace = strdup(read_text("run.json"));
    const size_t first = count_in(trace, place_of(source_path(source), "the first send"));
    assert_true(first >= 5);
    assert_int_equal(count_in(trace, place_of(source_path(source), "the second send")), first);
    free(trace);
    run_expecting(0, "rm", "run.json");
}

TEST(each_fortran_binding_is_recorded_with_its_lines)
{
    static const char *const bindings[] = {"-DBINDING=1", "-DBINDING=2", "-DBINDING=3"};
    for_each_mpi (mpi) {
        for (size_t i = 0; i < COUNT_OF(bindings); i++) {
            run_expecting(0, mpi->fortran, "-g", "-w", "-fallow-argument-mismatch", bindings[i],
                          source_path(PROGRAMS "sums.F90"), "-o", "sums");
            assert_sums_were_recorded(mpi_record(mpi, "2", "./sums"));
            assert_sends_have_their_lines(PROGRAMS "sums.F90");
        }
    }
}

TEST(so_is_cxx_even_when_a_script_starts_it)
{
    for_each_mpi (mpi) {
        run_expecting(0, mpi->cxx, "-g", source_path(PROGRAMS "sums.cc"), "-o", "sums");
        assert_sums_were_recorded(mpi_record(mpi, "2", "sh", "-c", "./sums; exit"));
        assert_sends_have_their_lines(PROGRAMS "sums.cc");
    }
}

TEST(so_is_a_program_with_a_sanitizer)
{
    run_expecting(0, mpis->cxx, "-fsanitize=address", source_path(PROGRAMS "sums.cc"), "-o",
                  "sums");
    assert_sums_were_recorded(
        mpi_record(mpis, "2", "env", "LSAN_OPTIONS=detect_leaks=0", "./sums"));
}

TEST(so_is_python)
{
    assert_sums_were_recorded(
        mpi_record(mpis, "2", "/usr/bin/python3", source_path(PROGRAMS "sums.py")));
}

/* As mpi4py does with whichever MPI it was built for. */
TEST(so_is_a_module_that_brings_mpi_with_it)
{
    write_text("host.c", "#include <dlfcn.h>\nint main(int argc, char **argv) {\n"
                         "int (*run)(int, char **) = dlsym(dlopen(argv[1], RTLD_NOW), \"main\");\n"
                         "return run(argc, argv); }\n");
    run_expecting(0, "cc", "host.c", "-o", "host");
    for_each_mpi (mpi) {
        run_expecting(0, mpi->cxx, "-shared", "-fPIC", source_path(PROGRAMS "sums.cc"), "-o",
                      "sums.so");
        assert_sums_were_recorded(mpi_record(mpi, "2", "./host", "./sums.so"));
    }
}

TEST(another_tool_still_sees_the_calls)
{
    write_text("tool.c", "#include <mpi.h>\n#include <unistd.h>\nint MPI_Allreduce(const void *a, "
                         "void *b, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c) {\n"
                         "symlink(\"x\", \"seen\"); return PMPI_Allreduce(a, b, n, t, o, c); }\n");
    run_expecting(0, mpis->c, "-shared", "-fPIC", "tool.c", "-o", "tool.so");
    run_expecting(0, mpis->cxx, source_path(PROGRAMS "sums.cc"), "./tool.so", "-o", "sums");
    assert_sums_were_recorded(mpi_record(mpis, "2", "./sums"));
    run_expecting(0, "test", "-L", "seen");
}

/* By the standard, none of these waits for another process or for a device. */
static bool is_local(const char *name)
{
    static const char *const patterns[] = {
        "@(T|Type|Info|Group|Op|Status|Errhandler|Attr|Keyval|Aint|Add_error|Error)_*",
        "*_@(c2f|f2c|c2f08|f082c|errhandler|attr|keyval|get_name|get_info|get_group)",
        "Get_@(address|count|elements*|library_version|processor_name|version)?(_c)",
        "Comm_@(compare|get_parent|group|rank|size|remote_*|test_inter)",
        "@(Cart_@(coords|get|map|rank|shift)|Cartdim_get|Dims_create|Topo_test)",
        "@(Graph_@(get|map|neighbors*)|Graphdims_get|Dist_graph_neighbors*)",
        "File_get_@(amode|atomicity|byte_offset|position|type_extent*|view)",
        "Win_@(attach|detach|shared_query*|sync)",
        "Session_@(init|get_*)",
        "@(Pack|Unpack|Reduce_local|Register_datarep|Buffer_attach)*",
        "@(Address|Alloc_mem|Free_mem|Finalized|Initialized|Is_thread_main|Query_thread)",
        "@(Grequest_complete|Test_cancelled|Wtick|Wtime)",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

TEST(no_function_of_mpi_h_that_can_block_lacks_a_wrapper)
{
    write_text("empty.c", "#include <mpi.h>\n");
    for_each_mpi (mpi) {
        char *recorder = strdup(run_expecting(
            0, "nm",
            phrase("%s/lib/vpmt/libvpmt-mpi-%s.so", getenv("VPMT_BUILD"), mpi->name).text));
        run_expecting(0, mpi->c, "-E", "-P", "empty.c", "-o", "empty.i");
        size_t count = 0;
        for (const char *at = read_text("empty.i"); (at = strstr(at, " PMPI_"));) {
            at += strlen(" PMPI_");
            int length = 0;
            while (isalnum((unsigned char)at[length]) || at[length] == '_')
                length++;
            const struct phrase name = phrase("%.*s", length, at);
            if (!is_local(name.text) && !strstr(recorder, phrase(" wrap_%s\n", name.text).text) &&
                !strstr(recorder,
                        phrase(" wrap_%s.", name.text).text)) /* as the linker renames some */
                fail_msg("%s has no wrapper for MPI_%s", mpi->name, name.text);
            count += !is_local(name.text);
        }
        assert_true(count > 180);
        free(recorder);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fortran_binding_is_recorded_with_its_lines),
        cmocka_unit_test(so_is_cxx_even_when_a_script_starts_it),
        cmocka_unit_test(so_is_a_program_with_a_sanitizer),
        cmocka_unit_test(so_is_python),
        cmocka_unit_test(so_is_a_module_that_brings_mpi_with_it),
        cmocka_unit_test(another_tool_still_sees_the_calls),
        cmocka_unit_test(no_function_of_mpi_h_that_can_block_lacks_a_wrapper),
    };
    return cmocka_run_group_tests(tests, mpi_scratch_enter, scratch_leave);
}
