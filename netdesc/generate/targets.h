/* The firmware targets, and the options of `vpmt-net generate`. */
#ifndef NETDESC_GENERATE_TARGETS_H
#define NETDESC_GENERATE_TARGETS_H

#include "netdesc/net.h"

#include <stdio.h>

#define GENERATE_DEFAULT_PROCESSES 8
#define GENERATE_MOST_PROCESSES 4096

struct generate_target {
    const char *name, *summary;
    const char *tools; /* what the compiler's name starts with */
    const char *flags; /* a line each */
    const char *chip;  /* a folder of target/ports */
    const char *board; /* the .c and .ld in that folder that serve unless the user has a board */
    int64_t uarts;     /* on that board */
    bool has_startup;  /* apart from chip.c */
};

struct generate_request {
    const char *description; /* its path, or NULL */
    const struct generate_target *target;
    const char *folder;
    const char *board; /* the user's BOARD.c, with BOARD.ld beside it; or NULL */
    const char *node;  /* the only node that the image is for; or NULL */
    int64_t uarts, processes;
    const struct warnings *warnings;
};

/* NULL, with an error that lists the targets, if there is none of that name. */
const struct generate_target *generate_find_target(const char *name, struct error *error);
void generate_print_targets(FILE *stream);

#endif
