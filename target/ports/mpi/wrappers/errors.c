#include "errors.h"

#include "../log/endings.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static MPI_Errhandler own_handlers[VPMT_FILE + 1];
static THREAD_LOCAL bool is_ignoring;

void errors_ignore(bool are_ignored)
{
    is_ignoring = are_ignored;
}

#define CLASS(name)                                                                                \
    {                                                                                              \
        MPI_ERR_##name, "MPI_ERR_" #name                                                           \
    }

static const char *name_of_class(int code)
{
    static const struct {
        int number;
        const char *name;
    } classes[] = {
        /* clang-format off */
        CLASS(ACCESS), CLASS(AMODE), CLASS(ARG), CLASS(ASSERT), CLASS(BAD_FILE), CLASS(BASE),
        CLASS(BUFFER), CLASS(COMM), CLASS(CONVERSION), CLASS(COUNT), CLASS(DIMS), CLASS(DISP),
        CLASS(DUP_DATAREP), CLASS(FILE), CLASS(FILE_EXISTS), CLASS(FILE_IN_USE), CLASS(GROUP),
        CLASS(INFO), CLASS(INFO_KEY), CLASS(INFO_NOKEY), CLASS(INFO_VALUE), CLASS(INTERN),
        CLASS(IN_STATUS), CLASS(IO), CLASS(KEYVAL), CLASS(LOCKTYPE), CLASS(NAME), CLASS(NOT_SAME),
        CLASS(NO_MEM), CLASS(NO_SPACE), CLASS(NO_SUCH_FILE), CLASS(OP), CLASS(OTHER),
        CLASS(PENDING), CLASS(PORT), CLASS(QUOTA), CLASS(RANK), CLASS(READ_ONLY), CLASS(REQUEST),
        CLASS(RMA_ATTACH), CLASS(RMA_CONFLICT), CLASS(RMA_FLAVOR), CLASS(RMA_RANGE),
        CLASS(RMA_SHARED), CLASS(RMA_SYNC), CLASS(ROOT), CLASS(SERVICE), CLASS(SIZE), CLASS(SPAWN),
        CLASS(TAG), CLASS(TOPOLOGY), CLASS(TRUNCATE), CLASS(TYPE), CLASS(UNKNOWN),
        CLASS(UNSUPPORTED_DATAREP), CLASS(UNSUPPORTED_OPERATION), CLASS(WIN),
        /* clang-format on */
    };
    PMPI_Error_class(code, &code);
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (classes[i].number == code)
            return classes[i].name;
    return "an error of another class";
}

static void note_error(int code, const char *function)
{
    if (!rank_log.is_on)
        return;
    const bool is_inside = own_log && own_log->depth;
    const uint32_t site = is_inside ? own_log->facts->last_site : site_of_stack(false);
    const vpmt_monitor *monitor = rank_log.first->monitor;
    const struct vpmt_site *sites = log_at(rank_log.first, monitor->events.sites);
    char reason[sizeof own_log->facts->ending];
    snprintf(reason, sizeof reason, "%.32s failed with %s",
             is_inside && site ? sites[site - 1].name
             : function        ? function
                               : "an MPI call",
             name_of_class(code));
    endings_note(reason, site);
}

#ifdef OPEN_MPI
/* It gives a handler the name of the function, and its own handler can be called with that. */
static void fail(const char *kind, void *object, int *code, va_list arguments)
{
    const char *function = va_arg(arguments, const char *);
    note_error(*code, function);
    char name[64];
    snprintf(name, sizeof name, "ompi_mpi_errors_are_fatal_%s_handler", kind);
    void (*handler)(void *, int *, ...) = (void (*)(void *, int *, ...))dlsym(RTLD_DEFAULT, name);
    if (handler)
        handler(object, code, function, NULL);
}
#else
/* MPICH's text for an error has the call that failed. */
static void fail(const char *kind, void *object, int *code, va_list arguments)
{
    (void)kind, (void)object, (void)arguments;
    char text[MPI_MAX_ERROR_STRING] = "";
    PMPI_Error_string(*code, text, &(int){0});
    char *function = strstr(text, ": MPI_");
    if (function)
        function = strtok_r(function, ": (", &(char *){NULL});
    note_error(*code, function);
}
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): these are names and types */
#define HANDLE_ERRORS(Type, kind, number, short_name)                                              \
    static void fail_on_##kind(MPI_##Type *object, int *code, ...)                                 \
    {                                                                                              \
        if (is_ignoring)                                                                           \
            return;                                                                                \
        va_list arguments;                                                                         \
        va_start(arguments, code);                                                                 \
        fail(short_name, object, code, arguments);                                                 \
        va_end(arguments);                                                                         \
        PMPI_##Type##_set_errhandler(*object, MPI_ERRORS_ARE_FATAL);                               \
        PMPI_##Type##_call_errhandler(*object, *code);                                             \
    }                                                                                              \
    void errors_hide_on_##kind(MPI_##Type object, MPI_Errhandler *handler)                         \
    {                                                                                              \
        if (!own_handlers[number] || *handler != own_handlers[number])                             \
            return;                                                                                \
        PMPI_Errhandler_free(handler); /* MPI counts the references to each */                     \
        PMPI_##Type##_set_errhandler(object, MPI_ERRORS_ARE_FATAL);                                \
        PMPI_##Type##_get_errhandler(object, handler);                                             \
        PMPI_##Type##_set_errhandler(object, own_handlers[number]);                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

HANDLE_ERRORS(Comm, communicator, VPMT_COMMUNICATOR, "comm")
HANDLE_ERRORS(Win, window, VPMT_WINDOW, "win")
HANDLE_ERRORS(File, file, VPMT_FILE, "file")

MPI_Errhandler errors_replace(enum vpmt_communicator_kind kind, MPI_Errhandler handler)
{
    return handler == MPI_ERRORS_ARE_FATAL && own_handlers[kind] ? own_handlers[kind] : handler;
}

static void watch_communicator(MPI_Comm comm)
{
    MPI_Errhandler present;
    PMPI_Comm_get_errhandler(comm, &present);
    PMPI_Comm_set_errhandler(comm, errors_replace(VPMT_COMMUNICATOR, present));
    PMPI_Errhandler_free(&present);
}

void errors_watch(void)
{
    PMPI_Comm_create_errhandler(fail_on_communicator, &own_handlers[VPMT_COMMUNICATOR]);
    PMPI_Win_create_errhandler(fail_on_window, &own_handlers[VPMT_WINDOW]);
    PMPI_File_create_errhandler(fail_on_file, &own_handlers[VPMT_FILE]);
    watch_communicator(MPI_COMM_WORLD);
    watch_communicator(MPI_COMM_SELF);
}

void errors_watch_window(MPI_Win window)
{
    PMPI_Win_set_errhandler(window, errors_replace(VPMT_WINDOW, MPI_ERRORS_ARE_FATAL));
}
