/* Call sites, as a module and an address in it. The collector finds their lines. */
#ifndef VPMT_MPI_LOG_SITES_H
#define VPMT_MPI_LOG_SITES_H

#include "log.h"

#include <link.h>

/* What a thread knows of one function that it calls from one place. */
struct caller {
    uint32_t site;
    uint32_t name_hash;
    struct vpmt_total *total; /* NULL unless the program made the call */
    size_t words_to_return; /* for a call from a binding: where the program's return address was */
    bool is_binding;
    const void *return_address;
    int64_t largest_counts[2]; /* of its buffers, by enum vpmt_direction */
    struct vpmt_buffer *buffers[2];
};

enum module_kind {
    MODULE_OF_PROGRAM,
    MODULE_OF_BINDING, /* of another language to MPI's C functions */
    MODULE_OF_MPI,
    MODULE_OF_VPMT
};

/* Call it once, first, with any address in the MPI library. */
void sites_know_mpi(const void *address);

/* In a wrapper: its return address, and where its caller's frame begins. */
#ifdef __x86_64__ /* so that the caller's frame pointer lies two words below, for the sampler */
#define CALLED_FROM __builtin_return_address(0), (void **)__builtin_frame_address(0) + 2
#else
#define CALLED_FROM __builtin_return_address(0), __builtin_dwarf_cfa()
#endif

/* `name` is a constant. A call that comes again costs one look-up, or two through a binding. NULL
 * if MPI itself made the call. */
struct caller *site_of_call(struct thread_log *log, const char *name, const void *return_address,
                            const void *frame);

/* A site that has only a name. */
uint32_t site_of_name(const char *name);

/* The innermost place of the program's own on this thread's stack, or 0. For a rank that is about
 * to end, so it takes no lock. */
uint32_t site_of_stack(bool is_in_handler);

/* Does ahead of time what site_of_stack() could not do safely. */
void sites_prepare(void);

/* NULL if the address is in none. */
const struct link_map *module_at(const void *address);
enum module_kind module_kind(const struct link_map *module);

/* The offset of its struct vpmt_module in the first log, or 0. Hold the lock. */
uint32_t module_keep(const struct link_map *module);

#endif
