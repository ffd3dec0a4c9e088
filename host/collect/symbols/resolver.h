/* Turns addresses in programs into files and lines, from their debugging information. */
#ifndef HOST_COLLECT_SYMBOLS_RESOLVER_H
#define HOST_COLLECT_SYMBOLS_RESOLVER_H

#include "base/error.h"
#include "host/collect/symbols/code.h"
#include "host/collect/symbols/variables.h"
#include "host/trace/model/stack.h"

/* The texts last as long as the resolver, and are empty if the place is not known. */
struct place {
    const char *file; /* with no folder */
    uint32_t line;
    const char *text;     /* "file.c:12" */
    const char *function; /* that begins there, or within two bytes before */
};

struct source_frame {
    struct stack_frame frame; /* with no caller */
    bool is_vpmts;            /* it is in the monitor, the runtime or a port */
};

/* The function that holds an address, and then each that is inlined there. */
struct source_frames {
    const struct source_frame *items;
    size_t count;
};

/* Set `warnings`, which may be NULL, and leave the rest as zeros. */
struct resolver {
    const struct warnings *warnings;
    struct names paths; /* number n is program n - 1 */
    ARRAY(struct debug_info *) programs;
    ARRAY(struct known_place) places;
    struct hash_table place_numbers;
    ARRAY(struct source_frame) frames;
    struct names texts;
};

/* The address is as the linker gave it. Code that was inlined from a system header counts as its
 * caller's. A program is opened when it is first named, with a warning if it cannot be. */
struct place resolver_find(struct resolver *resolver, const char *program, uint32_t address);

/* None if no function holds it. They last until the resolver is next asked. */
struct source_frames resolver_find_frames(struct resolver *resolver, const char *program,
                                          uint32_t address);

/* The name by which other code calls the function there, whatever its source says; or empty. */
const char *resolver_find_symbol(struct resolver *resolver, const char *program, uint32_t address);

struct variable resolver_find_variable(struct resolver *resolver, const char *program,
                                       uint32_t address, struct data_address data);

/* It lasts as long as the resolver. NULL if memory runs out. */
struct unwind_table *resolver_unwind_table(struct resolver *resolver, const char *program);

/* Likewise. NULL unless the program is for a Cortex-M or an RV32. */
const struct code *resolver_code(struct resolver *resolver, const char *program);

void resolver_free(struct resolver *resolver);

#endif
