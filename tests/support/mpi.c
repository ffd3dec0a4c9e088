#include "tests/support/test.h"

#include "base/array.h"
#include "base/process.h"
#include "base/text.h"
#include "tests/support/background.h"
#include "tests/support/mpi.h"

enum { MOST_WORDS = 32 };

const struct mpi mpis[2] = {
    {"openmpi", "mpicc.openmpi", "mpicxx.openmpi", "mpif90.openmpi", {"mpirun.openmpi"}},
    {"mpich",
     "mpicc.mpich",
     "mpicxx.mpich",
     "mpif90.mpich",
     {"mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"}},
};

static size_t append(const char **words, size_t count, const char *const *more)
{
    for (; *more; more++) {
        assert_true(count + 1 < MOST_WORDS);
        words[count++] = *more;
    }
    return count;
}

int mpi_run_list(const struct mpi *mpi, const char *ranks, const char *const *command)
{
    const char *words[MOST_WORDS] = {0};
    const size_t count = append(words, 0, mpi->launcher);
    append(words, append(words, count, (const char *[]){"-n", ranks, NULL}), command);
    return process_wait(start_logged(words, "job.log"));
}

int mpi_record_list(const struct mpi *mpi, const char *ranks, const char *const *command)
{
    const char *words[MOST_WORDS] = {0};
    append(words, append(words, 0, (const char *[]){"vpmt-mpi", "-ologs", "--reserve=256K", NULL}),
           command);
    run_expecting(0, "rm", "-rf", "logs", "run.vpmt");
    const int exit_code = mpi_run_list(mpi, ranks, words);
    process_wait(start_logged((const char *[]){"vpmt-collect", "-q", "logs", NULL}, "collect.log"));
    return exit_code;
}

int mpi_scratch_enter(void **state)
{
    static const char *const settings[][2] = {
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
        {"OMPI_MCA_oob_tcp_if_include", "lo"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"OMPI_MCA_hwloc_base_binding_policy", "none"},
        {"OMPI_MCA_mpi_yield_when_idle", "1"},
        {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
        {"UCX_TLS", "self,sm"},
        {"HWLOC_COMPONENTS", "-gl"}, /* or it looks for X displays */
        {"MPIEXEC_TIMEOUT", "600"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], true);
    return scratch_enter(state);
}

void mpi_compile(const char *source, const char *program)
{
    char *headers = string_printf("-I%s/include", getenv("VPMT_BUILD"));
    char *libraries = string_printf("-L%s/lib", getenv("VPMT_BUILD"));
    run_expecting(0, "mpicc", "-g", "-pthread", headers, source_path(source), libraries,
                  "-lvpmt-node", "-o", program);
    free(headers);
    free(libraries);
}

double figure_after(const char *json, const char *start, const char *key)
{
    assert_contains(json, start);
    return json_figure(strstr(json, start), key);
}

void assert_with_place(const char *source, const char *text, const char *before,
                       const char *comment, const char *after)
{
    assert_contains(text,
                    phrase("%s%s%s", before, place_of(source_path(source), comment), after).text);
}
