/* Points a loaded program's calls of library functions at replacements and stubs. */
#ifndef SIM_NATIVE_IMPORTS_H
#define SIM_NATIVE_IMPORTS_H

#include "base/names.h"
#include "sim/native/program.h"

struct import {
    void *function;    /* what the program calls now */
    struct stub *stub; /* or NULL */
    bool is_costed;
};

/* Of one program. Name number n is item n - 1. */
struct imports {
    struct names names;
    ARRAY(struct import) list;
    bool spawns;              /* it calls vpmt_spawn() */
    bool chooses;             /* it calls vpmt_alt() */
    bool sleeps, reads_clock; /* vpmt_sleep() and vpmt_time() */
};

/* For all its images, and for the libraries that came with it. Free them even after a failure. */
bool imports_bind(struct imports *imports, const struct program *program, struct error *error);
void imports_free(struct imports *imports);

/* Adds the functions that have no cost, if they were called or have no stub to tell. */
void imports_name_uncosted(const struct imports *imports, struct names *names);

#endif
