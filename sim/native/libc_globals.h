/* What the C library keeps in registers and public variables, so that it must be swapped between
 * nodes: the rounding mode and its flags, and getopt's position. */
#ifndef SIM_NATIVE_LIBC_GLOBALS_H
#define SIM_NATIVE_LIBC_GLOBALS_H

#include <fenv.h>
#include <unistd.h>

/* Swapping takes time, so it is done only if a program uses one of these. */
#define LIBC_GLOBALS_USERS                                                                         \
    "fesetround fesetenv feupdateenv feholdexcept feenableexcept fetestexcept getopt getopt_long " \
    "getopt_long_only __posix_getopt"

struct libc_globals {
    fenv_t floating_point;
    char *optarg;
    int optind, opterr, optopt;
};

static inline void libc_globals_save(struct libc_globals *globals)
{
    *globals = (struct libc_globals){
        .optarg = optarg, .optind = optind, .opterr = opterr, .optopt = optopt};
    fegetenv(&globals->floating_point);
}

static inline void libc_globals_load(const struct libc_globals *globals)
{
    fesetenv(&globals->floating_point);
    optarg = globals->optarg;
    optind = globals->optind;
    opterr = globals->opterr;
    optopt = globals->optopt;
}

#endif
