#include "sites.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FRAMES = 64, MOST_BINDING_WORDS = 512 };

static struct map modules; /* it holds 1 more than its values */
static const struct link_map *mpi_module;

const struct link_map *module_at(const void *address)
{
#if __GLIBC_PREREQ(2, 35) /* it takes no lock, which a thread in dlopen() might hold for long */
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
#else
    Dl_info info;
    void *module;
    return dladdr1(address, &info, &module, RTLD_DL_LINKMAP) ? module : NULL;
#endif
}

void sites_know_mpi(const void *address)
{
    mpi_module = module_at(address);
}

enum module_kind module_kind(const struct link_map *module)
{
    static const struct {
        const char *pattern;
        enum module_kind kind;
    } known[] = {
        {"libmpi_@(mpifh|usempi*|cxx).so*", MODULE_OF_BINDING},
        {"libmpi?(ch)@(fort|cxx).so*", MODULE_OF_BINDING},
        {"@(?(lib)mca_*|lib@(open-pal|open-rte|pmix|pmi?(2)).so*)", MODULE_OF_MPI},
        {"libvpmt-mpi*", MODULE_OF_VPMT},
    };
    for (size_t i = 0; module && i < sizeof known / sizeof *known; i++)
        if (fnmatch(known[i].pattern, basename(module->l_name), FNM_EXTMATCH) == 0)
            return known[i].kind;
    return module && module == mpi_module ? MODULE_OF_MPI : MODULE_OF_PROGRAM;
}

uint32_t module_keep(const struct link_map *module)
{
    const uint64_t key = map_key((uintptr_t)module, module->l_addr);
    const uintptr_t known = map_get(&modules, key);
    if (known)
        return (uint32_t)known - 1;
    struct {
        struct vpmt_module file;
        char path[PATH_MAX];
    } kept;
    struct stat status;
    uint32_t offset = 0;
    if (realpath(*module->l_name ? module->l_name : "/proc/self/exe", kept.path) &&
        stat(kept.path, &status) == 0) {
        kept.file = (struct vpmt_module){(uint32_t)status.st_size, (uint32_t)status.st_mtime};
        offset =
            log_keep(rank_log.first, &kept, (uint32_t)(sizeof kept.file + strlen(kept.path) + 1));
    }
    map_set(&modules, key, (uintptr_t)offset + 1);
    return offset;
}

static uint32_t add_site(const char *name, const struct link_map *module, const char *address)
{
    vpmt_monitor *monitor = rank_log.first->monitor;
    const uint32_t offset = module ? module_keep(module) : 0;
    if (!offset)
        return vpmt_monitor_site(monitor, name, (const char[]){VPMT_MODULE_SIGN, '\0'}, 0);
    char file[16];
    snprintf(file, sizeof file, "%c%u", VPMT_MODULE_SIGN, offset);
    return vpmt_monitor_site(monitor, name, file, (uint32_t)((uintptr_t)address - module->l_addr));
}

uint32_t site_of_name(const char *name)
{
    log_lock();
    const uint32_t site = add_site(name, NULL, NULL);
    log_unlock();
    return site;
}

static struct vpmt_total *find_total(const struct thread_log *log, const char *name)
{
    static struct vpmt_total uncounted;
    struct vpmt_total *totals = log_at(log, log->facts->totals.offset);
    for (uint32_t i = 0; i < log->facts->totals.count; i++)
        if (strncmp(totals[i].name, name, sizeof totals->name) == 0)
            return &totals[i];
    struct vpmt_total *total =
        log_extend(log, &log->facts->totals, log->most_totals, sizeof *total);
    if (total)
        memcpy(total->name, name, strnlen(name, sizeof total->name));
    return total ? total : &uncounted;
}

static uint64_t key_of(const char *name, const void *return_address)
{
    return (uintptr_t)return_address + ((uint64_t)(uintptr_t)name << 32);
}

static struct caller *look_up(const struct thread_log *log, const char *name,
                              const void *return_address)
{
    return (void *)map_get(&log->callers, key_of(name, return_address));
}

static struct caller *add_caller(struct thread_log *log, const char *name,
                                 const char *return_address)
{
    struct caller *caller = calloc(1, sizeof *caller);
    if (!caller || !map_set(&log->callers, key_of(name, return_address), (uintptr_t)caller)) {
        free(caller);
        return NULL;
    }
    const struct link_map *module = module_at(return_address);
    const enum module_kind kind = module_kind(module);
    caller->return_address = return_address;
    caller->is_binding = kind == MODULE_OF_BINDING;
    if (kind == MODULE_OF_PROGRAM) {
        log_lock();
        caller->site = add_site(name, module, return_address - 1);
        log_unlock();
        if (log->number && strncmp(name, "MPI_", 4) == 0)
            rank_log.first->facts->is_funneled = false;
        caller->name_hash = (uint32_t)map_key_of_text(0, name);
        caller->total = find_total(log, name);
    }
    return caller;
}

/* The return address of the first frame from there on that is the program's, or NULL. */
static const char *find_program(void *const *frames, int count)
{
    for (int i = 0; i < count; i++)
        if (module_kind(module_at(frames[i])) == MODULE_OF_PROGRAM)
            return frames[i];
    return NULL;
}

/* Unwinding is slow, but a binding's frame seldom changes in size. So this notes where the return
 * address lay, and the next call looks there first. */
static SLOW struct caller *find_caller(struct thread_log *log, const char *name,
                                       const char *return_address, const void *const *frame)
{
    const int saved_errno = errno;
    struct caller *caller = look_up(log, name, return_address);
    caller = caller ? caller : add_caller(log, name, return_address);
    if (caller && caller->is_binding) {
        void *frames[MOST_FRAMES / 4];
        return_address = find_program(frames, backtrace(frames, sizeof frames / sizeof *frames));
        size_t words = 0;
        while (words < MOST_BINDING_WORDS && frame[words] != return_address)
            words++;
        caller->words_to_return = words;
        caller = look_up(log, name, return_address);
        caller = caller ? caller : add_caller(log, name, return_address);
    }
    errno = saved_errno;
    return caller && caller->total ? caller : NULL;
}

struct caller *site_of_call(struct thread_log *log, const char *name, const void *return_address,
                            const void *frame)
{
    const void *const *words = frame;
    struct caller *caller = look_up(log, name, return_address);
    if (caller && unlikely(!caller->total)) {
        if (!caller->is_binding)
            return NULL;
        caller = look_up(log, name, words[caller->words_to_return]);
    }
    return caller && caller->total ? caller : find_caller(log, name, return_address, words);
}

uint32_t site_of_stack(bool is_in_handler)
{
    void *frames[MOST_FRAMES];
    const int count = backtrace(frames, MOST_FRAMES);
    int first = 0;
    while (first < count && module_kind(module_at(frames[first])) == MODULE_OF_VPMT)
        first++;
    /* After a handler's frames come the kernel's, the instruction itself, and return addresses. */
    const int faulted = is_in_handler ? ++first : -1;
    for (int i = first; i < count; i++)
        first = module_kind(module_at(frames[i])) == MODULE_OF_MPI ? i : first;
    const char *address = find_program(frames + first, count - first);
    return address ? add_site(NULL, module_at(address),
                              address - (faulted < 0 || address != frames[faulted]))
                   : 0;
}

void sites_prepare(void)
{
    void *frame;
    backtrace(&frame, 1); /* its first call loads a library */
    log_lock();
    module_keep(_r_debug.r_map);
    log_unlock();
}
