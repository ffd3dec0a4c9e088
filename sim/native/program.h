/* A compiled program in this process, with a set of globals for each node that runs it.
 *
 * Nodes take turns in a loaded image, and small globals are swapped in and out. A program with
 * large ones is loaded many times instead, up to once a node. */
#ifndef SIM_NATIVE_PROGRAM_H
#define SIM_NATIVE_PROGRAM_H

#include "base/error.h"
#include "sim/arena.h"

#include <stdint.h>

struct image {
    void *handle;
    const struct link_map *object;
    char *base;
    size_t thread_local_module;
    void (*main)(void);
    char *first_values; /* of its globals, if nodes share it */
    char *resident;     /* the saved globals of the node that ran here last */
};

struct program {
    const char *object, *source;
    size_t node_count;
    size_t instance_count;
    size_t code_size, globals_offset, globals_size; /* from an image's base */
    ARRAY(struct image) images;
};

/* One node's use of a program. */
struct instance {
    const struct program *program;
    struct image *image;
    char *globals; /* saved here while another node has the image */
    bool has_run;
};

/* The caller sets the first three fields, and clears the rest. Unload it even after a failure. */
bool program_load(struct program *program, size_t most_images, struct error *error);
void program_unload(struct program *program);

/* Saves the globals as they are now, for each node to begin with. False if memory runs out. */
bool program_keep_first_values(struct program *program, struct arena *arena);

/* False if memory runs out. */
bool instance_make(struct instance *instance, struct program *program, struct arena *arena);

/* Puts its globals in place. */
void instance_enter(struct instance *instance);

/* Runs its constructors, and then vpmt_main. */
void instance_run(const struct instance *instance);

/* The offset of that code in the program, or 0 if it lies outside. */
uint32_t instance_address(const struct instance *instance, const void *code);

#endif
