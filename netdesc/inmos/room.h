/* Whether a node's program still fits, once the monitor and its reserve are there. */
#ifndef NETDESC_INMOS_ROOM_H
#define NETDESC_INMOS_ROOM_H

#include "base/source.h"
#include "netdesc/inmos/monitors.h"
#include "netdesc/inmos/units.h"

/* Where a message points. */
struct inmos_place {
    const struct source *source;
    const char *at;
};

/* What is known to be in one node's memory. There may be more. */
struct inmos_load {
    int64_t bytes;
    int64_t processes;
    uint64_t units;  /* a bit for each whose code is counted */
    bool lacks_code; /* some unit is not known */
};

/* Processes on one node share their code. */
void inmos_add_code(struct inmos_load *load, const struct inmos_units *units, uint32_t unit);

/* The bytes that the program must give up to be sure of fitting. It is never more than what
 * instrumenting takes, since the program fitted before. */
int64_t inmos_shortfall(const struct net *net, uint32_t node, enum inmos_language language,
                        struct inmos_load load);

/* The worst of the nodes whose programs give up nothing. Start with zeros. */
struct inmos_crowding {
    uint32_t node;
    struct inmos_place place;
    int64_t used, shortfall;
    bool is_certain;
    int64_t reserve; /* the largest that would suit them all */
};

void inmos_note_crowding(struct inmos_crowding *crowding, const struct net *net, uint32_t node,
                         enum inmos_language language, struct inmos_load load,
                         struct inmos_place place);

/* Fails if some program cannot fit, and warns if one may not. */
bool inmos_check_crowding(const struct inmos_crowding *crowding, const struct net *net,
                          const struct warnings *warnings, struct error *error);

/* A `location` is a machine address, and `reserved` counts bytes from the bottom of the memory.
 * Each fails if that meets the reserve. */
bool inmos_check_location(const struct net *net, uint32_t node, uint32_t address, int64_t bytes,
                          struct inmos_place place, struct error *error);
bool inmos_check_reserved(const struct net *net, uint32_t node, int64_t bytes,
                          struct inmos_place place, struct error *error);

/* For a size or an address that cannot be worked out. */
void inmos_warn_unchecked(const struct net *net, uint32_t node, struct inmos_place place,
                          const struct warnings *warnings);

#endif
