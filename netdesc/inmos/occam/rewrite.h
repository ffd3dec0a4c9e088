/* What the parts of the .pgm instrumenter share. Each part replaces what an earlier run wrote, and
 * reports errors through the interpreter. */
#ifndef NETDESC_INMOS_OCCAM_REWRITE_H
#define NETDESC_INMOS_OCCAM_REWRITE_H

#include "netdesc/inmos/monitors.h"
#include "netdesc/inmos/occam/interpreter.h"
#include "netdesc/inmos/units.h"

#define OCCAM_MONITOR_UNIT "\"vpmtmon.cah\""

struct occam_edit {
    const char *from, *to, *text;
    size_t order;
};

struct occam_file_edits {
    ARRAY(struct occam_edit) list;
    bool is_copied;
};

struct occam_rewrite {
    struct interpreter interp;
    const struct net *net; /* with the reserves */
    struct inmos_plan plan;
    struct names reserves;          /* the elements of OCCAM_RESERVES after the first, which is 0 */
    struct occam_file_edits *files; /* in step with the script's */
    struct names texts;             /* of the edits */
    bool failed;                    /* memory ran out; occam_edits_apply() reports it */
};

/* edits.c: changes to the script, made in any order. */
void occam_edit(struct occam_rewrite *rewrite, uint32_t file, const char *from, const char *to,
                const char *text);
bool occam_edits_apply(struct occam_rewrite *rewrite, struct source_editor *editor,
                       struct error *error);

/* Moves each line of that text two columns to the right. */
void occam_edits_indent(struct occam_rewrite *rewrite, uint32_t file, const char *from,
                        const char *to);

/* The line's indentation within its own file. */
int occam_own_indent(const struct script *script, size_t index);

/* memsizes.c: takes the reserves off. */
bool occam_rewrite_memsizes(struct occam_rewrite *rewrite);

/* config.c: adds a monitor for each node to CONFIG. */
bool occam_rewrite_config(struct occam_rewrite *rewrite);

/* fit.c: reads the units. Fails if a program cannot fit, or has an address in the reserve. It runs
 * the interpreter again, so it comes after the others. */
bool occam_check_fit(struct occam_rewrite *rewrite, struct inmos_units *units, struct error *error);

#endif
