#include "sim/native/backtrace.h"

#include <link.h>
#include <stdlib.h>

#define DAMAGED "the stack is overwritten there"
#define NO_TABLES "code without unwind tables lies there"
#define TOO_DEEP "the stack is over 200 calls deep"

struct loaded_file {
    const struct program *program; /* whose images lie anywhere; or else NULL, and: */
    uintptr_t start, end, bias;
    struct unwind_table table;
};

struct file_search {
    uintptr_t address;
    const char *path;
    struct loaded_file file;
};

static int look_in_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct file_search *search = context;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            search->address - start < segment->p_memsz) {
            search->path = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
            search->file = (struct loaded_file){
                .start = start, .end = start + segment->p_memsz, .bias = object->dlpi_addr};
            return 1;
        }
    }
    return 0;
}

/* That of the program, or with NULL that which holds the address. NULL if there is none. */
static struct loaded_file *find_file(struct backtracer *tracer, const struct program *program,
                                     uintptr_t address)
{
    for (size_t i = 0; i < tracer->files.count; i++) {
        struct loaded_file *file = &tracer->files.items[i];
        if (program ? file->program == program : file->start <= address && address < file->end)
            return file;
    }
    struct file_search search = {address, program ? program->object : NULL, {.program = program}};
    if ((!program && !dl_iterate_phdr(look_in_object, &search)) ||
        !array_push(&tracer->files, search.file))
        return NULL;
    struct loaded_file *file = &tracer->files.items[tracer->files.count - 1];
    unwind_table_open(&file->table, search.path);
    return file;
}

/* A damaged stack may lead to any word of itself. */
static __attribute__((no_sanitize_address)) bool read_word(const void *context, uint64_t address,
                                                           uint64_t *word)
{
    const struct fiber *fiber = context;
    if (address % sizeof *word != 0 || address - (uintptr_t)fiber->stack >= fiber->size)
        return false;
    *word = *(const uint64_t *)(uintptr_t)address;
    return true;
}

/* Why it stopped early, or NULL. */
static const char *walk(struct backtrace *trace, struct backtracer *tracer,
                        const struct instance *instance, const struct fiber *fiber,
                        struct fiber_point point)
{
    const struct stack_reader reader = {read_word, fiber};
    struct frame_registers registers;
    fiber_load_point(&registers, point);
    for (bool is_exact = point.is_exact; registers.pc || is_exact; is_exact = false) {
        const uintptr_t code = (uintptr_t)registers.pc - !is_exact;
        const uint64_t below = registers.values[FIBER_STACK_POINTER];
        const uint32_t own = instance_address(instance, (const void *)code);
        struct loaded_file *file = find_file(tracer, own ? instance->program : NULL, code);
        if (own && trace->count == BACKTRACE_DEPTH)
            return TOO_DEEP;
        if (own)
            trace->addresses[trace->count++] = own;
        if (!file && is_exact && fiber_undo_call(&registers, reader))
            continue;
        const enum unwind_result result =
            file ? unwind_step(&file->table, own ? own : code - file->bias, &registers, reader)
                 : UNWIND_NO_DATA;
        if (result == UNWIND_NO_RULE)
            return NO_TABLES;
        if (result != UNWIND_STEPPED || registers.values[FIBER_STACK_POINTER] < below + !is_exact)
            return DAMAGED;
    }
    /* Only a fiber's first function returns to address 0. */
    const uintptr_t top = (uintptr_t)fiber->stack + fiber->size;
    return registers.values[FIBER_STACK_POINTER] == top ? NULL : DAMAGED;
}

void backtrace_take(struct backtrace *trace, struct backtracer *tracer,
                    const struct instance *instance, const struct fiber *fiber,
                    struct fiber_point point)
{
    trace->count = 0;
    trace->gap = point.stack ? walk(trace, tracer, instance, fiber, point)
                             : "stacks are not unwound on this kind of host";
}

void backtracer_free(struct backtracer *tracer)
{
    for (size_t i = 0; i < tracer->files.count; i++)
        unwind_table_close(&tracer->files.items[i].table);
    free(tracer->files.items);
}
