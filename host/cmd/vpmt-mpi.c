/* vpmt-mpi: starts one rank of an MPI program with the monitor preloaded. */
#include "base/buffer.h"
#include "base/command.h"
#include "base/file.h"
#include "base/units.h"
#include "host/cmd/counter_names.h"
#include "target/ports/mpi/launch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vpmt/region.h>

#define LIBRARY "lib/vpmt/libvpmt-mpi.so"

/* As execvp() would look for it, so that a mistyped name makes no folder. */
static bool can_be_found(const char *program)
{
    const char *folders = getenv("PATH");
    if (strchr(program, '/') || !folders)
        return !strchr(program, '/') || access(program, X_OK) == 0;
    for (const char *end;; folders = end + 1) {
        end = strchrnul(folders, ':');
        char *path = string_printf("%.*s%s%s", (int)(end - folders), folders,
                                   end > folders ? "/" : "", program);
        const bool is_found = !path || access(path, X_OK) == 0;
        free(path);
        if (is_found || !*end)
            return is_found;
    }
}

/* Takes over the value, which is NULL if making it failed. */
static bool set_variable(const char *name, char *value, struct error *error)
{
    const bool ok = value && setenv(name, value, true) == 0;
    free(value);
    return ok || fail_errno(error, "cannot set %s", name);
}

/* LD_PRELOAD splits at spaces, so a library in such a folder goes by its name alone. */
static bool preload(const char *library, struct error *error)
{
    const char *before = getenv("LD_PRELOAD"), *search = getenv("LD_LIBRARY_PATH");
    const char *name = strchr(library, ' ') ? path_name(library) : library;
    before = before ? before : "";
    search = search ? search : "";
    return (name == library || set_variable("LD_LIBRARY_PATH",
                                            string_printf("%s%s%.*s", search, *search ? ":" : "",
                                                          (int)(name - library), library),
                                            error)) &&
           set_variable("LD_PRELOAD", string_printf("%s%s%s", before, *before ? ":" : "", name),
                        error);
}

/* AddressSanitizer would refuse to start, since its own library no longer comes first. */
static bool allow_sanitizer(struct error *error)
{
    const char *before = getenv("ASAN_OPTIONS");
    return set_variable("ASAN_OPTIONS",
                        string_printf("verify_asan_link_order=0:%s", before ? before : ""), error);
}

struct settings {
    const char *folder, *counters;
    int64_t reserve;
    bool profile;
};

/* What the folder holds is left alone until the program has reached MPI_Init(). */
static bool prepare(const char *program, const struct settings *settings, const char *counters,
                    struct error *error)
{
    const char *folder = settings->folder;
    char *library = path_in_prefix(LIBRARY);
    const bool ok =
        ((library && access(library, R_OK) == 0) ||
         fail(error, "VPMT was built without MPI, so " LIBRARY " is missing; install MPI and build "
                     "VPMT again, with MPICC= if its mpicc is not on the PATH")) &&
        (can_be_found(program) || fail_errno(error, "cannot run %s", program)) &&
        file_make_folder(folder, error) &&
        (access(folder, W_OK | X_OK) == 0 ||
         fail_errno(error, "cannot write in the folder %s", folder)) &&
        set_variable(LAUNCH_FOLDER, realpath(folder, NULL), error) &&
        set_variable(LAUNCH_RESERVE, string_printf("%" PRId64, settings->reserve), error) &&
        set_variable(LAUNCH_PROFILE, strdup(settings->profile ? "1" : "0"), error) &&
        set_variable(LAUNCH_COUNTERS, strdup(counters), error) &&
        set_variable(LAUNCH_PROCESS, string_printf("%ld", (long)getpid()), error) &&
        allow_sanitizer(error) && preload(library, error);
    free(library);
    return ok;
}

static bool takes_next_word(const struct option_row *options, const char *word)
{
    for (const struct option_row *row = options; row->name; row++)
        if (word[1] == '-' ? strcmp(word + 2, row->name) == 0
                           : word[1] && word[1] == row->letter && !word[2])
            return row->kind != OPTION_FLAG;
    return false;
}

/* The words up to the program's name, inclusive. The rest are the program's own. */
static int count_own_words(const struct option_row *options, int argc, char **argv)
{
    int at = 1;
    while (at < argc && argv[at][0] == '-' && strcmp(argv[at], "--") != 0)
        at += 1 + takes_next_word(options, argv[at]);
    at += at < argc && strcmp(argv[at], "--") == 0;
    return at < argc ? at + 1 : argc;
}

int main(int argc, char **argv)
{
    struct settings settings = {.reserve = 64 << 20};
    const struct option_row options[] = {
        {'o', "output", "DIR", OPTION_TEXT, &settings.folder,
         "the folder for the ranks' logs; uncollected ones in it are set aside"},
        {0, "reserve", "SIZE", OPTION_SIZE, &settings.reserve,
         "of each rank's log; 64M by default"},
        {0, "profile", NULL, OPTION_FLAG, &settings.profile,
         "sample where each thread runs, for vpmt-report --profile"},
        {0, "counters", "LIST", OPTION_TEXT, &settings.counters,
         "log these counters of each burst, such as cycles,instructions,page-faults"},
        {0},
    };
    const struct command command = {
        .name = "vpmt-mpi",
        .summary = "Runs one rank of an MPI program, and logs its calls.\n"
                   "The log survives a deadlock, an abort or a kill.",
        .examples = "  mpirun -np 4 vpmt-mpi -o logs ./app input.dat\n"
                    "  vpmt-collect logs -o run.vpmt\n",
        .usage = "-o DIR [OPTION...] PROGRAM [ARGUMENT...]",
        .options = options,
        .min_operands = 1,
        .max_operands = 1,
    };
    const int own_words = count_own_words(options, argc, argv);
    char **program = argv + own_words - 1;
    struct operands operands;
    int exit_code;
    if (!command_parse(&command, own_words, argv, &operands, &exit_code))
        return exit_code;
    if (!settings.folder)
        return command_misused(&command, "name a folder for the logs with -o, before the program");
    const int64_t least = settings.profile ? LAUNCH_LEAST_PROFILE_RESERVE : LAUNCH_LEAST_RESERVE;
    if (settings.reserve < least || settings.reserve > VPMT_MAX_RESERVE)
        return command_misused(&command, "--reserve must be from %s to %s%s",
                               format_size(least).text, format_size(VPMT_MAX_RESERVE).text,
                               settings.profile ? " with --profile" : "");
    struct error error;
    struct counter_list counters = {""};
    if (settings.counters && !counter_names_read(&counters, settings.counters, &error))
        return command_misused(&command, "%s", error.text);
    if (prepare(*program, &settings, counters.text, &error)) {
        execvp(*program, program);
        error_format_errno(&error, "cannot run %s", *program);
    }
    return command_failed(&command, &error);
}
