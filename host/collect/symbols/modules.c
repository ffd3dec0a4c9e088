#include "host/collect/symbols/modules.h"

#include "base/file.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <vpmt/rank.h>

static enum module_role find_role(const char *name)
{
    static const char *const patterns[] = {
        [MODULE_OF_SYSTEM] =
            "@(lib@(c|m|pthread|rt|dl|gcc_s|stdc++|c++?(abi)|gfortran|?(g|i)omp?(5))"
            "|ld-linux*|linux-vdso)@(.so|-[0-9])*",
        [MODULE_OF_MPI] = "@(libmpi?(_mpifh|_usempi*|_cxx|cxx|fort|ch*)|libopen-@(pal|rte)|libpmix"
                          "|?(lib)mca_*|libompitrace|libuc[mpst]|libuct_*|libfabric|libpsm2).so*",
        [MODULE_OF_VPMT] = "libvpmt-*",
    };
    for (size_t role = MODULE_OF_SYSTEM; role < COUNT_OF(patterns); role++)
        if (fnmatch(patterns[role], name, FNM_EXTMATCH) == 0)
            return (enum module_role)role;
    return MODULE_OF_PROGRAM;
}

/* The kernel's own library has a name and no file. */
static struct module compare_with_file(struct modules *modules, const char *path,
                                       struct vpmt_module logged)
{
    char real[PATH_MAX];
    struct stat status;
    const bool is_same = *path == '/' && realpath(path, real) && stat(real, &status) == 0 &&
                         S_ISREG(status.st_mode) && (uint32_t)status.st_size == logged.size &&
                         (uint32_t)status.st_mtime == logged.modified;
    const char *kept = names_keep(&modules->texts, is_same ? real : path);
    const enum module_role role = find_role(path_name(kept));
    if (!is_same && *path == '/' && role == MODULE_OF_PROGRAM)
        warn(modules->resolver.warnings,
             "%s is gone or has changed since the run, so its calls have no lines", path);
    return (struct module){is_same ? kept : NULL, path_name(kept), role, true};
}

struct module modules_read(struct modules *modules, const struct region *region, uint64_t offset)
{
    const struct module unknown = {.name = ""};
    struct vpmt_module logged;
    const size_t room = region->header.config.size - sizeof logged;
    if (offset == 0 || offset >= room)
        return unknown;
    memcpy(&logged, region->bytes + offset, sizeof logged);
    const char *stored = (const char *)region->bytes + offset + sizeof logged;
    const size_t length = strnlen(stored, MIN(room - offset, PATH_MAX));
    if (length == 0 || length == MIN(room - offset, PATH_MAX))
        return unknown;
    char key[PATH_MAX + 20];
    const int start =
        snprintf(key, sizeof key, "%" PRIx32 " %" PRIx32 " ", logged.size, logged.modified);
    snprintf(key + start, sizeof key - (size_t)start, "%.*s", (int)length, stored);
    const uint32_t number = names_add(&modules->keys, key);
    if (number > modules->items.count &&
        !array_push(&modules->items, compare_with_file(modules, key + start, logged)))
        modules->keys.failed = true;
    modules->texts.failed |= modules->keys.failed;
    return modules->texts.failed ? unknown : modules->items.items[number - 1];
}

static struct source_frames find_frames(struct modules *modules, struct module module,
                                        uint32_t address)
{
    return module.path ? resolver_find_frames(&modules->resolver, module.path, address)
                       : (struct source_frames){0};
}

static struct phrase word_address(struct module module, uint32_t address)
{
    return module.is_known ? phrase("%s+0x%" PRIx32, module.name, address) : phrase("%s", "");
}

bool frame_is_of_bindings(const struct stack_frame *frame)
{
    return text_starts_with(frame->function, "MPI::") ||
           text_starts_with(frame->function, "PMPI::");
}

struct phrase modules_place(struct modules *modules, struct module module, uint32_t address)
{
    const char *line =
        module.path ? resolver_find(&modules->resolver, module.path, address).text : "";
    const struct source_frames found = find_frames(modules, module, address);
    for (size_t i = 1; i < found.count; i++)
        if (frame_is_of_bindings(&found.items[i].frame))
            return phrase("%s:%" PRIu32, found.items[i - 1].frame.file,
                          found.items[i - 1].frame.line);
    if (*line)
        return phrase("%s", line);
    return found.count ? phrase("%s", found.items->frame.function) : word_address(module, address);
}

uint32_t modules_add_frames(struct modules *modules, struct places *places, struct module module,
                            uint32_t address, bool by_function, uint32_t caller)
{
    const char *symbol = module.role == MODULE_OF_SYSTEM && module.path
                             ? resolver_find_symbol(&modules->resolver, module.path, address)
                             : "";
    if (*symbol) /* such as "close", where the source has "__GI___close" */
        return places_add(places, (struct stack_frame){FRAME_CALLED, .function = symbol}, caller);
    const struct source_frames found = find_frames(modules, module, address);
    if (found.count == 0) {
        struct unwind_table *table = by_function && module.path
                                         ? resolver_unwind_table(&modules->resolver, module.path)
                                         : NULL;
        address = table ? (uint32_t)unwind_function_start(table, address) : address;
        const struct phrase text =
            module.is_known ? word_address(module, address) : phrase("%s", "(code in no file)");
        return places_add(places, (struct stack_frame){FRAME_ADDRESS, .function = text.text},
                          caller);
    }
    for (const struct source_frame *each = found.items; each < found.items + found.count; each++)
        caller = places_add(places, each->frame, caller);
    return caller;
}

void modules_free(struct modules *modules)
{
    resolver_free(&modules->resolver);
    names_free(&modules->texts);
    names_free(&modules->keys);
    free(modules->items.items);
}
