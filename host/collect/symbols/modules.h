/* Names the addresses of a process, in its executable and its shared libraries. */
#ifndef HOST_COLLECT_SYMBOLS_MODULES_H
#define HOST_COLLECT_SYMBOLS_MODULES_H

#include "base/text.h"
#include "host/collect/region/places.h"
#include "host/collect/symbols/resolver.h"

enum module_role {
    MODULE_OF_PROGRAM,
    MODULE_OF_SYSTEM, /* libc, libm, the loader, and the runtimes of C++, Fortran and OpenMP */
    MODULE_OF_MPI,    /* with its bindings, plug-ins and transports */
    MODULE_OF_VPMT,
};

struct module {
    const char *path; /* NULL if the file is gone or has changed, since it would mislead */
    const char *name;
    enum module_role role;
    bool is_known;
};

/* Set the resolver's `warnings`, and leave the rest as zeros. Running out of memory sets
 * `texts.failed`. */
struct modules {
    struct resolver resolver;
    struct names texts, keys;
    ARRAY(struct module) items; /* by key, less 1 */
};

/* The one whose struct vpmt_module lies at that offset, which is checked. */
struct module modules_read(struct modules *modules, const struct region *region, uint64_t offset);

/* MPI's C++ bindings are compiled into the program. */
bool frame_is_of_bindings(const struct stack_frame *frame);

/* "file.c:12", or else the function, or else "module+0x1a2c". */
struct phrase modules_place(struct modules *modules, struct module module, uint32_t address);

/* The stack that has the frames at that address inside the caller. With `by_function`, an address
 * that has no name goes by that at which its function begins. */
uint32_t modules_add_frames(struct modules *modules, struct places *places, struct module module,
                            uint32_t address, bool by_function, uint32_t caller);

void modules_free(struct modules *modules);

#endif
