/* The linked units that a configuration uses: their sizes, and how they were built. */
#ifndef NETDESC_INMOS_UNITS_H
#define NETDESC_INMOS_UNITS_H

#include "netdesc/options.h"

struct inmos_unit {
    bool is_known; /* otherwise it is missing or no linked unit, and the rest is zero */
    int64_t code, statics, workspace, vectors; /* bytes; a C stack is not among them */
    char entry[64];                            /* the name of its PROC */
    bool stops_on_error, has_direct_io, is_from_dos;
};

/* Set the first three. */
struct inmos_units {
    const char *input, *output; /* the configuration, before and after instrumenting */
    const struct net_options *options;
    struct names names;
    ARRAY(struct inmos_unit) list; /* name number n is list[n - 1] */
};

/* Looks where includes are looked for, and beside the output. Gives the unit's number, which is 0
 * if memory runs out. */
uint32_t inmos_read_unit(struct inmos_units *units, const char *name);

/* Number 0 is a unit that is not known. */
struct inmos_unit inmos_unit(const struct inmos_units *units, uint32_t number);
void inmos_free_units(struct inmos_units *units);

#endif
