#include "owners.h"

#include "../log/sites.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fnmatch.h>
#include <string.h>

enum { MOST_FRAMES = 12, CACHED = 127, OWNER_BITS = 7 };

static const struct link_map *allocator;

static enum owner owner_by_name(const struct link_map *module)
{
    static const struct {
        const char *pattern;
        enum owner owner;
    } known[] = {
        {"lib?(std)c++.so*", OWNER_CXX},
        {"lib@(omp|gomp|iomp|nvomp|craymp|xlsmp)?(5)[.-]*", OWNER_OPENMP},
        {"libtbb[.-]*", OWNER_OTHER_POOL},
        {"lib@(open-pal|open-rte|pmix|pmi|pmi2|event*|hwloc|uc[cmpst]*|fabric|psm*|ibverbs|rdmacm|"
         "cuda|c|pthread|gcc_s).so*",
         OWNER_SYSTEM},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (fnmatch(known[i].pattern, basename(module->l_name), FNM_EXTMATCH) == 0)
            return known[i].owner;
    return module_kind(module) == MODULE_OF_PROGRAM && (module != allocator || !*module->l_name)
               ? OWNER_PROGRAM
               : OWNER_SYSTEM;
}

/* An executable that only takes a function's address seems to have it too, but as undefined. */
static bool defines_malloc(const struct link_map *module)
{
    void *handle = dlopen(*module->l_name ? module->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    const void *found = handle ? dlsym(handle, "malloc") : NULL;
    const ElfW(Sym) *symbol = NULL;
    Dl_info info;
    if (handle)
        dlclose(handle);
    return found && module_at(found) == module &&
           dladdr1(found, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

void owners_prepare(void)
{
    allocator = _r_debug.r_map;
    while (allocator && !defines_malloc(allocator))
        allocator = allocator->l_next;
    dlerror(); /* the program must not find ours */
}

/* Each entry is a module's address, with its owner in the low bits. */
static enum owner owner_of_module(const struct link_map *module)
{
    static atomic_uintptr_t cache[CACHED];
    if (!module)
        return OWNER_PROGRAM;
    atomic_uintptr_t *entry = &cache[(uintptr_t)module % CACHED];
    uintptr_t found = *entry;
    if ((found & ~(uintptr_t)OWNER_BITS) != (uintptr_t)module)
        *entry = found = (uintptr_t)module | owner_by_name(module);
    return (enum owner)(found & OWNER_BITS);
}

enum owner owner_of(const void *address)
{
    return owner_of_module(module_at(address));
}

enum owner owner_of_lock(const void *address)
{
    const struct link_map *module = module_at(address);
    return module == allocator ? OWNER_SYSTEM : owner_of_module(module);
}

const void *owners_if_program(const void *address)
{
    return address && owner_of(address) == OWNER_PROGRAM ? address : NULL;
}

const void *owners_find_program(void)
{
    void *frames[MOST_FRAMES];
    const int count = backtrace(frames, MOST_FRAMES);
    for (int i = 0; i < count; i++)
        if (owner_of(frames[i]) == OWNER_PROGRAM)
            return frames[i];
    return NULL;
}
