/* libvpmt-node.a: the part of <vpmt/node.h> that an MPI program can use. It needs no MPI, and does
 * nothing unless the program runs under vpmt-mpi. */
#include "checks.h"
#include "notes.h"

#include <dlfcn.h>
#include <vpmt/node.h>

static note_function *note;
static const struct checks *checks;

__attribute__((constructor)) static void find_library(void)
{
    note_function *(*ask)(void) = (note_function * (*)(void)) dlsym(RTLD_DEFAULT, "vpmt_mpi_notes");
    note = ask ? ask() : NULL;
    checks = dlsym(RTLD_DEFAULT, CHECKS_SYMBOL);
    dlerror(); /* the program must not find ours */
}

void vpmt_phase_at(const char *name, const char *file, unsigned line)
{
    if (note)
        note(VPMT_EVENT_PHASE, name, file, line, 0);
}

void vpmt_mark_at(const char *name, const char *file, unsigned line)
{
    if (note)
        note(VPMT_EVENT_MARK, name, file, line, 0);
}

void vpmt_counter(const char *name, long value)
{
    if (note)
        note(VPMT_EVENT_COUNTER, name, NULL, 0, value);
}

void vpmt_pass_at(struct vpmt_point *point)
{
    if (checks && checks->pass)
        checks->pass(point);
}

void vpmt_expect_at(const long *peers, size_t count, const char *file, unsigned line)
{
    if (checks && checks->expect)
        checks->expect(peers, count, file, line);
}
