/* Gives a thread's addresses their codes, and keeps in its region what those stand for. */
#ifndef VPMT_MPI_CODES_H
#define VPMT_MPI_CODES_H

#include <link.h>
#include <vpmt/rank_stacks.h>

/* The windows grow up from the start of their room, and the modules down from its end. */
struct code_book {
    uint8_t *region;
    volatile struct vpmt_array *windows;
    uint32_t first_module;
    uint64_t keys[VPMT_MOST_WINDOWS]; /* of each window's module */
    char path[4096];
};

/* 0 if there is no module, or no room. A signal handler may call it, but it changes errno. */
uint32_t code_of(struct code_book *book, const struct link_map *module, uintptr_t address);

#endif
