#include "sim/native/program.h"

#include "base/file.h"
#include "sim/native/object.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SMALL_GLOBALS 4096U

/* Pages that nobody has written stay untouched, and so cost no memory. */
static __attribute__((noinline)) void copy_changed_pages(char *to, const char *from, size_t size)
{
    for (size_t at = 0; at < size; at += SMALL_GLOBALS) {
        const size_t piece = MIN(size - at, SMALL_GLOBALS);
        if (memcmp(to + at, from + at, piece) != 0)
            memcpy(to + at, from + at, piece);
    }
}

static inline void copy_changes(char *to, const char *from, size_t size)
{
    if (size <= SMALL_GLOBALS)
        memcpy(to, from, size);
    else
        copy_changed_pages(to, from, size);
}

static bool explain_load_failure(const struct program *program, struct error *error)
{
    static const char undefined[] = "undefined symbol: ";
    const char *cause = dlerror(), *symbol = strstr(cause, undefined);
    if (strstr(cause, "zero-fill pages") || strstr(cause, "allocate"))
        return fail_memory(error);
    if (strstr(cause, "failed to map segment"))
        return fail(error,
                    "cannot load the program %s: out of memory, or its cache is on a disk that "
                    "runs no programs (set XDG_CACHE_HOME): %s",
                    program->source, cause);
    if (!symbol)
        return fail(error, "cannot load the program %s: %s", program->source, cause);
    return fail(error,
                "%s uses %s, which is not defined; add its source to program=, or its "
                "library to cflags=",
                program->source, symbol + strlen(undefined));
}

static bool add_image(struct program *program, const char *path, struct error *error)
{
    if (!array_reserve(&program->images, program->images.count + 1))
        return fail_memory(error);
    void *handle = dlopen(path, RTLD_NOW);
    if (!handle)
        return explain_load_failure(program, error);
    struct link_map *map;
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map);
    void (*main)(void) = (void (*)(void))dlsym(handle, "vpmt_main");
    struct image *image = &program->images.items[program->images.count++];
    *image =
        (struct image){.handle = handle, .object = map, .base = (char *)map->l_addr, .main = main};
    dlinfo(handle, RTLD_DI_TLS_MODID, &image->thread_local_module);
    return main || fail(error,
                        "%s has no vpmt_main; a node's program starts at "
                        "'void vpmt_main(void)', which must not be static",
                        program->source);
}

/* The loader gives one image for each file and name, so a further image needs a further file. */
static bool add_copy(struct program *program, const struct mapping *object, struct error *error)
{
    char *path = string_printf("%s.%zu.XXXXXX", program->object, program->images.count);
    if (!path)
        return fail_memory(error);
    const int file = mkstemp(path);
    const bool ok =
        ((file >= 0 && write(file, object->data, object->size) == (ssize_t)object->size) ||
         fail_errno(error, "cannot write %s", path)) &&
        add_image(program, path, error);
    if (file >= 0) {
        close(file);
        unlink(path);
    }
    free(path);
    return ok;
}

/* The globals are what is writable, less what the loader protects once it has relocated it. */
static void measure(struct program *program)
{
    const char *base = program->images.items[0].base;
    const ElfW(Ehdr) *header = (const void *)base;
    const ElfW(Phdr) *segments = (const void *)(base + header->e_phoff);
    size_t start = 0, end = 0;
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
        const size_t segment_end = segment->p_vaddr + segment->p_memsz;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            program->code_size = segment_end;
        if (segment->p_type == PT_GNU_RELRO)
            start = MAX(start, segment_end);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W) {
            start = start ? start : segment->p_vaddr;
            end = segment_end;
        }
    }
    program->globals_offset = start;
    program->globals_size = end > start ? end - start : 0;
}

bool program_load(struct program *program, size_t most_images, struct error *error)
{
    struct mapping object;
    if (!file_map(program->object, &object, error))
        return false;
    void *in_use = dlopen(program->object, RTLD_NOW | RTLD_NOLOAD); /* by another simulator */
    if (in_use)
        dlclose(in_use);
    bool ok =
        in_use ? add_copy(program, &object, error) : add_image(program, program->object, error);
    if (ok)
        measure(program);
    while (ok && program->globals_size > SMALL_GLOBALS &&
           program->images.count < MIN(most_images, program->node_count))
        ok = add_copy(program, &object, error);
    file_unmap(&object);
    return ok;
}

bool program_keep_first_values(struct program *program, struct arena *arena)
{
    if (program->images.count == program->node_count)
        return true;
    /* Each image has its own first values, since they may point into it. */
    for (size_t i = 0; i < program->images.count; i++) {
        struct image *image = &program->images.items[i];
        image->first_values = arena_take(arena, program->globals_size, 16);
        if (!image->first_values)
            return false;
        copy_changes(image->first_values, image->base + program->globals_offset,
                     program->globals_size);
    }
    return true;
}

static void run_destructors(const struct link_map *object)
{
    void (**destructors)(void) = object_address(object, OBJECT_DESTRUCTORS);
    for (size_t i = object_number(object, DT_FINI_ARRAYSZ) / sizeof *destructors;
         destructors && i-- > 0;)
        destructors[i]();
}

void program_unload(struct program *program)
{
    while (program->images.count > 0) {
        const struct image *image = &program->images.items[--program->images.count];
        if (image->resident) /* so the constructors have run */
            run_destructors(image->object);
        dlclose(image->handle);
    }
    free(program->images.items);
}

bool instance_make(struct instance *instance, struct program *program, struct arena *arena)
{
    *instance = (struct instance){
        .program = program,
        .image = &program->images.items[program->instance_count++ % program->images.count],
        .globals = arena_take(arena, MAX(program->globals_size, 1), 16),
    };
    return instance->globals;
}

void instance_enter(struct instance *instance)
{
    struct image *image = instance->image;
    if (image->resident == instance->globals)
        return;
    if (image->resident) {
        const size_t size = instance->program->globals_size;
        char *live = image->base + instance->program->globals_offset;
        copy_changes(image->resident, live, size);
        copy_changes(live, instance->has_run ? instance->globals : image->first_values, size);
    }
    image->resident = instance->globals;
    instance->has_run = true;
}

void instance_run(const struct instance *instance)
{
    const struct link_map *object = instance->image->object;
    void (**constructors)(int, char **, char **) = object_address(object, OBJECT_CONSTRUCTORS);
    const size_t count = object_number(object, DT_INIT_ARRAYSZ) / sizeof *constructors;
    for (size_t i = 0; constructors && i < count; i++)
        constructors[i](0, (char *[]){NULL}, environ);
    instance->image->main();
}

uint32_t instance_address(const struct instance *instance, const void *code)
{
    const uintptr_t offset = (uintptr_t)code - (uintptr_t)instance->image->base;
    return offset < instance->program->code_size ? (uint32_t)offset : 0;
}
