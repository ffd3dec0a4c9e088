/* Changes to a script, made in any order. An included file that needs one is copied into the
 * output in place of its #INCLUDE, since other configurations may share the original. */
#ifndef NETDESC_INMOS_OCCAM_EDITS_H
#define NETDESC_INMOS_OCCAM_EDITS_H

#include "netdesc/inmos/occam/script.h"

struct occam_edit {
    const char *from, *to, *text;
    size_t order;
};

struct occam_file_edits {
    ARRAY(struct occam_edit) list;
    bool is_copied;
};

/* `failed` stays set, and occam_edits_apply() reports it. */
struct occam_edits {
    const struct script *script;
    struct occam_file_edits *files;
    struct names texts;
    bool failed;
};

void occam_edits_start(struct occam_edits *edits, const struct script *script);
void occam_edit(struct occam_edits *edits, uint32_t file, const char *from, const char *to,
                const char *text);

/* Moves each line of that text two columns to the right. */
void occam_edits_indent(struct occam_edits *edits, uint32_t file, const char *from, const char *to);

bool occam_edits_apply(struct occam_edits *edits, struct source_editor *editor,
                       const struct warnings *warnings, struct error *error);
void occam_edits_free(struct occam_edits *edits);

/* The line's indentation within its own file. */
int occam_own_indent(const struct script *script, size_t index);

#endif
