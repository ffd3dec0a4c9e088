/* What the parts of the .pgm instrumenter share. Each part replaces what an earlier run wrote, and
 * reports errors through the interpreter. */
#ifndef NETDESC_INMOS_OCCAM_REWRITE_H
#define NETDESC_INMOS_OCCAM_REWRITE_H

#include "netdesc/inmos/monitors.h"
#include "netdesc/inmos/occam/edits.h"
#include "netdesc/inmos/occam/interpreter.h"

struct occam_rewrite {
    struct interpreter interp;
    struct occam_edits edits;
    const struct net *net; /* with the reserves */
    struct inmos_plan plan;
    struct names reserves; /* the elements of OCCAM_RESERVES after the first, which is 0 */
};

/* memsizes.c: takes the reserves off. */
bool occam_rewrite_memsizes(struct occam_rewrite *rewrite);

/* config.c: adds a monitor for each node to CONFIG. */
bool occam_rewrite_config(struct occam_rewrite *rewrite);

#endif
